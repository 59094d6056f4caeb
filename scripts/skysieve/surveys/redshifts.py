"""
A survey's n(z), and the errors of its redshifts. The figures come from its own densities. The labelled rows, weighted
towards the survey, show how far such figures miss the truth, and that sets the ranges.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly, round_edges
from skysieve.stats.density import draw
from skysieve.stats.weighted import quantile
from skysieve.surveys import shift
from skysieve.surveys.comparison import Comparison
from skysieve.surveys.reference import MOST_WEIGHT
from skysieve.tasks.scorer import Scorer, with_intervals
from skysieve.tasks.value_metrics import OF_REDSHIFTS, redshift_error

SURVEY_ROWS, LABELLED_ROWS, CELLS = 50_000, 30_000, 50
MOVED_ROWS = 5000
FEWEST_LABELLED = 10  # in a bin, as their weights count them
SIGMAS = 2.0
# Every density may be off by a share of its width: since the champion is not the models of the folds, whose misses
# are known; and under a shift, the more as the survey is more unlike.
OWN_DOUBT = 0.04
LEAST_DOUBT, DOUBT_BY_AUC, DOUBT_BY_UNKNOWN = 0.05, 0.8, 2.0
FOLD_PENALTY = 0.04  # the models of the folds saw fewer rows than the champion, and err a little more


@dataclass
class _Rows:
    prediction: Any
    weight: Array
    edges: Array

    def __post_init__(self) -> None:
        self.fit, found = self.prediction.chosen(), self.prediction.quantiles
        self.width = (found["hi68"] - found["lo68"]) / 2
        self.cells = self.moved(0)

    def moved(self, widths: float) -> Array:
        """Rows x cells: the probability in each, if the densities are moved up. The outer cells take what is beyond."""
        below = self.prediction.densities.cdf(self.edges[1:-1] - widths * self.width[:, None])
        return np.diff(below, axis=1, prepend=0, append=1).clip(0)


def _shares(weight: Array) -> Array:
    return weight / (weight.sum() or 1)


class Redshifts:
    def __init__(self, comparison: Comparison, weight: Array, is_weighted: bool, scored: int) -> None:
        """`weight` is that of the comparison's sample, which stands for `scored` rows."""
        champion, reference, sample = comparison.champion, comparison.reference, comparison.sample
        self.task: Any = champion.task
        self.comparison, self.is_weighted = comparison, is_weighted
        self.edges = round_edges(1.1 * reference.target.max(), CELLS)
        own, self.labelled_rows = slice(SURVEY_ROWS), evenly(len(reference.y), LABELLED_ROWS)
        self.survey = _Rows(champion.routed(sample.X[own], sample.withheld[own]), weight[own], self.edges)
        self.scale = scored / len(self.survey.fit)
        self.unknown = comparison.unknown[own] if comparison.is_shifted else np.zeros(len(self.survey.fit), bool)
        towards = reference.weight * np.minimum(self._odds(weight), MOST_WEIGHT)
        prediction = self.task.prediction(reference.values[self.labelled_rows])
        self.labelled = _Rows(prediction, towards[self.labelled_rows], self.edges)
        self.y, self.objects = reference.target[self.labelled_rows], reference.objects[self.labelled_rows]

    def _odds(self, weight: Array) -> Array:
        """Of each labelled row: the weighted survey's density over theirs."""
        own = self.comparison
        if not self.is_weighted:
            return own.contest.odds if own.is_shifted else np.ones(len(own.reference.y))
        # Thinned, and not drawn again: the contest would learn a repeated row by heart.
        kept = np.random.default_rng(0).random(len(weight)) * np.quantile(weight[weight > 0], 0.99) < weight
        return shift.contest(own.reference, own.alike, own.X[kept], own.champion.recipe.categories).odds

    def _doubt(self, share: Array) -> float:
        if not self.comparison.is_shifted:
            return OWN_DOUBT
        return LEAST_DOUBT + DOUBT_BY_AUC * (self.comparison.auc - 0.5) + DOUBT_BY_UNKNOWN * float(share @ self.unknown)

    @cached_property
    def _truth(self) -> Array:
        return np.eye(len(self.edges) - 1)[np.searchsorted(self.edges[1:-1], self.y)]

    def _range(self, share: Array, own: Array, measure: Array) -> tuple[Array, Array, Array]:
        """
        Of some linear measures of n(z), given as cells x measures. `share` weights the survey's rows, and `own` the
        labelled ones, whose miss corrects the stack. The range holds both the stack and the corrected one.
        """

        def moments(cells: Array) -> tuple[Array, Array]:
            return (first := cells @ measure), (cells @ measure**2 - first**2).clip(0)

        (expected, unsure), (foreseen, foreseen_unsure) = moments(self.survey.cells), moments(self.labelled.cells)
        value, misses = share @ expected, self._truth @ measure - foreseen
        variance = share**2 @ (unsure + (expected - value) ** 2 * (self.scale - 1)) / self.scale
        # The rows of one object, or of one field, may all miss alike.
        by_object = np.zeros((self.objects.max() + 1, len(value)))
        np.add.at(by_object, self.objects, own[:, None] * (misses - own @ misses))
        miss_variance = np.maximum((by_object**2).sum(axis=0), own**2 @ foreseen_unsure)
        near, far = SIGMAS * np.sqrt(variance), SIGMAS * np.sqrt(variance + miss_variance)
        return (
            value,
            np.minimum(value - near, value + own @ misses - far),
            np.maximum(value + near, value + own @ misses + far),
        )

    def distribution(self, low: float, high: float) -> dict[str, Any]:
        """Of the rows whose fitted redshift is from `low` up to `high`."""
        share, own = (
            _shares(each.weight * (each.fit >= low) * (each.fit < high)) for each in (self.survey, self.labelled)
        )
        steps, middles = np.diff(self.edges), (self.edges[1:] + self.edges[:-1]) / 2
        measure, doubt = np.column_stack([np.eye(len(steps)), middles]), self._doubt(share)
        if not (has_labelled := own.any() and 1 / (own @ own) >= FEWEST_LABELLED):
            own, doubt = 0 * own, max(doubt, 1.0)
        value, lo, hi = self._range(share, own, measure)
        moved = self._changes(doubt, share) @ measure
        lo, hi = lo + moved.min(axis=0).clip(max=0), hi + moved.max(axis=0).clip(0)
        hi[:-1] += 3 * (share @ share) / self.scale  # a few objects can be anywhere
        found = {"": value, "_lo": lo.clip(0), "_hi": hi, "_labelled": own @ self._truth @ measure}
        known = {end: each if share.any() else each * np.nan for end, each in found.items()}
        known["_labelled"] = known["_labelled"] * (1 if has_labelled else np.nan)
        return {f"n{end}": each[:-1] / steps for end, each in known.items()} | {
            f"mean{end}": float(each[-1]) for end, each in known.items()
        }

    def _changes(self, doubt: float, share: Array) -> Array:
        """Moves x cells: what the stack gains if all of its densities are off by up to `doubt` widths."""
        rows = np.flatnonzero(share)[:MOVED_ROWS]
        some = _Rows(self.survey.prediction[rows], _shares(share[rows]), self.edges)
        return np.array([some.weight @ (some.moved(sign * doubt) - some.cells) for sign in (-1, -0.5, 0.5, 1)])

    def _foreseen(self) -> dict[str, Array]:
        """What the survey's own densities expect, in each of some imagined surveys."""
        rng, survey, found = np.random.default_rng(0), self.survey, []
        for _ in range(int(np.clip(100_000 // len(survey.fit), 2, 200))):
            error = redshift_error(draw(survey.prediction.components, True, rng), survey.fit)
            weight = survey.weight / survey.weight.mean()
            scatter = 1.4826 * quantile(np.abs(error - quantile(error, weight, 0.5)), weight, 0.5)
            found.append([scatter, np.average(np.abs(error) > self.task.outlier_cut, weights=weight)])
        return dict(zip(("sigma_mad", "outlier_fraction"), np.transpose(found), strict=True))

    def errors(self) -> dict[str, float]:
        """The scatter and the outlier fraction to expect, each with its range."""
        share, found = _shares(self.survey.weight), dict[str, float]()
        scorer = Scorer(self.task, self.y, self.labelled.weight / self.labelled.weight.mean(), self.objects)
        seen, doubt = with_intervals(scorer.outcome(self.labelled.prediction), OF_REDSHIFTS), self._doubt(share)
        objects = self.scale / (share @ share)
        for name, foreseen in self._foreseen().items():
            own, is_rate = float(foreseen.mean()), name == "outlier_fraction"
            value = own if self.comparison.is_shifted else seen[name]
            lo, hi = min(seen[f"{name}_lo"], own) * (1 - FOLD_PENALTY), max(seen[f"{name}_hi"], own)
            # An unlike survey is nearly always the worse for it.
            lo, hi = lo / (1 + doubt / 2), hi * (1 + doubt) ** (2 if is_rate else 1)
            if is_rate:
                hi += float(share @ self.unknown) * doubt / 10
            # And so many objects scatter about what is expected of them.
            below, above = (
                SIGMAS * np.sqrt(each / objects) + 1 / objects if is_rate else each * SIGMAS * 1.4 / np.sqrt(objects)
                for each in (lo, hi)
            )
            lo, hi = value - np.hypot(value - lo, below), value + np.hypot(hi - value, above)
            found |= {name: value, f"{name}_lo": max(lo, 0.0), f"{name}_hi": min(hi, 1.0) if is_rate else hi}
        return found
