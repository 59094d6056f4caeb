"""The champion's test figures for each common pattern of gaps. Gaps are rarely random, so these differ."""

from typing import Any

import numpy as np

from skysieve.candidates.judge import scorer_of
from skysieve.core.arrays import Array
from skysieve.core.patterns import patterns_of
from skysieve.features.recipe import Recipe
from skysieve.samples.dataset import Samples
from skysieve.tasks.task import Prediction, Task

FEWEST_ROWS = 10
MOST_PATTERNS = 12


def by_gaps(task: Task, test: Samples, recipe: Recipe, prediction: Prediction, chosen: Array) -> list[dict[str, Any]]:
    """`lacks` is None for all the rarer patterns together. A lacking error alone makes no pattern."""
    shown = [at for at, part in enumerate(recipe.parts) if part in recipe.measurements or part not in recipe.inputs]
    patterns, which = patterns_of(test.lacking[:, shown])
    if not patterns.any():
        return []
    counts = np.bincount(which)
    common = [each for each in np.argsort(-counts, kind="stable")[:MOST_PATTERNS] if counts[each] >= FEWEST_ROWS]
    groups: list[tuple[list[str] | None, Array]] = [
        ([recipe.parts[at] for at in np.compress(patterns[each], shown)], which == each) for each in common
    ]
    groups.append((None, ~np.isin(which, common)))
    return [
        {"lacks": lacks, "rows": int(rows.sum())}
        | task.figures_of_part(scorer_of(task, test[rows]).outcome(prediction[rows], chosen[rows]))
        for lacks, rows in groups
        if rows.any()
    ]
