"""
Each feature's share in a prediction: its Shapley value, from seeded orders of the features. In each order a typical
training row is changed into the row to explain, a feature at a time. A row's shares add up to the difference between
its prediction and the typical rows' mean.
"""

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array, evenly
from skysieve.features.recipe import Recipe
from skysieve.models.scaling import fit_scaling

TYPICAL_ROWS = 6
AT_ONCE = 50_000  # predictions


def typical_rows(X: Array, recipe: Recipe) -> Array:
    """The medians of equal slices along the first principal component. None is a row of the user's data."""
    X = X[evenly(len(X), 6000)]
    measures = recipe.measures(X)
    slices = np.array_split(X[np.argsort(fit_scaling("robust", measures)(measures)[:, 0])], TYPICAL_ROWS)
    typical = np.array([np.ma.median(np.ma.masked_invalid(each), axis=0).filled(np.nan) for each in slices])
    typical[:, recipe.categories] = 0  # the commonest value
    return typical


def predictions_for_a_row(champion: Champion) -> int:
    return 2 * TYPICAL_ROWS * (len(champion.recipe.names) + 1)


def _shares(champion: Champion, X: Array, withheld: Array, labels: Array) -> Array:
    assert champion.typical is not None
    size, rng = X.shape[1], np.random.default_rng(0)
    # When each feature changes. An order and its reverse are exact for any interaction of two features.
    turns = np.array([rng.permutation(size) for _ in champion.typical])
    turns, starts = np.vstack([turns, size - 1 - turns]), np.tile(champion.typical, (2, 1))
    changed = turns[:, None, :] < np.arange(size + 1)[:, None]
    # What was not observed stays so.
    changed = changed | (withheld.astype(np.float32) @ champion.recipe.uses() > 0)[:, None, None, :]
    mixed = np.where(changed, X[:, None, None, :], starts[:, None, :]).reshape(-1, size)
    each = len(mixed) // len(X)
    prediction = champion.routed(mixed, np.repeat(withheld, each, axis=0))
    steps = np.diff(champion.task.explained(prediction, np.repeat(labels, each)).reshape(len(X), len(turns), -1))
    return np.take_along_axis(steps, turns[None], axis=2).mean(axis=1)


def explain(champion: Champion, X: Array, withheld: Array, labels: Array) -> Array:
    """Rows x the matrix's columns: in the log-odds of each row's label, or in the fitted value."""
    step = max(1, AT_ONCE // predictions_for_a_row(champion))
    parts = (slice(start, start + step) for start in range(0, len(X), step))
    return np.vstack([X[:0], *(_shares(champion, X[rows], withheld[rows], labels[rows]) for rows in parts)])
