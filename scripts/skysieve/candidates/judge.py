"""Turn a candidate's predictions into its figures."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from skysieve.candidates.candidate import Candidate
from skysieve.core.arrays import Array, evenly
from skysieve.models.scatter import Residuals, Scatter
from skysieve.samples.dataset import Dataset, Samples
from skysieve.tasks import scorer
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.task import Prediction, Task

IN_SAMPLE_ROWS = 10_000  # the train_ metrics use at most this many


@dataclass
class Judged:
    candidate: Candidate
    test: Prediction | None = None
    out_of_fold: Prediction | None = None
    replicates: dict[str, Array] = field(default_factory=dict)  # of the cv_ metrics, for the paired comparison
    scatter: Scatter | None = None  # what gave a fitted value its density, or mended its widths
    fitted: Any = None


def scorer_of(task: Task, rows: Samples) -> Scorer:
    return Scorer(task, rows.y, rows.weight, rows.groups)


class Judge:
    def __init__(self, task: Task, data: Dataset) -> None:
        self.task, self.data, fitted = task, data, np.flatnonzero(data.train.fitted)
        self.sample = data.train[fitted[evenly(len(fitted), IN_SAMPLE_ROWS)]]
        self.test, self.cv, self.in_sample = (scorer_of(task, rows) for rows in (data.test, data.train, self.sample))
        self._residuals = lru_cache(1)(self._residuals_for)

    def _residuals_for(self, feature_set: str, n_features: int) -> Residuals:
        train, own = self.data.train, self.data.recipe_of(feature_set, n_features)
        columns = self.data.recipe.places_of(own)
        return Residuals(train.X, train.y, train.weight, train.fold, columns, [columns[at] for at in own.categories])

    def __call__(
        self, candidate: Candidate, test: Prediction, in_sample: Prediction | None, out_of_fold: Prediction | None
    ) -> Judged:
        task, scatter, drawn = self.task, None, {}
        # A blend of densities has had its widths seen to, member by member.
        if out_of_fold and not task.classifying and (out_of_fold.lacks_density or not candidate.members):
            scatter, values = self._residuals(candidate.feature_set, candidate.n_features).fit(out_of_fold.values)
            test, out_of_fold = task.scattered(test, scatter, self.data.test.X), task.prediction(values)
        candidate.metrics = self.test.with_intervals(test)
        candidate.roc = task.curves(self.data.test.y, test, self.data.test.weight)
        if in_sample:
            candidate.metrics |= {f"train_{name}": value for name, value in self.in_sample.values(in_sample).items()}
        if out_of_fold:
            outcome, metrics = self.cv.outcome(out_of_fold), self.cv.metrics_of(out_of_fold)
            candidate.metrics |= {f"cv_{name}": value for name, value in scorer.values(outcome, metrics).items()}
            drawn = scorer.replicates(outcome, [each for each in metrics if each.selectable])
        return Judged(candidate, test, out_of_fold, drawn, scatter)
