"""Whether scores tell anything about the truth."""

from statistics import NormalDist

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.evidence import Evidence
from skysieve.stats.weighted import deviation

CHANCE = 0.002  # the p-value below which a result is taken to be real


def _centred_ranks(values: Array, weight: Array) -> Array:
    level = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(level, weight)
    return (counts.cumsum() - counts / 2)[level] - counts.sum() / 2


def _significance(truth: Array, score: Array, evidence: Evidence) -> float:
    """The rank correlation, in standard deviations of what shuffling would give."""
    weight, rows = evidence.weight, evidence.weight.sum()
    a, b = _centred_ranks(truth, weight), _centred_ranks(score, weight)
    products, variance = a * b, (weight @ a**2) * (weight @ b**2) / max(rows - 1, 1)
    if evidence.group is not None and (spread := deviation(products, weight)):
        # The rows of a group say less than as many independent ones.
        by_group = np.bincount(evidence.group, weight * (products - weight @ products / rows))
        variance *= max(1, by_group @ by_group / (rows * spread**2))
    return float(weight @ products / np.sqrt(variance)) if variance else 0.0


def chance_of(pairs: list[tuple[Array, Array]], evidence: Evidence) -> float:
    """How often scores that know nothing would do as well: the p-value of the best pair of truth and score."""
    return len(pairs) * NormalDist().cdf(-max(_significance(*pair, evidence) for pair in pairs))
