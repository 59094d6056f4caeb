"""The columns that a study needs, gathered from all of its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data.placeholders import Placeholders, learn
from skysieve.errors import SieveError
from skysieve.readers import cells
from skysieve.readers.source import Source


class Catalogue:
    """
    Files end to end, under the first one's column names. The first `n_labelled` rows are those of
    `data`: placeholders are learnt from them alone, and not from `test_data`.
    """

    def __init__(self, sources: Sequence[Source], n_data: int, names: Sequence[str], spec: dict[str, Any]) -> None:
        self.spec, self.first = spec, sources[0]
        self.pieces: dict[str, list[tuple[Path, int, Any]]] = {name: [] for name in names}
        self.rows = self.n_labelled = 0
        for index, source in enumerate(sources):
            own, row = {name: source.column(name) for name in self.pieces}, 0
            for batch in source.batches(list(own.values())):
                for name, pieces in self.pieces.items():
                    pieces.append((source.path, row, batch[own[name]]))
                row += len(batch[own[names[0]]])
            if not row:
                raise SieveError(f"{source.path} is an empty table: it has no rows.")
            self.rows += row
            self.n_labelled += row if index < n_data else 0

    def labels(self, name: str) -> Array:
        return np.concatenate([cells.labels(column) for _, _, column in self.pieces[name]])

    def numbers(self, name: str) -> Array:
        declared = {cells.label(each) for each in self.declared(name)}
        result = []
        for path, start, column in self.pieces[name]:
            values, text = cells.numbers(column)
            for row in np.flatnonzero(text) if text is not None else ():
                if cells.label(cell := column[row].as_py()) not in declared:
                    raise SieveError(
                        f"Column '{name}' of {path} must hold numbers, but row {start + row + 1} has the text "
                        f'{cell!r}. If that means "not measured", list it under `missing:`.'
                    )
            result.append(values)
        return np.concatenate(result)

    def declared(self, name: str) -> list[Any]:
        """The study's `missing` values for this column."""
        missing = self.spec["missing"]
        if isinstance(missing, list):
            return missing
        return [value for key, values in missing.items() if self.first.column(key) == name for value in values]

    def placeholders(self, name: str, values: Array, is_feature: bool = True) -> Placeholders:
        found = learn(name, values[: self.n_labelled], is_feature) if self.spec["placeholders"] else Placeholders()
        for value in self.declared(name):
            if not isinstance(value, str):
                found.add(value)
        return found

    def measured(self, name: str, is_feature: bool = True) -> Array:
        """The column with NaN for its placeholders."""
        values = self.numbers(name)
        return np.where(self.placeholders(name, values, is_feature).mask(values), np.nan, values)
