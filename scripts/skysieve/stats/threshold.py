"""The operating point: where to cut the probabilities, for the training set's mix or a survey's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.stats.resampling import TAIL, rate_interval

FEWEST_SELECTED = 10  # a purity measured on fewer objects says nothing
TRUST = 3  # the calibrated probabilities weigh as much as a count of so many contaminants


def drawn_to_foreseen(counted: Array, foreseen: Array) -> Array:
    return foreseen * (TRUST + counted) / (TRUST + foreseen)


def best_cut(contamination: Array, completeness: Array, allowed: Array, goal: dict[str, float]) -> tuple[int, bool]:
    """The allowed cut that best meets the goal (the best F1 if there is none), or else the cleanest; and which."""
    if "max_contamination" in goal:
        meets, merit = contamination <= goal["max_contamination"] + 1e-12, completeness
    elif "min_completeness" in goal:
        meets, merit = completeness >= goal["min_completeness"] - 1e-12, -contamination
    else:
        meets, merit = allowed, completeness * (1 - contamination) / (completeness + 1 - contamination + 1e-300)
    if not (reached := bool((meets & allowed).any())):
        is_nearest = completeness >= completeness[allowed].max()
        meets = is_nearest if "min_completeness" in goal else contamination <= contamination[allowed].min()
    return int(np.where(meets & allowed, merit, -np.inf).argmax()), reached


@declared("cuts")
@dataclass
class Cuts:
    """Every useful cut from the highest down, with the members and the others at or above it."""

    threshold: Array
    members: Array
    others: Array
    foreseen: Array  # how many others the probabilities foresee there

    @classmethod
    def of(cls, member: Array, score: Array, weight: Array) -> Cuts:
        levels, level = np.unique(-score, return_inverse=True)
        members, others = np.bincount(level, member * weight).cumsum(), np.bincount(level, ~member * weight).cumsum()
        # Halfway to the next score down, so that rounding cannot move a row across.
        threshold = np.append(-(levels[:-1] + levels[1:]) / 2, 0)
        # Keep the corners of the curve: each cut that adds members, and the one before it.
        gain = np.diff(members, prepend=0) > 0
        keep = gain | np.append(gain[1:], True)
        foreseen = np.bincount(level, (1 - score) * weight).cumsum()
        return cls(threshold[keep], members[keep], others[keep], foreseen[keep])

    @property
    def fraction(self) -> float:
        return float(self.members[-1] / (self.members[-1] + self.others[-1]))

    def odds_factor(self, fraction: float | None) -> float:
        """By how much the odds of being a member change in a survey with this share of members."""
        return 1.0 if fraction is None else fraction / (1 - fraction) * (1 - self.fraction) / self.fraction

    def judged_others(self) -> tuple[Array, Array]:
        """
        The others to expect above each cut, and the more careful figure that a cut is chosen by.
        A count of none is no rate of none. So a small count is drawn towards what the probabilities foresee, and a
        cut is chosen as if there were one more, as the very next object below it may be.
        """
        expected = drawn_to_foreseen(self.others, self.foreseen)
        return expected, np.minimum(np.maximum(expected, self.others + 1), self.others[-1])

    def _contamination_range(self, factor: float, tail: float) -> tuple[Array, Array]:
        """From the counts alone."""
        bounds = rate_interval(self.others, self.others + self.members, tail)
        low, high = (1 - factor / (factor + share / (1 - share + 1e-300)) for share in bounds)
        return low, high

    def choose(self, goal: dict[str, float], fraction: float | None = None) -> dict[str, Any]:
        """The cut that meets the goal, or else the nearest that can be shown."""
        factor, completeness = self.odds_factor(fraction), self.members / self.members[-1]
        expected, careful = (each / (each + factor * self.members + 1e-300) for each in self.judged_others())
        allowed, sure_to_find = (
            (self.members + self.others >= min(FEWEST_SELECTED, self.members[-1])) & (self.members > 0),
            completeness,
        )
        if confidence := goal.get("confidence"):
            careful = np.maximum(careful, self._contamination_range(factor, 1 - confidence)[1])
            sure_to_find = rate_interval(self.members, self.members[-1], 1 - confidence)[0]
        best, reached = best_cut(careful, sure_to_find, allowed, goal)
        one = replace(self, members=self.members[best], others=self.others[best])
        low, high = map(float, one._contamination_range(factor, TAIL))
        return {
            "goal": goal,
            "reached": reached,
            "threshold": float(shift_prior(self.threshold[best], factor)),
            "expected_completeness": float(completeness[best]),
            "expected_contamination": float(expected[best]),
            "contamination_lo": min(low, float(expected[best])),
            "contamination_hi": max(high, float(expected[best])),
            "negatives": int(self.others[-1]),
            "negatives_selected": int(self.others[best]),
        }


def shift_prior(probability: Array, factor: float) -> Array:
    return probability if factor == 1 else probability * factor / (probability * factor + 1 - probability)
