"""Turn a candidate's predictions into its figures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skysieve.candidates.candidate import Candidate
from skysieve.core.arrays import Array, evenly
from skysieve.samples.dataset import Dataset, Samples
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.task import Prediction, Task

IN_SAMPLE_ROWS = 10_000  # the train_ metrics use at most this many


@dataclass
class Judged:
    candidate: Candidate
    test: Prediction | None = None
    out_of_fold: Prediction | None = None
    replicates: dict[str, Array] = field(default_factory=dict)  # of the cv_ metrics, for the paired comparison
    fitted: Any = None


def scorer_of(task: Task, rows: Samples) -> Scorer:
    return Scorer(task, rows.y, rows.weight, rows.groups)


class Judge:
    def __init__(self, task: Task, data: Dataset) -> None:
        self.task, self.data, fitted = task, data, np.flatnonzero(data.train.fitted)
        self.sample = data.train[fitted[evenly(len(fitted), IN_SAMPLE_ROWS)]]
        self.test, self.cv, self.in_sample = (scorer_of(task, rows) for rows in (data.test, data.train, self.sample))

    def __call__(
        self, candidate: Candidate, test: Prediction, in_sample: Prediction | None, out_of_fold: Prediction | None
    ) -> Judged:
        candidate.metrics = self.test.with_intervals(test)
        candidate.roc = self.task.curves(self.data.test.y, test, self.data.test.weight)
        for prefix, scorer, prediction in (("train_", self.in_sample, in_sample), ("cv_", self.cv, out_of_fold)):
            if prediction:
                candidate.metrics |= {prefix + name: value for name, value in scorer.values(prediction).items()}
        drawn = self.cv.replicates(out_of_fold) if out_of_fold else {}
        selectable = {each.name for each in self.task.metrics if each.selectable}
        return Judged(candidate, test, out_of_fold, {name: drawn[name] for name in drawn if name in selectable})
