"""
A survey's scored rows on disk, before its threshold is known: an Arrow file for each few of its files. Beside the
columns that users get, a piece has the feature matrix in single precision, and the gaps that went to the understudy.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from skysieve.catalogues.kept import Kind, Misfit, convert, settle_kinds
from skysieve.catalogues.source import Source
from skysieve.champion.champion import Champion, Rows
from skysieve.champion.survey import Scoring
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, replacing, text_digest, write_json
from skysieve.core.layout import account_of

IN_TRAINING = "in_training"
Through = Callable[[Iterator[pa.Table]], Iterator[pa.Table]]


def single(X: Array, units: Array) -> Array:
    with np.errstate(over="ignore"):
        return (X / units).astype(np.float32)


class PieceScoring(Scoring):
    reserved: Sequence[str] = (IN_TRAINING,)

    def _table(self, scored: pa.Table, rows: Rows) -> pa.Table:
        inputs = [*single(rows.X, self.champion.units).T, *self.champion.withheld(rows.lacking, self.columns.absent).T]
        return pa.table([*scored.columns, *inputs], names=[*scored.column_names, *[""] * len(inputs)])

    def write(self, path: Path, through: Through, parts: Sequence[Source], digests: Sequence[str]) -> None:
        """The piece, and its account beside it. `parts` are its files, and `digests` stand for their rows."""
        self.into(lambda tables: _write(through(tables), path))
        write_json(account_of(path), self.account(parts) | {"sha256": digests})


def _write(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    with (
        replacing(path) as partial,
        pa.OSFile(str(partial), "w") as file,
        pa.ipc.new_file(file, first.schema) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


@dataclass
class Part:
    """Some rows of the survey."""

    rows: Array  # their numbers, from 0 through all of its files
    table: pa.Table
    inputs: list[pa.ChunkedArray]
    champion: Champion

    def _stacked(self, columns: list[pa.ChunkedArray]) -> Array:
        return np.array([each.to_numpy() for each in columns]).T

    @cached_property
    def single(self) -> Array:
        return self._stacked(self.inputs[: len(self.champion.units)])

    @property
    def X(self) -> Array:
        return self.single * self.champion.units

    @property
    def withheld(self) -> Array:
        return self._stacked(self.inputs[len(self.champion.units) :])

    @cached_property
    def scored(self) -> Array:
        return self.table["reason"].is_null().to_numpy()

    def __getitem__(self, places: Array) -> Part:
        return Part(
            self.rows[places], self.table.take(places), [each.take(places) for each in self.inputs], self.champion
        )


class Pieces:
    def __init__(self, paths: Sequence[Path], champion: Champion) -> None:
        self.paths, self.champion = paths, champion
        self.accounts = [read_json(account_of(path)) for path in paths]
        self.rows = sum(each["rows"] for each in self.accounts)
        self.identity = "s" + text_digest([digest for each in self.accounts for digest in each.pop("sha256")])
        self.width = len(champion.units) + len(champion.recipe.parts)
        schemas = [pa.ipc.open_file(str(path)).schema for path in paths]
        # Under the first piece's names: another file may spell a kept column in another case.
        self.names = schemas[0].names[: -self.width]
        if len({len(schema) for schema in schemas}) > 1:
            raise SieveError(
                "Only some files of the survey have the columns that the study keeps. Name them in all or none."
            )
        self.kept = self.names.index(next(iter(champion.decided(champion.no_prediction()))))  # they come first
        self.kinds = {name: Kind(kind) for name, kind in zip(self.names, schemas[0].types, strict=False)}
        # A kept column may have another type in each file, as when pandas saves whole numbers with gaps as floats.
        self.mixed = [name for at, name in enumerate(self.names) if len({each.types[at] for each in schemas}) > 1]
        if self.mixed:
            seen = ({name: each.column(self.names.index(name)) for name in self.mixed} for each in self._batches())
            self.kinds |= settle_kinds(self.mixed, seen, typed=True, whole=True)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for path in self.paths:
            for index in range(pa.ipc.open_file(str(path)).num_record_batches):
                # Mapped afresh for each, or the pages of the whole file would count as this job's memory.
                yield pa.ipc.open_file(pa.memory_map(str(path))).get_batch(index)

    def __iter__(self) -> Iterator[Part]:
        start = 0
        for batch in self._batches():
            try:
                columns = {name: convert(batch.column(at), self.kinds[name]) for at, name in enumerate(self.names)}
            except Misfit:
                mixed = ", ".join(self.mixed)
                raise SieveError(f"The files of the survey give unlike types to the kept columns: {mixed}.") from None
            inputs = [pa.chunked_array([each]) for each in batch.columns[-self.width :]]
            yield Part(np.arange(start, start + len(batch)), pa.table(columns), inputs, self.champion)
            start += len(batch)

    def take(self, rows: Array) -> Part:
        """In the order given."""
        wanted, places = np.unique(rows, return_inverse=True)
        parts = []
        for part in (each for each in self if len(each.rows)):
            first, last = np.searchsorted(wanted, [part.rows[0], part.rows[-1] + 1])
            parts.append(part[wanted[first:last] - part.rows[0]])
        table = pa.concat_tables(each.table for each in parts).combine_chunks()
        inputs = [
            pa.chunked_array([c for each in parts for c in each.inputs[at].chunks], parts[0].inputs[at].type)
            for at in range(self.width)
        ]
        return Part(wanted, table, inputs, self.champion)[places]
