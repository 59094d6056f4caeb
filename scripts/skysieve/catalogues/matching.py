"""Find each row's counterparts in other catalogues, by position or by key."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from skysieve.catalogues import identifiers, pairs
from skysieve.catalogues.counterparts import PAIR, Counterparts, Matched, name_of
from skysieve.catalogues.kept import convert, settle_kinds
from skysieve.catalogues.opening import open_file, open_files
from skysieve.catalogues.sky import place_of, vectors_of
from skysieve.catalogues.source import Source
from skysieve.catalogues.tables import Needs, having, under_names
from skysieve.catalogues.units import declared_units
from skysieve.config.keys import FileKeys
from skysieve.config.specs import CatalogueFile, OtherCatalogue
from skysieve.core.arrays import Array

ONE_OBJECT = 1.0  # arcseconds
SHIFTED_ROWS, SHIFT_IN_RADII, LEAST_SHIFT = 10_000, 10, 30
SEPARATION_BINS = 20
BYTES_OF_A_ROW = 100  # a guess, for text


class _Side:
    """A catalogue's files, end to end."""

    def __init__(self, files: Sequence[CatalogueFile], keys: FileKeys, opener: Callable[[CatalogueFile], Source]):
        self.files, self.keys, self.opener = files, keys, opener
        self.spans: dict[str, tuple[int, int]] = {}  # known after a walk, as are the next two
        self.rows = self.usable = 0

    @cached_property
    def guessed_rows(self) -> float:
        sizes, rows = [file.path.stat().st_size for file in self.files], self.opener(self.files[0]).rows
        return sum(sizes) * (rows / sizes[0] if rows else 1 / BYTES_OF_A_ROW)

    def _walk(self, read: Callable[[Source], Iterator[Any]]) -> Iterator[tuple[int, Any]]:
        self.rows = self.usable = 0
        for file in self.files:
            first = self.rows
            for batch in read(self.opener(file)):
                yield self.rows, batch
                self.rows += len(batch)
            self.spans[name_of(file)] = first, self.rows

    def points(self, named: Sequence[str] | None) -> Iterator[pairs.Points]:
        def read(source: Source) -> Iterator[Array]:
            place = place_of(source, named, self.keys.units)
            return (vectors_of(source, place, batch) for batch in source.batches(place.columns))

        for start, vectors in self._walk(read):
            rows = np.flatnonzero(~np.isnan(vectors[:, 0]))
            self.usable += len(rows)
            yield pairs.Points(start + rows, vectors if len(rows) == len(vectors) else vectors[rows])

    def identifiers(self, key: str) -> Iterator[pa.Array]:
        def read(source: Source) -> Iterator[pa.Array]:
            return (identifiers.spelled(source, key, batch[key]) for batch in under_names(source, [key]))

        for _, batch in self._walk(read):
            self.usable += len(batch) - batch.null_count
            yield batch


def needs_of_other(other: OtherCatalogue) -> Needs:
    return having(other.key[-1:]) if other.key else lambda table: place_of(table, other.position, other.units)


def own_columns(table: Source, others: Sequence[OtherCatalogue], position: Sequence[str] | None) -> list[str]:
    """That the matches start from. A later match's key may be a column that an earlier one brought."""
    keys = [table.column(others[0].key[0])] if others[0].key else []
    return keys + (place_of(table, position, {}).columns if any(each.radius for each in others) else [])


