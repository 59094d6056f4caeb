"""Find a feature that gives the target away by itself, as one that was derived from it does."""

import numpy as np

from skysieve.core.arrays import Array, evenly_by
from skysieve.tasks.task import Task

ROWS = 3000  # of each class


def roughness(ordered: Array) -> float:
    """How much neighbours differ, as a share of what chance gives. One step, between two classes, is not counted."""
    steps = np.diff(ordered) ** 2
    return (steps.sum() - steps.max()) / (2 * ordered.var() * len(ordered) or 1)


def giveaways(task: Task, X: Array, y: Array, features: list[str]) -> dict[str, str]:
    """What each such feature gives away."""
    # Shuffled, or a file that is sorted by class would make equal values look ordered.
    rows = np.random.default_rng(0).permutation(evenly_by(task.strata(y), ROWS))
    found = {}
    for name, column in zip(features, X[rows].T, strict=True):
        if (known := ~np.isnan(column)).sum() >= len(rows) / 2:
            found[name] = task.given_away(y[rows][known][np.argsort(column[known], kind="stable")])
    return {name: what for name, what in found.items() if what}
