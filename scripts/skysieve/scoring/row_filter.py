"""The study's `where`, put to a survey. A row that fails it is unlike any that the model was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from skysieve.arrays import Array
from skysieve.data.placeholders import Placeholders
from skysieve.data.where import Where
from skysieve.readers import cells


@dataclass
class _SurveyCells:
    columns: Mapping[str, pa.Array]
    placeholders: dict[str, Placeholders]

    def exact(self, name: str) -> Array:
        values = cells.numbers(self.columns[name])[0]
        gaps = self.placeholders.get(name, Placeholders()).mask(values)
        return cells.whole_numbers(self.columns[name], np.where(gaps, np.nan, values))

    def labels(self, name: str) -> Array:
        return cells.labels(self.columns[name])


@dataclass
class RowFilter:
    where: Where
    columns: list[str]  # those of the filter, less the target
    placeholders: dict[str, Placeholders]

    @classmethod
    def of(cls, where: Where, target: str, placeholders: dict[str, Placeholders]) -> "RowFilter":
        columns = [name for name in where.columns if name != target]
        return cls(where, columns, {name: placeholders[name] for name in columns if name in placeholders})

    def fails(self, columns: Mapping[str, pa.Array]) -> Array:
        """Conditions on the target, or on a column that the survey lacks, cannot fail a row."""
        absent = [name for name in self.where.columns if name not in self.columns or name not in columns]
        return np.logical_not(self.where.keep(_SurveyCells(columns, self.placeholders), absent))
