"""From a study's feature matrix, gaps and all, to what one estimator takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.patterns import patterns_of
from skysieve.models.encoding import Encoding
from skysieve.models.scaling import Scaling

IN_PLACE = ("none", "standard", "augment")  # the scales that leave each feature a column of its own


def take(X: Array, columns: Sequence[int]) -> Array:
    """With no copy, where they are the first ones."""
    return X[:, : len(columns)] if list(columns) == list(range(len(columns))) else X[:, columns]


def telling_gaps(gaps: Array) -> list[int]:
    """The columns that have gaps; of those that always lack the same rows, the first."""
    columns = np.flatnonzero(gaps.any(axis=0))
    if not len(columns):
        return []
    return columns[np.sort(np.unique(patterns_of(gaps.T[columns])[1], return_index=True)[1])].tolist()


@declared("preparation")
@dataclass
class Preparation:
    """Gives the scaled numbers, then a flag for each of `indicated`, then the categories."""

    numbers: list[int]  # columns of the matrix
    scaling: Scaling  # of those; it fills their gaps
    left_open: list[int]  # places among the numbers whose gaps the estimator takes as they are
    indicated: list[int]
    encodings: list[Encoding]

    @property
    def has_flags(self) -> bool:
        return bool(self.indicated or self.encodings)

    def moved(self, place: Mapping[int, int]) -> "Preparation":
        """For a matrix that has the same columns in other places."""
        encodings = [replace(each, column=place[each.column]) for each in self.encodings]
        return replace(self, numbers=[place[each] for each in self.numbers], encodings=encodings)

    def names(self, columns: list[str], levels: dict[int, list[str]]) -> list[str]:
        """Of the outputs, under `scale: none`. `levels` are those of the categories, by column."""
        found = [columns[each] for each in self.numbers]
        found += [f"lacks {found[each]}" for each in self.indicated]
        for each in self.encodings:
            name, own = columns[each.column], levels.get(each.column, ["no", "yes"])
            found += [f"{name} = {[*own[: len(each.table) - 1], 'gap'][place]}" for place in each.flagged]
            found += [f"mean target by {name}"] * (each.table.shape[1] - len(each.flagged))
        return found

    def __call__(self, X: Array, targets: Array | None = None) -> Array:
        """`targets` are given for the rows that this was fitted on."""
        numbers = take(X, self.numbers)
        parts = [self.scaling(numbers) if self.numbers else numbers]
        if self.left_open:
            parts[0] = np.array(parts[0])
            parts[0][:, self.left_open] += 0 * numbers[:, self.left_open]  # NaN where there was one
        if self.indicated:
            parts.append(np.isnan(numbers[:, self.indicated]))
        parts += [each(X) if targets is None else each.cross_fitted(X, targets) for each in self.encodings]
        return np.hstack(parts) if parts[1:] else parts[0]
