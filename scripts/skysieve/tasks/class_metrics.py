"""The metrics of classifiers: of the positive class, or means over several. To add one, add it to METRICS."""

from abc import abstractmethod
from functools import partial

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.metrics import confusion, ranking, ratio
from skysieve.stats.resampling import mean_rate_interval, ranking_interval
from skysieve.tasks.task import Metric, Outcome, Prediction

Interval = tuple[float, float]


class Scores(Prediction):
    @abstractmethod
    def by_class(self) -> Array:
        """Rows x classes."""

    @abstractmethod
    def sought(self) -> dict[int, Array]:
        """The score of each class that is told from the rest."""

    @abstractmethod
    def judged(self, y: Array) -> list[int]:
        """Those of them that the metrics are taken over."""


def matrix(outcome: Outcome) -> Array:
    return confusion(outcome.y, outcome.chosen, max(outcome.prediction.sought()) + 1, outcome.rows)


def judged(outcome: Outcome) -> list[int]:
    return outcome.prediction.judged(outcome.y)


def class_counts(outcome: Outcome) -> tuple[Array, Array, Array]:
    """Hits, members and selected rows, each as classes x replicates."""
    counts, wanted = outcome.part(matrix), outcome.part(judged)
    return np.einsum("kkr->kr", counts)[wanted], counts.sum(axis=1)[wanted], counts.sum(axis=0)[wanted]


def _marks(outcome: Outcome) -> list[tuple[Array, Array]]:
    """Each class's members and its selected rows."""
    return [(outcome.y == label, outcome.chosen == label) for label in outcome.part(judged)]


def _rankings(outcome: Outcome) -> Array:
    scores = outcome.prediction.sought()
    return np.mean([ranking(outcome.y == k, scores[k], outcome.rows) for k in outcome.part(judged)], axis=0)


def _completeness(outcome: Outcome) -> Array:
    hits, members, _ = outcome.part(class_counts)
    return ratio(hits, members).mean(axis=0)


def _contamination(outcome: Outcome) -> Array:
    """Over the classes that were ever chosen. With nothing selected it is 0, as in astroML."""
    hits, _, selected = outcome.part(class_counts)
    return ratio(ratio(selected - hits, selected).sum(axis=0), (selected > 0).sum(axis=0))


def _accuracy(outcome: Outcome) -> Array:
    return np.trace(outcome.part(matrix)) / outcome.part(matrix).sum(axis=(0, 1))


def _f1(outcome: Outcome) -> Array:
    hits, members, selected = outcome.part(class_counts)
    return ratio(2 * hits, members + selected).mean(axis=0)


def _completeness_interval(outcome: Outcome, *_: object) -> Interval:
    return outcome.evidence.rate_interval(*((picked, member) for member, picked in outcome.part(_marks)))


def _contamination_interval(outcome: Outcome, *_: object) -> Interval:
    marks = [each for each in outcome.part(_marks) if each[1].any()] or outcome.part(_marks)
    return outcome.evidence.rate_interval(*((~member, picked) for member, picked in marks))


def _accuracy_interval(outcome: Outcome, *_: object) -> Interval:
    return outcome.evidence.rate_interval((outcome.chosen == outcome.y, np.ones(len(outcome.y), bool)))


def _f1_interval(outcome: Outcome, *_: object) -> Interval:
    """F1 is a function of a plain rate: that of the hits among the rows that are members or selected."""
    rates = [outcome.evidence.rate(member & picked, member | picked) for member, picked in outcome.part(_marks)]
    overlap, trials = np.transpose(rates)
    if rates[1:]:  # a mistake then counts in two classes, which doubles the variance of their mean
        return mean_rate_interval(2 * overlap / (1 + overlap), trials * (1 + overlap) / 2)
    low, high = mean_rate_interval(overlap, trials)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _ranking_interval(outcome: Outcome, value: float, replicates: Array, harm: float | None = None) -> Interval:
    objects = outcome.evidence.objects
    seen = np.array([max(1, min(objects(member), objects(~member))) for member, _ in outcome.part(_marks)])
    # One more contaminant at the very top lowers the precision at every rank.
    return ranking_interval(value, replicates, seen, harm or np.maximum(1, np.log(seen) / 2))


# Completeness or contamination alone would choose a model that selects everything, or nothing.
METRICS = (
    Metric("completeness", _completeness, _completeness_interval),
    Metric("contamination", _contamination, _contamination_interval, lower_is_better=True),
    Metric("accuracy", _accuracy, _accuracy_interval, selectable=True),
    Metric("f1", _f1, _f1_interval, selectable=True, in_report=False, label="F1"),
    Metric("average_precision", lambda outcome: outcome.part(_rankings)[0], _ranking_interval, selectable=True),
    Metric(
        "roc_auc",
        lambda outcome: outcome.part(_rankings)[1],
        partial(_ranking_interval, harm=0.5),  # one more hard member is as good as a guess
        selectable=True,
        label="ROC AUC",
    ),
)
