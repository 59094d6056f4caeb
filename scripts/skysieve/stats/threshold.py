"""The operating point: where to cut the probabilities, for the training set's mix or a survey's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.arrays import Array

FEWEST_SELECTED = 10  # a purity measured on fewer objects says nothing


@dataclass
class Cuts:
    """Every useful cut from the highest down, with the members and the others at or above it."""

    threshold: Array
    members: Array
    others: Array

    @classmethod
    def of(cls, member: Array, score: Array) -> "Cuts":
        levels, level = np.unique(-score, return_inverse=True)
        members, rows = np.bincount(level, member).cumsum(), np.bincount(level).cumsum()
        # Halfway to the next score down, so that rounding cannot move a row across.
        threshold = np.append(-(levels[:-1] + levels[1:]) / 2, 0)
        # Keep the corners of the curve: each cut that adds members, and the one before it.
        gain = np.diff(members, prepend=0) > 0
        keep = gain | np.append(gain[1:], True)
        return cls(threshold[keep], members[keep], (rows - members)[keep])

    @property
    def fraction(self) -> float:
        return float(self.members[-1] / (self.members[-1] + self.others[-1]))

    def odds_factor(self, fraction: float | None) -> float:
        """By how much the odds of being a member change in a survey with this share of members."""
        return 1.0 if fraction is None else fraction / (1 - fraction) * (1 - self.fraction) / self.fraction

    def choose(self, goal: dict[str, float], fraction: float | None = None) -> dict[str, Any]:
        """The cut that meets the goal (the best F1 if there is none), or else the nearest that exists."""
        factor = self.odds_factor(fraction)
        completeness = self.members / self.members[-1]
        contamination = self.others / (self.others + factor * self.members)
        allowed = (self.members + self.others >= min(FEWEST_SELECTED, self.members[-1])) & (self.members > 0)
        if "max_contamination" in goal:
            meets, merit = contamination <= goal["max_contamination"] + 1e-12, completeness
        elif "min_completeness" in goal:
            meets, merit = completeness >= goal["min_completeness"] - 1e-12, -contamination
        else:
            meets, merit = (
                allowed,
                completeness * (1 - contamination) / (completeness + 1 - contamination + 1e-300),
            )
        reached = bool((meets & allowed).any())
        if not reached:
            meets = contamination <= contamination[allowed].min()
        best = np.where(meets & allowed, merit, -np.inf).argmax()
        return {
            "goal": goal,
            "reached": reached,
            "threshold": float(shift_prior(self.threshold[best], factor)),
            "expected_completeness": float(completeness[best]),
            "expected_contamination": float(contamination[best]),
        }


def shift_prior(probability: Array, factor: float) -> Array:
    return probability if factor == 1 else probability * factor / (probability * factor + 1 - probability)