def _by_position(ours: _Side, theirs: _Side, other: OtherCatalogue, named: list[str]) -> tuple[Array, Any]:
    radius, step, decoys = other.radius or 0, max(1, int(ours.guessed_rows // SHIFTED_ROWS)), 0

    def with_decoys() -> Iterator[pairs.Points]:
        """Shifted copies, numbered from -1 down. What they find, they find by chance."""
        nonlocal decoys
        for batch in ours.points(named):
            moved = pairs.shifted(batch.vectors[batch.rows % step == 0], max(SHIFT_IN_RADII * radius, LEAST_SHIFT))
            yield pairs.gathered([batch, pairs.Points(-1 - decoys - np.arange(len(moved)), moved)])
            decoys += len(moved)

    hold_ours = ours.guessed_rows <= theirs.guessed_rows
    near = pairs.all_pairs(with_decoys(), theirs.points(other.position), radius, hold_ours)
    lucky, near = len(np.unique(near.rows[near.rows < 0])), near.at(np.flatnonzero(near.rows >= 0))
    best = pairs.best_pairs(near, ours.usable > theirs.usable)
    account = {
        "chance": lucky / decoys if decoys else None,
        "outbid": len(np.unique(near.rows)) - len(best.rows),
        "median_separation": float(np.median(best.separations)) if len(best.rows) else None,
        "separations": np.histogram(best.separations.clip(max=radius), SEPARATION_BINS, (0, radius))[0].tolist(),
    }
    return _as_pairs(best.rows, best.others, best.separations), account


def _by_key(ours: _Side, theirs: _Side, key: list[str]) -> tuple[Array, Any]:
    order = slice(None, None, 1 if ours.guessed_rows <= theirs.guessed_rows else -1)
    sides = [ours.identifiers(key[0]), theirs.identifiers(key[-1])]
    (rows, codes), (others, their_codes) = identifiers.coded(*sides[order])[order]
    known, first, counts = np.unique(their_codes, return_index=True, return_counts=True)
    rows, places = rows[has_one := np.isin(codes, known)], np.searchsorted(known, codes[has_one])
    return _as_pairs(rows, others[first[places]], 0), {"ambiguous": int((counts[places] > 1).sum())}


def _as_pairs(rows: Array, others: Array, separations: Array | float) -> Array:
    found = np.empty(len(rows), PAIR)
    found["row"], found["other"], found["separation"] = rows, others, separations
    found["place"] = np.unique(others, return_inverse=True)[1]
    return found[np.argsort(rows)]


def _rows_of(source: Source, rows: Array) -> pa.Table:
    """Every column of plain cells. Those of a text file get their types."""
    names, parts, start = [name for name in source.names if source.names.count(name) == 1], [], 0
    for batch in source.batches(names):
        stop = start + len(batch[names[0]])
        own = rows[slice(*np.searchsorted(rows, [start, stop]))] - start
        parts.append({name: each.take(own) for name, each in batch.items() if not each.type.num_fields})
        start = stop
    names = list(parts[0]) if parts else names
    kinds = settle_kinds(names, parts, source.typed, whole=True)
    columns = {name: [convert(each[name], kinds[name]) for each in parts] for name in names}
    return pa.table({name: pa.chunked_array(columns[name], kinds[name].type) for name in names}).combine_chunks()


def _match(ours: _Side, other: OtherCatalogue, position: list[str]) -> Matched:
    source = open_files(other.files, other.columns, needs := needs_of_other(other))
    theirs = _Side(other.files, other, lambda file: open_file(file, other.columns, needs))
    found, account = _by_key(ours, theirs, other.key) if other.key else _by_position(ours, theirs, other, position)
    on = other.key or [*position, *place_of(source, other.position, other.units).columns]
    account |= {"name": other.name, "radius": other.radius, "on": on, "rows": ours.rows, "usable": ours.usable}
    account |= {"matched": len(found), "other_rows": theirs.rows}
    account["files"] = [{"source": file.source, "sha256": file.sha256} for file in other.files]
    table = _rows_of(source, np.unique(found["other"]))
    return Matched(other.name, found, table, declared_units(source, other.units), source.ucds, account)


def _objects(ours: _Side, others: Sequence[OtherCatalogue], position: list[str]) -> Array:
    """For each row, the first that has its key or its position."""
    links = []
    if radii := [each.radius for each in others if each.radius]:
        links.append(pairs.neighbours(pairs.gathered(ours.points(position)), min(ONE_OBJECT, *radii)))
    for key in others[0].key[:1] if others[0].key else ():
        rows, codes = identifiers.coded(ours.identifiers(key), [])[0]
        links.append(np.column_stack([rows, rows[np.unique(codes, return_index=True)[1][codes]]]))
    ends = np.vstack(links).T
    which = connected_components(coo_array((np.ones(ends.shape[1]), tuple(ends)), (ours.rows,) * 2), directed=False)[1]
    return np.unique(which, return_index=True)[1][which]


def find_counterparts(
    files: Sequence[CatalogueFile],
    keys: FileKeys,
    position: Sequence[str] | None,
    others: Sequence[OtherCatalogue],
    is_labelled: bool,
) -> Counterparts:
    first = open_file(files[0], keys.columns, lambda table: own_columns(table, others, position))
    found = Counterparts(own_columns(first, others, position))
    ours = _Side(files, keys, lambda file: found.joined(open_file(file, keys.columns, having(found.needed)), file))
    own_position = found.needed[bool(others[0].key) :]
    for other in others:
        matched = _match(ours, other, own_position)
        found.spans, found.matches = dict(ours.spans), [*found.matches, matched]
    found.objects = _objects(ours, others, own_position) if is_labelled else None
    return found
