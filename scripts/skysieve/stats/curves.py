"""Curves for the figures, small enough to keep for every candidate."""

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.stats.metrics import against_rest
from skysieve.stats.threshold import Cuts

POINTS = 120


def roc_curves(y: Array, scores: Array) -> list[dict[str, Array]]:
    """For the positive class, or each class against the rest: members and others selected at each cut."""
    curves = []
    for member, score in against_rest(y, scores):
        cuts = Cuts.of(member, score)
        n = len(cuts.members)
        # Half of the points are spaced by the logarithm of the false positives, which is how they are drawn.
        early = np.searchsorted(cuts.others, np.geomspace(1, max(cuts.others[-1], 1), POINTS // 2))
        shown = np.union1d(evenly(n, POINTS), np.minimum(early, n - 1))
        curves.append({"members": cuts.members[shown].astype(int), "others": cuts.others[shown].astype(int)})
    return curves
