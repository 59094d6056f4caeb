"""
One class's contamination and completeness in a survey, at each cut, in several ways. Each is right under an
assumption of its own, and none is safe alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array, sigmoid
from skysieve.stats.resampling import REPLICATES, Bootstrap
from skysieve.stats.threshold import drawn_to_foreseen

CUTS = 150


@dataclass
class Rate:
    """A value at each cut, and replicates (cuts x replicates) for its lower and for its upper bound."""

    value: Array
    lows: Array
    highs: Array

    def low(self, tail: float) -> Array:
        return np.minimum(np.quantile(self.lows, tail, axis=-1), self.value)

    def high(self, tail: float) -> Array:
        return np.maximum(np.quantile(self.highs, 1 - tail, axis=-1), self.value)

    def among(self, objects: Array | float) -> Rate:
        """As it turns out among so many objects."""
        rng, count = np.random.default_rng(0), np.maximum(np.round(objects), 1).astype(int)[..., None]
        lows, highs = (rng.binomial(count, each.clip(0, 1)) / count for each in (self.lows, self.highs))
        return Rate(self.value, lows, highs)


@dataclass
class Rates:
    contamination: Rate
    completeness: Rate
    share: Rate
    careful: Array  # the contamination if one more contaminant had been seen


def cuts_for(member_scores: Array, survey_scores: Array, also: float) -> Array:
    """From the highest down."""
    top = np.quantile(survey_scores, 1 - np.geomspace(1e-5, 1, CUTS // 3), method="lower")
    own = np.quantile(member_scores, np.linspace(0, 1, CUTS))
    return np.unique(np.concatenate([own, top, [also, 0]]))[::-1]


def places_of(scores: Array, cuts: Array) -> Array:
    """The first cut that each score passes."""
    return np.searchsorted(-cuts, -scores).clip(max=len(cuts) - 1)


def _share_of(part: Array, rest: Array) -> Array:
    return part / (part + rest + 1e-300)


class Counts:
    """The labelled members and others at or above each cut, under further weights."""

    def __init__(self, member: Array, score: Array, cuts: Array, bootstrap: Bootstrap, weight: Array) -> None:
        places, rng, whole = places_of(score, cuts), np.random.default_rng(0), weight * bootstrap.weight
        self.members, self.others, foreseen = (
            np.bincount(places, each * whole, len(cuts)).cumsum() for each in (member, ~member, 1 - score)
        )
        self.drawn_members, self.drawn_others = (
            bootstrap.tally(places, len(cuts), each * weight).cumsum(axis=0) for each in (member, ~member)
        )
        # What one more row would weigh. A count of none is no rate of none.
        self.member, self.other = (
            (whole[rows] ** 2).sum() / (whole[rows].sum() + 1e-300) for rows in (member, ~member)
        )
        self.one_more = rng.exponential(size=REPLICATES)
        unit = self.other + 1e-300
        self.expected = unit * drawn_to_foreseen(self.others / unit, foreseen / unit)

    def rates(self, share: Rate | None = None) -> Rates:
        """With the `share` of members if it is given, and otherwise the weighted rows' own."""
        members, others = self.drawn_members, self.drawn_others
        more_members, more_others = self.member * self.one_more, self.other * self.one_more
        if share is None:
            factors, low, high = np.ones(1), 1.0, 1.0
            drawn = _share_of(members[-1], others[-1])
            share = Rate(_share_of(self.members[-1], self.others[-1]), drawn, drawn)
        else:
            # The mean over the share's replicates: its best value alone would hide that it may be 0.
            factors = share.lows / (1 - share.lows + 1e-12) * self.others[-1] / self.members[-1]
            low, high = (
                each / (1 - each + 1e-12) * others[-1] / (members[-1] + 1e-9) for each in (share.lows, share.highs)
            )
        contamination = Rate(
            _share_of(self.expected[:, None], factors * self.members[:, None]).mean(axis=1),
            _share_of(others, high * (members + more_members)),
            _share_of(others + more_others, low * members),
        )
        total = members[-1] + more_members + 1e-300
        completeness = Rate(
            self.members / (self.members[-1] + 1e-300), members / total, (members + more_members) / total
        )
        most = np.maximum(self.expected, self.others + self.other)
        careful = _share_of(most[:, None], factors * self.members[:, None]).mean(axis=1)
        return Rates(contamination, completeness, share, careful)


def by_own_probabilities(score: Array, cuts: Array) -> Rates:
    """What the survey's own probabilities foresee."""
    places = places_of(score, cuts)
    members, others = (np.bincount(places, each, len(cuts)).cumsum() for each in (score, 1 - score))
    values = _share_of(others, members), members / (members[-1] + 1e-300), np.array(score.mean())
    contamination, completeness, share = (
        Rate(each, *[np.repeat(each[..., None], REPLICATES, -1)] * 2) for each in values
    )
    return Rates(contamination, completeness, share, contamination.value)


def _moved(rate: Array, log_odds: float) -> Array:
    rate = rate.clip(1e-4, 1 - 1e-4)
    return sigmoid(np.log(rate / (1 - rate)) + log_odds)


def _envelope(rates: Sequence[Rate], margin: float) -> Rate:
    lows = np.min([np.sort(each.lows, axis=-1) for each in rates], axis=0)
    highs = np.max([np.sort(each.highs, axis=-1) for each in rates], axis=0)
    lows, highs = np.where(lows > 1e-4, _moved(lows, -margin), 0), np.where(highs < 1 - 1e-4, _moved(highs, margin), 1)
    return Rate(np.median([each.value for each in rates], axis=0), lows, highs)


def envelope(every: Sequence[Rates], margin: float, unknown: Array) -> Rates:
    """
    The middle estimate, within the widest of the ranges. Those are widened by `margin` in the log-odds, and then by
    half of the share of the selected rows that the labelled table cannot speak for, which is `unknown` at each cut.
    """
    names = ("contamination", "completeness", "share")
    contamination, completeness, share = (_envelope([getattr(each, name) for each in every], margin) for name in names)
    contamination.highs += unknown[:, None] / 2 * (1 - contamination.highs)
    contamination.lows *= 1 - unknown[:, None] / 2
    return Rates(contamination, completeness, share, np.median([each.careful for each in every], axis=0))
