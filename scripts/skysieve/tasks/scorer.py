"""A task's metrics on one set of rows, with their 95% intervals."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.evidence import Evidence
from skysieve.stats.metrics import Tally
from skysieve.stats.resampling import percentile_interval
from skysieve.tasks.task import Outcome, Prediction, Task


class Scorer:
    def __init__(self, task: Task, y: Array, weight: Array | None = None, groups: Array | None = None) -> None:
        self.task, self.y = task, y
        self.evidence = Evidence(np.ones(len(y)) if weight is None else weight, groups)
        self.metrics = [each for each in task.metrics if each.applies(y)]

    def outcome(self, prediction: Prediction, chosen: Array | None = None, rows: Tally | None = None) -> Outcome:
        chosen = prediction.chosen() if chosen is None else chosen
        return Outcome(self.y, prediction, chosen, rows or self.evidence.sample, self.evidence)

    def _values(self, outcome: Outcome) -> dict[str, float]:
        return {each.name: float(each.measure(outcome)[0]) for each in self.metrics}

    def values(self, prediction: Prediction) -> dict[str, float]:
        return self._values(self.outcome(prediction))

    def replicates(self, prediction: Prediction, chosen: Array | None = None) -> dict[str, Array]:
        outcome = self.outcome(prediction, chosen, self.evidence.bootstrap)
        return {each.name: each.measure(outcome) for each in self.metrics}

    def with_intervals(self, prediction: Prediction, chosen: Array | None = None) -> dict[str, float]:
        """Each metric with its `_lo` and `_hi`, and the task's counts."""
        outcome, replicates = self.outcome(prediction, chosen), self.replicates(prediction, chosen)
        result = self._values(outcome) | self.task.counts(outcome)
        for metric in self.metrics:
            value, drawn = result[metric.name], replicates[metric.name]
            if not np.isfinite(value):
                low = high = value
            elif metric.interval:
                low, high = metric.interval(outcome, value, drawn)
            else:
                low, high = percentile_interval(drawn, len(self.evidence.bootstrap.draws))
            result[f"{metric.name}_lo"], result[f"{metric.name}_hi"] = min(low, value), max(high, value)
        return result
