"""What the champion's test score loses when one feature is shuffled. Reported, and never used for a choice."""

from typing import Any

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array, evenly_by
from skysieve.models.outputs import WORTH_KERNELS
from skysieve.samples.dataset import Samples
from skysieve.stats.resampling import difference_interval
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.task import Metric, Outcome

SHUFFLED_ROWS = 16_000  # the budget of predictions
MOST_DRAWN = 25  # the leading features, which get intervals


def importance(champion: Champion, test: Samples, metric: Metric) -> list[dict[str, Any]]:
    """On a sample that keeps the rare classes whole, weighted back to the true shares."""
    task, rng, names = champion.task, np.random.default_rng(0), [each.text for each in champion.recipe.features]
    strata = task.strata(test.y)
    rows = evenly_by(strata, int(np.clip(SHUFFLED_ROWS // len(names) // (len(task.class_names) or 1), 100, 3000)))
    sample, own = test[rows], strata[rows]
    shares = np.bincount(strata, test.weight)[own] / np.bincount(own, sample.weight)[own]
    scorer = Scorer(task, sample.y, sample.weight * shares, sample.groups)
    repeats = int(np.clip(SHUFFLED_ROWS // (len(rows) * len(names)), 1, 3))

    def shuffled(index: int) -> Array:
        X = sample.X.copy()
        X[:, index] = rng.choice(test.X[:, index], len(rows))
        return X

    def outcomes(tables: list[Array]) -> list[Outcome]:
        predictions = np.split(champion.raw(np.vstack(tables)).values, len(tables))
        return [scorer.outcome(task.prediction(each)) for each in predictions]

    def score(tries: list[Outcome]) -> Array:
        return metric.merit * np.mean([metric.measure(each) for each in tries], axis=0)

    trials, at_once = np.repeat(np.arange(len(names)), repeats), max(1, (WORTH_KERNELS - 1) // len(rows))
    batches = (trials[start : start + at_once] for start in range(0, len(trials), at_once))
    every = [outcome for batch in batches for outcome in outcomes(list(map(shuffled, batch)))]
    tries = {name: every[at * repeats : (at + 1) * repeats] for at, name in enumerate(names)}
    intact = outcomes([sample.X])
    whole, drawn = score(intact)[0], score([intact[0].resampled()])
    result: list[dict[str, Any]] = [{"feature": name, "loss": whole - score(own)[0]} for name, own in tries.items()]
    result.sort(key=lambda each: -each["loss"])
    for entry in result[:MOST_DRAWN]:
        losses = drawn - score([each.resampled() for each in tries[entry["feature"]]])
        entry["lo"], entry["hi"] = difference_interval(entry["loss"], losses, task.fewest_rows(sample.y))
    return result
