"""A survey's rates for each class, and where to cut."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from skysieve.champion.champion import Champion
from skysieve.core.arrays import Array
from skysieve.stats.resampling import REPLICATES, TAIL
from skysieve.stats.shares import fit_shares, reweigh
from skysieve.stats.threshold import FEWEST_SELECTED, best_cut
from skysieve.surveys.blurring import blurred
from skysieve.surveys.comparison import Comparison
from skysieve.surveys.pieces import Part
from skysieve.surveys.rates import Counts, Rate, Rates, by_own_probabilities, cuts_for, envelope, places_of
from skysieve.surveys.reference import MOST_WEIGHT, Reference

LEAST_MARGIN, MARGIN_BY_AUC = 0.2, 1.5  # in the log-odds
SHOWN = 0.05  # a goal is reached if the chance of missing it twice over is below this


@dataclass
class Cut:
    """For one class."""

    cuts: Array
    rates: Rates
    selected: Array  # the survey's rows at each cut
    at: int
    reached: bool

    @property
    def threshold(self) -> float:
        return float(self.cuts[self.at])

    def purity(self, scores: Array) -> Array:
        """Of the sample that ends at each of these scores."""
        known = self.selected > 0
        return 1 - np.interp(-scores, -self.cuts[known], self.rates.contamination.value[known])

    def described(self) -> dict[str, Any]:
        found: dict[str, Any] = {"reached": self.reached, "threshold": self.threshold}
        for name in ("completeness", "contamination"):
            rate: Rate = getattr(self.rates, name)
            found[f"expected_{name}"] = float(rate.value[self.at])
            found |= {f"{name}_lo": float(rate.low(TAIL)[self.at]), f"{name}_hi": float(rate.high(TAIL)[self.at])}
        return found


class Estimate(Comparison):
    def __init__(
        self, champion: Champion, reference: Reference, sample: Part, scale: float, fraction: float | None
    ) -> None:
        """Each row of the sample stands for `scale` of the survey's. `fraction` is the user's share of positives."""
        super().__init__(champion, reference, sample)
        self.scale, self.fraction = scale, fraction

    @cached_property
    def factors(self) -> Array:
        """By which each class's probabilities are multiplied."""
        if self.fraction is not None:
            return np.array([1, self.champion.rule.odds_factor(self.fraction)])
        if self.is_shifted or not self.shares_differ:
            return np.ones(len(self.shares))
        return np.maximum(self.shares, 0.5 / len(self.X)) / self.reference.shares

    @cached_property
    def _blurred(self) -> tuple[Reference, Array, Array] | None:
        """With the shares that fit the survey then."""
        if not (found := blurred(self.champion, self.reference, self.alike, self.X)):
            return None
        return found, *fit_shares(found.probabilities, found.y, found.bootstrap, self.probabilities)

    def _counts(self, reference: Reference, shares: Array, label: int, cuts: Array) -> Counts:
        """The others are mixed as in the survey, and the members weigh what the scores take them to."""
        member, score = reference.y == label, reweigh(reference.probabilities, self.factors)[:, label]
        mix = np.maximum(shares, 0.5 / len(self.X)) / reference.shares
        mix, odds = (
            each[reference.y] / np.average(each[reference.y][~member], weights=reference.weight[~member])
            for each in (mix, self.factors)
        )
        return Counts(member, score, cuts, reference.bootstrap, np.where(member, odds, mix))

    def _under_shift(self, by_shares: Rates, label: int, cuts: Array, survey: Array) -> Rates:
        reference, places = self.reference, places_of(survey, cuts)
        density = self.contest.odds * (reference.probabilities @ (self.shares / reference.shares))
        score = reweigh(reference.probabilities, self.factors)[:, label]
        weighted = Counts(reference.y == label, score, cuts, reference.bootstrap, np.minimum(density, MOST_WEIGHT))
        every = [by_shares, weighted.rates(), by_own_probabilities(survey, cuts)]
        if self._blurred:
            noisy, shares, drawn = self._blurred
            every.append(
                self._counts(noisy, shares, label, cuts).rates(Rate(shares[label], drawn[label], drawn[label]))
            )
        unknown, rows = (np.bincount(places, each, len(cuts)).cumsum() for each in (self.unknown, None))
        margin = LEAST_MARGIN + MARGIN_BY_AUC * (self.auc - 0.5)
        return envelope(every, margin, unknown / np.maximum(rows, 1))

    def _rates(self, label: int, cuts: Array, survey: Array) -> Rates:
        """`survey` has the scores, as the `factors` leave them."""
        counts = self._counts(self.reference, self.shares, label, cuts)
        found = counts.rates(Rate(self.shares[label], self.drawn[label], self.drawn[label]))
        if self.is_shifted:
            found = self._under_shift(found, label, cuts, survey)
        if self.fraction is None:
            return found
        given = counts.rates(Rate(np.array(self.fraction), *[np.full(REPLICATES, self.fraction)] * 2))
        if self.is_shifted or self.contradicts(found.share):
            given.contamination.lows = np.minimum(*(np.sort(each.contamination.lows) for each in (given, found)))
            given.contamination.highs = np.maximum(*(np.sort(each.contamination.highs) for each in (given, found)))
        completeness = Rate(given.completeness.value, found.completeness.lows, found.completeness.highs)
        return Rates(given.contamination, completeness, found.share, given.careful)

    def contradicts(self, share: Rate) -> bool:
        return self.fraction is not None and not share.low(0.005) * 0.9 <= self.fraction <= share.high(0.005) * 1.1

    def _choose(self, rates: Rates, selected: Array, goal: dict[str, float], fixed: int | None) -> tuple[int, bool]:
        dirt, found = rates.contamination, rates.completeness
        if "confidence" in goal:
            contamination, completeness = dirt.high(1 - goal["confidence"]), found.low(1 - goal["confidence"])
        else:
            contamination, completeness = rates.careful, found.value
        shown = dirt.high(SHOWN) <= 2 * goal.get("max_contamination", 1)
        shown &= 1 - found.low(SHOWN) <= 2 * (1 - goal.get("min_completeness", 0))
        if fixed is not None:
            return fixed, bool(shown[fixed])
        allowed = (selected >= min(FEWEST_SELECTED, selected[-1])) & (found.value > 0)
        if (allowed & shown).any() and (best := best_cut(contamination, completeness, allowed & shown, goal))[1]:
            return best
        # The best guess, or else the cleanest cut.
        guess = dirt.value if self.is_shifted else rates.careful
        return best_cut(guess, found.value, allowed if allowed.any() else ~allowed, goal)[0], False

    def cut(self, label: int) -> Cut:
        """Where the survey is like the labelled table, or its share is given, the cut is the saved model's."""
        own, survey = (
            reweigh(each, self.factors)[:, label] for each in (self.reference.probabilities, self.probabilities)
        )
        saved = self.champion.rule.points(self.fraction).get(label)
        goal = saved["goal"] if saved else {}
        cuts = cuts_for(own[self.reference.y == label], survey, saved["threshold"] if saved else 0.5)
        rates = self._rates(label, cuts, survey)
        selected = np.bincount(places_of(survey, cuts), minlength=len(cuts)).cumsum() * self.scale
        rates.contamination = rates.contamination.among(selected)
        rates.completeness = rates.completeness.among(np.full(len(cuts), rates.share.value * selected[-1]))
        stays = saved and "confidence" not in goal and (self.fraction is not None or not self.differs)
        fixed = int(places_of(np.array([saved["threshold"]]), cuts)[0]) if saved and stays else None
        at, reached = self._choose(rates, selected, goal, fixed)
        return Cut(cuts, rates, selected, at, reached and (not stays or bool(saved and saved["reached"])))
