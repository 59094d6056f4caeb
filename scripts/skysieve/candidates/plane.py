"""The plane of two features, on which the rows and a decision boundary are drawn."""

import numpy as np

from skysieve.config.keys import MAIN_SET
from skysieve.core.arrays import Array
from skysieve.samples.dataset import Dataset, Samples
from skysieve.stats.stretch import Stretch

PIXELS = 72


def has_plane(data: Dataset) -> bool:
    """Whether a candidate on the first two features sees nothing else. Only then does a plane show its boundary."""
    recipe = data.recipe_of(MAIN_SET, 2)
    return len(recipe.features) == len(recipe.names) == 2 and not recipe.categories


def ticks_of(train: Samples, column: int, count: int = PIXELS) -> Array:
    """Even steps along a feature's axis, over nearly all of every class."""
    stretch = Stretch.of(train.X[:, column])
    values = stretch.forward(train.X[:, column])
    classes = [values[(train.y == label) & np.isfinite(values)] for label in np.unique(train.y)]
    ends = [np.quantile(each, [0.005, 0.995]) for each in classes if len(each)] or [np.zeros(2)]
    low, high = np.min(ends), np.max(ends)
    margin = 0.1 * (high - low) or 1
    return stretch.steps(low - margin, high + margin, count)


def plane_rows(train: Samples) -> Array:
    """A grid over the first two features. The other columns are there for the shape alone."""
    mesh = np.meshgrid(ticks_of(train, 0), ticks_of(train, 1), indexing="ij")
    rows = np.zeros((PIXELS**2, train.X.shape[1]))
    rows[:, 0], rows[:, 1] = (each.ravel() for each in mesh)
    return rows
