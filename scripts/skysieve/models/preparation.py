"""From a study's feature matrix, gaps and all, to what one estimator takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.patterns import patterns_of
from skysieve.models.encoding import Encoding, fit_encoding
from skysieve.models.scaling import Scaling, fit_scaling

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

    def moved(self, place: Mapping[int, int]) -> Preparation:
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
        parts = [self.scaling(numbers, self.left_open) if self.numbers else numbers]
        if self.left_open:
            parts[0] = np.array(parts[0])
            parts[0][:, self.left_open] += 0 * numbers[:, self.left_open]  # NaN where there was one
        if self.indicated:
            parts.append(np.isnan(numbers[:, self.indicated]))
        parts += [each(X) if targets is None else each.cross_fitted(X, targets) for each in self.encodings]
        return np.hstack(parts) if parts[1:] else parts[0]


def category_targets(y: Array, classifying: bool) -> Array:
    """What a category's values are described by: each class's flag, or the target's rank."""
    if classifying:
        return 1.0 * (y[:, None] == np.arange(y.max() == 1, y.max() + 1))
    return (np.searchsorted(np.sort(y), y) / len(y))[:, None]


def fit_preparation(
    kind: str, X: Array, targets: Any, columns: Sequence[int], categories: Sequence[int], native: bool = False
) -> Preparation:
    """A `native` estimator takes gaps as they are."""
    numbers = [each for each in columns if each not in categories]
    gaps, is_open = np.isnan(take(X, numbers)), native and kind in IN_PLACE
    return Preparation(
        numbers=numbers,
        scaling=fit_scaling(kind, take(X, numbers)) if numbers else Scaling("none"),
        left_open=np.flatnonzero(gaps.any(axis=0)).tolist() if is_open else [],
        indicated=[] if is_open else telling_gaps(gaps),
        encodings=[fit_encoding(X, each, targets) for each in columns if each in categories],
    )
