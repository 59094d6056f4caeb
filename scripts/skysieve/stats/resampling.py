"""95% intervals: Wilson's for rates, and a seeded bootstrap that is the same for every candidate."""

import numpy as np
import scipy

from skysieve.arrays import Array, sigmoid

REPLICATES = 400
UNITS = 1000
Z = 1.959964


def wilson(hits: Array | float, trials: Array | float) -> tuple[Array, Array]:
    """With no trials, nothing is known: the interval is 0 to 1."""
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    half = Z * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + Z**2 / 4) / (trials + Z**2)
    return np.where(hits == 0, 0.0, centre - half), np.where(hits == trials, 1.0, centre + half)


def mean_rate_interval(hits: Array, trials: Array) -> tuple[float, float]:
    """Wilson's for one rate. For the mean of several, their half-widths are added in quadrature."""
    rate, (low, high) = hits / np.maximum(trials, 1), wilson(hits, trials)
    below, above = (float(np.linalg.norm(bound - rate)) / np.size(rate) for bound in (low, high))
    return max(0.0, float(np.mean(rate)) - below), min(1.0, float(np.mean(rate)) + above)


def logit_interval(value: float, replicates: Array, rarest: int) -> tuple[float, float]:
    """
    For a score between 0 and 1: the bootstrap's scatter, made symmetric in the log-odds. Near 1 the
    percentiles are too short below. A perfect score has no scatter, and is as sure as `rarest` hits in a row.
    """
    if not 0 < value < 1 - 1e-12:
        return mean_rate_interval(np.array(round(value) * rarest), np.array(rarest))
    centre, half = np.log(value / (1 - value)), Z * replicates.std() / (value * (1 - value))
    return float(sigmoid(centre - half)), float(sigmoid(centre + half))


def percentile_interval(replicates: Array) -> tuple[float, float]:
    low, high = np.percentile(replicates, [2.5, 97.5])
    return float(low), float(high)


class Bootstrap:
    """
    Rows, or whole groups, are dealt at random into at most 1,000 units, and the units are resampled.
    A metric is then a function of tallies, and 400 replicates cost one sparse matrix product.
    """

    def __init__(self, n: int, groups: Array | None = None, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        member = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
        units = min(int(member.max()) + 1, UNITS)
        self.unit = (rng.permutation(member.max() + 1) % units)[member]
        self.draws = rng.multinomial(units, np.full(units, 1 / units), REPLICATES).T.astype(float, order="C")

    def tally(self, bins: Array, size: int, values: Array | None = None) -> Array:
        """The number of rows (or the sum of their values) in each bin: bins x replicates."""
        values = np.ones(len(bins)) if values is None else values
        return scipy.sparse.csr_array((values, (bins, self.unit)), shape=(size, len(self.draws))) @ self.draws


class Sample:
    """The rows as they are, optionally weighted, behind the same interface: one replicate."""

    def __init__(self, weight: Array | None = None) -> None:
        self.weight = weight

    def tally(self, bins: Array, size: int, values: Array | None = None) -> Array:
        if self.weight is not None:
            values = self.weight if values is None else values * self.weight
        return np.bincount(bins, values, size).astype(float)[:, None]
