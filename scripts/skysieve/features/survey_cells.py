"""A batch of a survey, cleaned by the rules that were learnt from the labelled table."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from skysieve.catalogues import cells
from skysieve.core.arrays import Array
from skysieve.features import categories
from skysieve.features.placeholders import Placeholders
from skysieve.features.recipe import Recipe


class SurveyCells:
    """Text among its numbers stops nothing: it is noted, and is a gap."""

    def __init__(self, columns: Mapping[str, pa.Array], recipe: Recipe) -> None:
        self.columns, self.recipe = columns, recipe
        self.text: dict[str, Array] = {}
        self._written: dict[str, Array] = {}
        self._numbers: dict[str, Array] = {}

    def written(self, name: str) -> Array:
        if name not in self._written:
            self._written[name], text = cells.numbers(self.columns[name])
            self.text |= {} if text is None else {name: text}
        return self._written[name]

    def numbers(self, name: str) -> Array:
        if name not in self._numbers:
            gaps = self.recipe.placeholders.get(name, Placeholders()).mask(values := self.written(name))
            self._numbers[name] = np.where(gaps, np.nan, values) if gaps.any() else values
        return self._numbers[name]

    def exact(self, name: str) -> Array:
        return cells.whole_numbers(self.columns[name], self.numbers(name))

    def labels(self, name: str) -> Array:
        return cells.labels(self.columns[name])

    def codes(self, name: str, levels: list[str]) -> Array:
        return categories.codes(self.columns[name], levels)

    def is_measured(self, name: str) -> Array:
        found = ~np.isnan(self.numbers(name))
        return found if name in self.recipe.placeholders else found | self.text.get(name, False)

    def unlike_labelled(self) -> Array | np.bool_:
        """Rows of a kind that the study had none of. A condition on the target or on an absent column fails none."""
        found = self.recipe.is_first_undetected(self)
        if not (where := self.recipe.where):
            return found
        absent = [name for name in where.columns if name == self.recipe.target or name not in self.columns]
        return found | np.logical_not(where.holds(self, absent))
