"""From a catalogue's columns to the feature matrix, in the same way for training and for scoring."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.features.evaluation import Cells
from skysieve.features.expressions import Expression
from skysieve.features.placeholders import Placeholders


@declared("recipe")
@dataclass
class Recipe:
    features: list[Expression]
    placeholders: dict[str, Placeholders]  # of every column that is read as numbers
    units: dict[str, str]
    where: Expression | None
    target: str

    @cached_property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(name for feature in self.features for name in feature.columns))

    @property
    def optional(self) -> list[str]:
        """The columns that only `where` needs, less the target."""
        return [name for name in (self.where.columns if self.where else ()) if name not in (*self.inputs, self.target)]

    @property
    def reasons(self) -> list[str]:
        """Why a row can have no features."""
        return [*(f"missing {name}" for name in self.inputs), *(f"undefined {each.text}" for each in self.features)]

    def first(self, count: int) -> "Recipe":
        return replace(self, features=self.features[:count])

    def matrix(self, table: Cells) -> tuple[Array, Array]:
        """The features, and for each row the index of the first of `reasons` that holds, or -1."""
        columns = [table.numbers(name) for name in self.inputs]
        X, reason = np.empty((len(columns[0]), len(self.features)), order="F"), np.full(len(columns[0]), -1, np.int16)
        for index, feature in enumerate(self.features):
            X[:, index] = feature.values(table)
        if not np.isfinite(X).all():
            for index, column in reversed(list(enumerate([*columns, *X.T]))):
                reason[~np.isfinite(column)] = index
        return X, reason

    def fails_where(self, table: "SurveyCells") -> Array | np.bool_:
        """Conditions on the target, or on a column that the survey lacks, cannot fail a row."""
        if not self.where:
            return np.False_
        absent = [name for name in self.where.columns if name == self.target or name not in table.columns]
        return np.logical_not(self.where.holds(table, absent))


class SurveyCells:
    """A batch of a survey. Text among its numbers stops nothing: it is noted, and is a gap."""

    def __init__(self, columns: Mapping[str, pa.Array], recipe: Recipe) -> None:
        self.columns, self.recipe = columns, recipe
        self.text: dict[str, Array] = {}
        self._numbers: dict[str, Array] = {}

    def numbers(self, name: str) -> Array:
        if name not in self._numbers:
            values, text = cells.numbers(self.columns[name])
            gaps = self.recipe.placeholders.get(name, Placeholders()).mask(values)
            self._numbers[name] = np.where(gaps, np.nan, values) if gaps.any() else values
            self.text |= {} if text is None else {name: text}
        return self._numbers[name]

    def exact(self, name: str) -> Array:
        return cells.whole_numbers(self.columns[name], self.numbers(name))

    def labels(self, name: str) -> Array:
        return cells.labels(self.columns[name])
