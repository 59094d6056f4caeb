"""95% intervals: exact ones for rates, and a seeded bootstrap that is the same for every candidate."""

import numpy as np
import scipy

from skysieve.core.arrays import Array

REPLICATES = 400
DRAWS = 4000
UNITS = 1000
TAIL = 0.025


def rate_interval(hits: Array | float, trials: Array | float, tail: float = TAIL) -> tuple[Array, Array]:
    """Clopper and Pearson's, which never covers less than it says. With no trials it is 0 to 1."""
    misses = trials - hits
    low = scipy.special.betaincinv(np.maximum(hits, 1e-9), misses + 1, tail)
    high = scipy.special.betaincinv(hits + 1, np.maximum(misses, 1e-9), 1 - tail)
    return np.where(hits > 0, low, 0.0), np.where(misses > 0, high, 1.0)


def mean_rate_interval(rates: Array, trials: Array) -> tuple[float, float]:
    """For the mean of several classes' rates: their half-widths in quadrature, or those of one pooled rate."""
    mean, (low, high) = float(np.mean(rates)), rate_interval(rates * trials, trials)
    below, above = (float(np.linalg.norm(bound - rates)) / len(rates) for bound in (low, high))
    pooled = len(rates) ** 2 / np.sum(1 / np.maximum(trials, 1))
    least, most = rate_interval(mean * pooled, pooled)
    return max(0.0, min(mean - below, float(least))), min(1.0, max(mean + above, float(most)))


def ranking_interval(value: float, replicates: Array, members: Array, harm: Array | float) -> tuple[float, float]:
    """
    For a score between 0 and 1. The bootstrap knows only the objects that were seen, and a few dozen miss the rare
    kinds. So each end allows for one more object in each class: one that is ranked perfectly, or one that costs
    `harm` times its share of the score. For a plain rate, this gives Clopper and Pearson's interval.
    """
    size = max(value * (1 - value) / max(replicates.var(), 1e-24) - 1, 0.5)
    rng = np.random.default_rng(0)
    seen = rng.beta(max(value * size, 1e-9), max((1 - value) * size, 1e-9), DRAWS)
    unseen = rng.beta(1, members, (DRAWS, len(members)))
    low, high = seen * (1 - np.minimum(harm * unseen, 1).mean(axis=1)), seen + (1 - seen) * unseen.mean(axis=1)
    return float(np.quantile(low, TAIL)), float(np.quantile(high, 1 - TAIL))


def mean_size_interval(sizes: Array, bootstrap: Bootstrap) -> tuple[float, float]:
    """For the mean of values as skewed as squared errors are: the studentised bootstrap, in the logarithm."""
    if not np.ptp(sizes):
        return float(sizes[0]), float(sizes[0])
    weight, one_bin = bootstrap.weight, np.zeros(len(sizes), int)
    mean = np.average(sizes, weights=weight)
    spread = np.sqrt(np.average((sizes / mean - 1) ** 2, weights=weight))
    count, first, second = (bootstrap.tally(one_bin, 1, (sizes / mean) ** power)[0] for power in range(3))
    drawn = np.maximum(first / count, 1e-12)
    scatter = np.sqrt(np.maximum(second / count / drawn**2 - 1, 1e-12))
    # The limit is for a handful of rows, whose replicates may hardly scatter.
    low, high = percentile_interval(np.clip(np.log(drawn) / scatter * spread, -10, 10))
    # The largest values are the likeliest to be missing from a sample, so the top allows for one more.
    return float(mean * np.exp(-high)), float(mean * np.exp(-low) + (sizes.max() - mean) / weight.sum())


def percentile_interval(replicates: Array, rows: float = np.inf) -> tuple[float, float]:
    """The replicates of a few dozen `rows` scatter too little, so the percentiles are taken further out."""
    tail = scipy.special.ndtr(scipy.special.ndtri(TAIL) * (1 + 5 / rows))
    low, high = np.quantile(replicates, [tail, 1 - tail])
    return float(low), float(high)


def difference_interval(value: float, replicates: Array, rows: float) -> tuple[float, float]:
    """For the difference of two scores on the same resamples. `rows` are those of the rarest class."""
    low, high = percentile_interval(replicates, rows)
    return min(low, value), max(high, value)


class Bootstrap:
    """
    Rows, or whole groups, are dealt at random into at most 1,000 units, and the units are resampled.
    A metric is then a function of tallies, and 400 replicates cost one sparse matrix product.
    """

    def __init__(self, weight: Array, groups: Array | None = None, seed: int = 0) -> None:
        self.weight, n, rng = weight, len(weight), np.random.default_rng(seed)
        member = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.objects = int(member.max()) + 1
        units = min(self.objects, UNITS)
        self.unit = (rng.permutation(member.max() + 1) % units)[member]
        self.draws = rng.multinomial(units, np.full(units, 1 / units), REPLICATES).T.astype(float, order="C")

    def tally(self, bins: Array, size: int, values: Array | None = None) -> Array:
        """The weight of the rows (or the weighted sum of their values) in each bin: bins x replicates."""
        values = self.weight if values is None else values * self.weight
        return scipy.sparse.csr_array((values, (bins, self.unit)), shape=(size, len(self.draws))) @ self.draws


class Sample:
    """The rows as they are, behind the same interface: one replicate."""

    def __init__(self, weight: Array) -> None:
        self.weight = weight

    def tally(self, bins: Array, size: int, values: Array | None = None) -> Array:
        return np.bincount(bins, self.weight if values is None else values * self.weight, size)[:, None]
