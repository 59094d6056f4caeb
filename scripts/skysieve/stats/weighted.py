"""Summaries of weighted values. With whole weights, each is what numpy gives for the rows repeated."""

from typing import Any

import numpy as np

from skysieve.core.arrays import Array


def quantile(values: Array, weight: Array, shares: Array | float) -> Any:
    if (weight == 1).all():
        return np.quantile(values, shares)  # which needs no full sort
    order = np.argsort(values)
    values, ends = values[order], weight[order].cumsum()
    place = np.multiply(shares, max(ends[-1] - 1, 0))
    below, above = (values[np.searchsorted(ends[:-1], np.floor(place) + step, "right")] for step in (0, 1))
    return below + (above - below) * (place % 1)


def deviation(values: Array, weight: Array) -> float:
    return float(np.sqrt(np.average((values - np.average(values, weights=weight)) ** 2, weights=weight)))
