"""The path of a curve between its cuts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysieve.arrays import Array

STEPS = 50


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
