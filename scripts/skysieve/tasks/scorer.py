"""A task's metrics on one set of rows, with their 95% intervals."""

from collections.abc import Sequence

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.evidence import Evidence
from skysieve.stats.resampling import percentile_interval
from skysieve.tasks.task import Metric, Outcome, Prediction, Task


def values(outcome: Outcome, metrics: Sequence[Metric]) -> dict[str, float]:
    return {each.name: float(each.measure(outcome)[0]) for each in metrics}


def replicates(outcome: Outcome, metrics: Sequence[Metric]) -> dict[str, Array]:
    drawn = outcome.resampled()
    return {each.name: each.measure(drawn) for each in metrics}


def with_intervals(outcome: Outcome, metrics: Sequence[Metric]) -> dict[str, float]:
    """Each metric with its `_lo` and `_hi`."""
    result, every = values(outcome, metrics), replicates(outcome, metrics)
    for metric in metrics:
        value, drawn = result[metric.name], every[metric.name]
        if not np.isfinite(value):
            low = high = value
        elif metric.interval:
            low, high = metric.interval(outcome, value, drawn)
        else:
            low, high = percentile_interval(drawn, len(outcome.evidence.bootstrap.draws))
        result[f"{metric.name}_lo"], result[f"{metric.name}_hi"] = min(low, value), max(high, value)
    return result


class Scorer:
    def __init__(self, task: Task, y: Array, weight: Array | None = None, groups: Array | None = None) -> None:
        self.task, self.y = task, y
        self.evidence = Evidence(np.ones(len(y)) if weight is None else weight, groups)
        self.metrics = [each for each in task.metrics if each.applies(y)]

    def outcome(self, prediction: Prediction, chosen: Array | None = None) -> Outcome:
        chosen = prediction.chosen() if chosen is None else chosen
        return Outcome(self.task, self.y, prediction, chosen, self.evidence.sample, self.evidence)

    def metrics_of(self, prediction: Prediction) -> list[Metric]:
        return [each for each in self.metrics if not (each.of_density and prediction.lacks_density)]

    def values(self, prediction: Prediction) -> dict[str, float]:
        return values(self.outcome(prediction), self.metrics_of(prediction))

    def replicates(self, prediction: Prediction, chosen: Array | None = None) -> dict[str, Array]:
        return replicates(self.outcome(prediction, chosen), self.metrics_of(prediction))

    def with_intervals(self, prediction: Prediction, chosen: Array | None = None) -> dict[str, float]:
        """With the task's counts."""
        outcome = self.outcome(prediction, chosen)
        return with_intervals(outcome, self.metrics_of(prediction)) | self.task.counts(outcome)
