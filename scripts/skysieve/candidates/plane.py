"""The plane of the first two features, on which a decision boundary is drawn."""

from collections.abc import Iterable

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.models.scaling import handy_units
from skysieve.samples.dataset import Samples

PIXELS = 72


def plane_features(n_features: Iterable[int]) -> int:
    """The feature count whose boundary is drawn: two if the grid has it, or the nearest above."""
    return min(n_features, key=lambda n: (n < 2, n))


def plane_rows(train: Samples, categories: list[int]) -> tuple[Array, Array]:
    """
    A grid of rows over the plane, and its limits (first feature, then second; low, then high). The other features
    take the values that are typical at each point: a straight-line fit on these two, or a category's commonest.
    """
    sample = np.ma.masked_invalid(train.X[evenly(len(train), 5000)])
    known = np.where(np.isnan(train.X), np.ma.median(sample, axis=0).filled(0), train.X)
    members = [known[train.y == label] for label in np.unique(train.y)]
    X = np.vstack([rows[evenly(len(rows), 1000)] for rows in members])
    low = np.min([np.quantile(rows[:, :2], 0.005, axis=0) for rows in members], axis=0)
    high = np.max([np.quantile(rows[:, :2], 0.995, axis=0) for rows in members], axis=0)
    margin = np.where(high > low, 0.1 * (high - low), 1)
    limits = np.column_stack([low - margin, high + margin])
    mesh = np.meshgrid(*np.linspace(limits[:, 0], limits[:, 1], PIXELS, axis=1), indexing="ij")
    shown = np.column_stack([each.ravel() for each in mesh])
    X = np.clip(X, *np.quantile(X, [0.005, 0.995], axis=0))
    X[:, [each for each in categories if each > 1]] = 0
    unit = handy_units(X[:, :2])
    line = np.linalg.lstsq(np.column_stack([X[:, :2] / unit, np.ones(len(X))]), X[:, 2:])[0]
    return np.hstack([shown, shown / unit @ line[:-1] + line[-1]]), limits
