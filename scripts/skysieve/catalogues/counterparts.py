"""What `match` found for a catalogue, on disk, and the catalogue's files read with it: a left join."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.added import Maker, with_columns
from skysieve.catalogues.source import Source
from skysieve.config.specs import CatalogueFile
from skysieve.core.arrays import Array
from skysieve.core.files import read_json, replacing, stamp, write_json

# Rows count through all of a catalogue's files. `place` is the counterpart's among those that were kept.
PAIR = np.dtype([("row", np.int64), ("other", np.int64), ("place", np.int64), ("separation", float)])
SEPARATION = "separation"
LISTING = "matches.json"


@dataclass
class Matched:
    """With one other catalogue."""

    name: str
    pairs: Array  # by rising `row`
    table: pa.Table  # the counterparts
    units: dict[str, str]
    ucds: dict[str, str]
    account: dict[str, Any]

    def between(self, start: int, stop: int) -> Array:
        return self.pairs[slice(*np.searchsorted(self.pairs["row"], [start, stop]))]

    def _column(self, name: str | None, first: int, start: int, stop: int) -> pa.Array:
        pairs, places = self.between(first + start, first + stop), np.full(stop - start, -1)
        places[pairs["row"] - first - start] = np.arange(len(pairs))
        values = self.table[name].take(pairs["place"]).combine_chunks() if name else pa.array(pairs[SEPARATION])
        return values.take(pa.array(places, mask=places < 0))

    def joined(self, source: Source, first: int) -> Source:
        """A column answers to its name with the prefix, and to its bare name too if that is free."""
        taken, titles = {name.casefold() for name in source.names}, dict[str, str | None]()
        bare = [name for name in self.table.column_names if name.casefold() not in taken]
        titles |= {name: name for name in bare}
        taken |= {name.casefold() for name in bare}
        for name in [*[None] * bool(self.account["radius"]), *self.table.column_names]:
            title = f"{self.name}_{name or SEPARATION}"
            while title.casefold() in taken:
                title = f"{self.name}_{title}"
            titles[title] = name
            taken.add(title.casefold())
        makers: dict[str, Maker] = {title: partial(self._column, name, first) for title, name in titles.items()}
        units = {title: unit for title, name in titles.items() if (unit := self.units.get(name) if name else "arcsec")}
        ucds = {title: ucd for title, name in titles.items() if (ucd := self.ucds.get(name or ""))}
        joined = with_columns(source, makers, [title for title, name in titles.items() if title != name in bare])
        return replace(joined, units=source.units | units, ucds=source.ucds | ucds)


def name_of(file: CatalogueFile) -> str:
    return f"{file.path}:{file.table or ''}"


@dataclass
class Counterparts:
    needed: list[str]  # of the catalogue's own columns, which tell its table from others in the same file
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)  # each file's rows
    matches: list[Matched] = field(default_factory=list)
    objects: Array | None = None  # of labelled rows: the first row that is the same object

    @property
    def accounts(self) -> list[dict[str, Any]]:
        return [each.account for each in self.matches]

    def joined(self, source: Source, file: CatalogueFile) -> Source:
        for each in self.matches:
            source = each.joined(source, self.spans[name_of(file)][0])
        return source

    def digest(self, files: Sequence[CatalogueFile]) -> str:
        """Of what these files' rows gain, whatever happens in the others."""
        digest = hashlib.sha256()
        for each in self.matches:
            digest.update(repr((each.name, each.account["files"], str(each.table.schema), each.units)).encode())
            for start, stop in (self.spans[name_of(file)] for file in files):
                pairs = each.between(start, stop)
                digest.update(np.array([pairs["row"] - start, pairs["other"], pairs[SEPARATION]]).tobytes() + b"|")
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for at, each in enumerate(self.matches):
            np.save(folder / f"{at}.npy", each.pairs)
            # The earlier one may still be mapped.
            with replacing(folder / f"{at}.arrow") as path, pa.ipc.new_file(str(path), each.table.schema) as writer:
                writer.write_table(each.table)
        np.save(folder / "objects.npy", np.zeros(0, int) if self.objects is None else self.objects)
        matches = [{key: getattr(each, key) for key in ("name", "units", "ucds", "account")} for each in self.matches]
        write_json(folder / LISTING, {"needed": self.needed, "spans": self.spans, "matches": matches})


@lru_cache(2)
def _load(folder: Path, _stamp: tuple[int, ...]) -> Counterparts:
    listing = read_json(folder / LISTING)

    def table(at: int) -> pa.Table:
        return pa.ipc.open_file(pa.memory_map(str(folder / f"{at}.arrow"))).read_all()

    matches = [
        Matched(pairs=np.load(folder / f"{at}.npy"), table=table(at), **each)
        for at, each in enumerate(listing["matches"])
    ]
    return Counterparts(listing["needed"], listing["spans"], matches, np.load(folder / "objects.npy"))


def counterparts_in(folder: Path) -> Counterparts:
    return _load(folder, tuple(stamp(folder / LISTING)))
