"""What the champion's test score loses when one feature is shuffled. Reported, and never used for a choice."""

from typing import Any

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array, evenly_by
from skysieve.models.outputs import WORTH_KERNELS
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

    def shuffled(index: int) -> Array:
        X = sample.X.copy()
        X[:, index] = rng.choice(test.X[:, index], len(rows))
        return X

    def measure(tables: list[Array]) -> list[float]:
        predictions = np.split(champion.raw(np.vstack(tables)).values, len(tables))
        return [metric.merit * metric.measure(scorer.outcome(task.prediction(each)))[0] for each in predictions]

    trials, at_once = np.repeat(np.arange(len(names)), repeats), max(1, (WORTH_KERNELS - 1) // len(rows))
    batches = (trials[start : start + at_once] for start in range(0, len(trials), at_once))
    scores = [score for batch in batches for score in measure(list(map(shuffled, batch)))]
    losses = measure([sample.X])[0] - np.reshape(scores, (len(names), repeats))
    result: list[dict[str, Any]] = [
        {"feature": name, "loss": own.mean(), "lo": own.min(), "hi": own.max()}
        for name, own in zip(names, losses, strict=True)
    ]
    return sorted(result, key=lambda each: -each["loss"])
