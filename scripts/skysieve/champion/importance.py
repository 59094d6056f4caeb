"""What the champion's test score loses when one feature is shuffled. Reported, and never used for a choice."""

from typing import Any

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array, evenly_by
from skysieve.samples.dataset import Samples
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.task import Metric

SHUFFLED_ROWS = 16_000  # the budget of predictions


def importance(champion: Champion, test: Samples, metric: Metric) -> list[dict[str, Any]]:
    """On a sample that keeps the rare classes whole, weighted back to the true shares."""
    task, rng, names = champion.task, np.random.default_rng(0), [each.text for each in champion.recipe.features]
    strata = task.strata(test.y)
    rows = evenly_by(strata, int(np.clip(SHUFFLED_ROWS // len(names) // (len(task.class_names) or 1), 100, 3000)))
    sample, own = test[rows], strata[rows]
    shares = np.bincount(strata, test.weight)[own] / np.bincount(own, sample.weight)[own]
    scorer = Scorer(task, sample.y, sample.weight * shares)
    repeats = int(np.clip(SHUFFLED_ROWS // (len(rows) * len(names)), 1, 3))

    def measure(X: Array) -> float:
        return metric.merit * scorer.values(champion.raw(X))[metric.name]

    intact, result = measure(sample.X), list[dict[str, Any]]()
    for index, name in enumerate(names):
        X, losses = sample.X.copy(), []
        for _ in range(repeats):
            X[:, index] = rng.choice(test.X[:, index], len(rows))
            losses.append(intact - measure(X))
        result.append({"feature": name, "loss": np.mean(losses), "lo": min(losses), "hi": max(losses)})
    return sorted(result, key=lambda each: -each["loss"])
