"""The columns that a study needs, gathered from all of its files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.catalogues.source import Source
from skysieve.catalogues.units import converter, declared_units
from skysieve.config.keys import SplitKeys
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError
from skysieve.core.spreadsheet import PLAIN_NUMBER
from skysieve.features import categories
from skysieve.features.gaps import count_gaps
from skysieve.features.placeholders import Placeholders, exactly, learn, learn_target
from skysieve.samples.columns import Columns


@dataclass
class Piece:
    """A batch of one column."""

    source: Source
    start: int
    cells: pa.Array


@dataclass
class Measured:
    values: Array  # NaN for a gap
    written: Array  # with the placeholders still in
    placeholders: Placeholders


def _as_numbers(listed: list[Any]) -> list[Any]:
    return [float(each) if re.fullmatch(PLAIN_NUMBER, str(each)) else each for each in listed]


class Catalogue:
    """
    Files end to end, under the first one's column names and in its units. The first `n_labelled` rows are
    those of `data`: placeholders are learnt from them alone, and not from `test_data`.
    """

    def __init__(self, sources: Sequence[Source], n_data: int, columns: Columns, spec: SplitKeys) -> None:
        self.sources, self.columns, self.spec = sources, columns, spec
        self.pieces: dict[str, list[Piece]] = {name: [] for name in columns.needed}
        self.sizes = [self._gather(source) for source in sources]
        self.rows, self.n_labelled = sum(self.sizes), sum(self.sizes[:n_data])
        for role, sizes in ((sources[:n_data], self.sizes[:n_data]), (sources[n_data:], self.sizes[n_data:])):
            if role and not any(sizes):
                raise SieveError(f"{role[0].path} is an empty table: it has no rows.")
        self.remarks = [remark for source in sources for remark in source.remarks()]
        self.gaps: dict[str, dict[str, int]] = {}  # of each column that has been asked for
        self._measured: dict[str, Measured] = {}
        self._holds_text: dict[str, bool] = {}

    def _gather(self, source: Source) -> int:
        own, rows = {name: source.column(name) for name in self.pieces}, 0
        for batch in source.batches(list(own.values())):
            for name, pieces in self.pieces.items():
                pieces.append(Piece(source, rows, batch[own[name]]))
            rows += len(batch[own[self.columns.target]])
        return rows

    def labels(self, name: str) -> Array:
        return np.concatenate([cells.labels(piece.cells) for piece in self.pieces[name]])

    def note_gaps(self, name: str, labels: Array, unknown: set[str | None]) -> None:
        counts = Counter(each or "empty" for each in labels.tolist() if each in unknown)
        self.gaps[name] = dict(counts.most_common())

    def declared(self, name: str) -> list[Any]:
        """The study's `missing` values for this column of numbers."""
        listed = self.spec.missing if isinstance(self.spec.missing, list) else self.columns.missing.get(name, [])
        return _as_numbers(listed)

    def declared_undetected(self, name: str) -> list[float]:
        if name not in self.columns.inputs:
            return self.columns.undetected.get(name, [])
        return self.spec.undetected if isinstance(self.spec.undetected, list) else self.columns.undetected.get(name, [])

    def count_values(self, name: str, rows: Array | slice) -> Counter[str]:
        return categories.count_values(self.labels(name)[rows].tolist(), set(map(cells.label, self.declared(name))))

    def holds_text(self, name: str) -> bool:
        if name not in self._holds_text:
            is_wordy = any(cells.numbers(piece.cells)[1] is not None for piece in self.pieces[name])
            self._holds_text[name] = is_wordy and categories.is_category(
                self.count_values(name, slice(self.n_labelled))
            )
        return self._holds_text[name]

    @cached_property
    def categories(self) -> list[str]:
        plain = (each.columns[0] for each in self.columns.features if each.parse().is_column)
        return [name for name in plain if name in self.columns.categories or self.holds_text(name)]

    def codes(self, name: str, levels: list[str]) -> Array:
        return np.concatenate([categories.codes(piece.cells, levels) for piece in self.pieces[name]])

    def is_measured(self, name: str) -> Array:
        if name in self.categories or self.holds_text(name):
            known = self.count_values(name, slice(None))
            return np.array([each in known for each in self.labels(name).tolist()])
        return ~np.isnan(self.numbers(name))

    def is_subtracted(self, name: str) -> bool:
        return any(each.parse().is_difference for each in self.columns.features if name in each.columns)

    def _parsed(self, name: str, piece: Piece) -> Array:
        values, text = cells.numbers(piece.cells)
        unlabelled = self.spec.unlabelled if name == self.columns.target else []
        declared = {cells.label(each) for each in (*self.declared(name), *unlabelled)}
        for row in np.flatnonzero(text) if text is not None else ():
            if cells.label(cell := piece.cells[row].as_py()) not in declared:
                raise SieveError(
                    f"Column '{name}' of {piece.source.path} must hold numbers, but row {piece.start + row + 1} has "
                    f'the text {cell!r}. If that means "not measured", list it under `missing:`. '
                    "If the column is a feature that holds codes, list its name under `categories:`."
                )
        return values

    def _learn(self, name: str, values: Array) -> Placeholders:
        is_target = name == self.columns.target
        unknown = _as_numbers(self.spec.unlabelled) if is_target else self.declared_undetected(name)
        found = exactly(*(value for value in (*self.declared(name), *unknown) if not isinstance(value, str)))
        if self.spec.placeholders:
            values, subtracted = values[~found.mask(values)], self.is_subtracted(name)
            fitted = is_target and not self.spec.classifying
            learnt = learn_target(values) if fitted else learn(name, values, self.columns.units.get(name), subtracted)
            found.ranges += learnt.ranges
        return found

    def _in_common_unit(self, name: str, written: Array) -> Array:
        """A file in another unit has its placeholders in that unit, so they are found before it is converted."""
        parts = np.split(written, np.cumsum(self.sizes)[:-1])
        for index, (source, part) in enumerate(zip(self.sources, parts, strict=True)):
            unit = declared_units(source, self.spec.units).get(source.column(name))
            if convert := converter(source, name, unit, self.columns.units.get(name)):
                codes = exactly(*self.declared_undetected(name)).mask(part)  # they mean the same in any unit
                parts[index] = np.where(
                    codes, part, np.where(self._learn(name, part).mask(part), np.nan, convert(part))
                )
        return np.concatenate(parts)

    def measured(self, name: str) -> Measured:
        if name not in self._measured:
            parsed = [self._parsed(name, piece) for piece in self.pieces[name]]
            values = self._in_common_unit(name, written := np.concatenate(parsed))
            placeholders = self._learn(name, values[: self.n_labelled])
            absent = placeholders.mask(values)
            self.gaps[name] = count_gaps([piece.cells for piece in self.pieces[name]], written, absent)
            self._measured[name] = Measured(
                np.where(absent, np.nan, values) if absent.any() else values, values, placeholders
            )
        return self._measured[name]

    def numbers(self, name: str) -> Array:
        return self.measured(name).values

    def written(self, name: str) -> Array:
        return self.measured(name).written

    def exact(self, name: str) -> Array:
        pieces = self.pieces[name]
        parts = np.split(self.numbers(name), np.cumsum([len(piece.cells) for piece in pieces])[:-1])
        return np.concatenate(
            [cells.whole_numbers(piece.cells, part) for piece, part in zip(pieces, parts, strict=True)]
        )

    def kind(self, name: str) -> str:
        values = self.numbers(name)
        values = values[~np.isnan(values)]
        return "truth" if np.isin(values, (0, 1)).all() else "whole" if (values % 1 == 0).all() else "real"

    def placeholders(self) -> dict[str, Placeholders]:
        """Of every column that was read as numbers."""
        return {name: each.placeholders for name, each in self._measured.items()}
