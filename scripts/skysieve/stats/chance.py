"""Whether scores tell anything about the truth."""

from statistics import NormalDist

import numpy as np

from skysieve.arrays import Array
from skysieve.stats.metrics import against_rest


def _centred_ranks(values: Array) -> Array:
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[level] - len(values) / 2


def _significance(truth: Array, score: Array, groups: Array | None) -> float:
    """The rank correlation, in standard deviations of what shuffling would give."""
    a, b = _centred_ranks(truth), _centred_ranks(score)
    products, variance = a * b, (a @ a) * (b @ b) / max(len(a) - 1, 1)
    if groups is not None and products.var():  # the rows of a group say less than as many independent ones
        variance *= max(1, (np.bincount(groups, products - products.mean()) ** 2).sum() / (len(a) * products.var()))
    return float(products.sum() / np.sqrt(variance)) if variance else 0.0


def chance_of(y: Array, scores: Array, classifying: bool, groups: Array | None) -> float:
    """How often scores that know nothing would do as well: the p-value, of the best class if there are several."""
    pairs = against_rest(y, scores) if classifying else [(y, scores)]
    return len(pairs) * NormalDist().cdf(-max(_significance(*pair, groups) for pair in pairs))
