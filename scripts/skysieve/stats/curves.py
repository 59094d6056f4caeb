"""Curves for the figures, small enough to keep for every candidate."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.stats.threshold import Cuts

POINTS = 120
STEPS = 50


def roc_curve(member: Array, score: Array, weight: Array) -> dict[str, Any]:
    """The members and the others that are selected at each cut."""
    cuts = Cuts.of(member, score, weight)
    n = len(cuts.members)
    # Half of the points are spaced by the logarithm of the false positives, which is how they are drawn.
    early = np.searchsorted(cuts.others, np.geomspace(1, max(cuts.others[-1], 1), POINTS // 2))
    shown = np.union1d(evenly(n, POINTS), np.minimum(early, n - 1))
    return {"members": cuts.members[shown].round(3).tolist(), "others": cuts.others[shown].round(3).tolist()}


def traced(curve: Mapping[str, Any]) -> tuple[Array, Array]:
    """
    Members and others selected, from none to all. Between two cuts the scores tie, and a random choice among them
    adds members and others in proportion. That is no straight line on a logarithmic axis, nor in contamination.
    """
    members, others = np.append(0, curve["members"]), np.append(0, curve["others"])
    selected, most = members + others, members[-1] + others[-1]
    # Just past a cut the contamination changes fastest.
    wide = np.flatnonzero(np.diff(selected) > np.maximum(selected[:-1] / 5, 2))
    past_cuts = [selected[at] + np.geomspace(0.5, selected[at + 1] - selected[at], STEPS) for at in wide]
    at = np.unique(np.concatenate([selected, np.linspace(0, most, STEPS), *past_cuts]))
    return np.interp(at, selected, members), np.interp(at, selected, others)
