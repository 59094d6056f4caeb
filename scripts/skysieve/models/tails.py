"""Which features the `robust` scale makes logarithmic, as arcsinh((x - origin) / softening)."""

from statistics import NormalDist

import numpy as np

from skysieve.core.arrays import Array

SKEW = 3.0  # how much longer the upper tail must be than the lower for a feature to be taken as a flux
CORE = 3.0  # in robust standard deviations; linear inside, so differences of magnitudes stay colours
MISFIT = 0.1  # below this, a feature is near enough to a Gaussian
TWIN = 0.9  # features this well correlated are like magnitudes: bending one would spoil their differences
LEVELS = np.linspace(0.025, 0.975, 39)
GAUSSIAN = np.array([NormalDist().inv_cdf(level) for level in LEVELS])


def shorten(Z: Array) -> Array:
    core = np.clip(Z, -CORE, CORE)
    inside, whole = core.ravel("K"), Z.ravel("K")
    far = np.flatnonzero(inside != whole)
    inside[far] += np.arcsinh(whole[far] - inside[far])
    return core


def lengthen(Z: Array) -> Array:
    core = np.clip(Z, -CORE, CORE)
    return core + np.sinh(Z - core)


def centre_and_spread(X: Array) -> tuple[Array, Array]:
    low, centre, high = np.nanpercentile(X, [10, 50, 90], axis=0)
    spread = np.where(high > low, (high - low) / 2.563, np.nanstd(X, axis=0))
    return centre, np.where(spread > 0, spread, 1.0)


def _misfit(quantiles: Array) -> Array:
    """The share of the quantiles' variance that a Gaussian's do not explain."""
    offsets = quantiles - quantiles.mean(axis=-1, keepdims=True)
    return 1 - (offsets @ GAUSSIAN) ** 2 / (offsets**2).sum(axis=-1) / (GAUSSIAN @ GAUSSIAN)


def _straighten(quantiles: Array) -> tuple[float, float] | None:
    """The origin and softening that give the most Gaussian result, if it is much better than none."""
    width = np.ptp(quantiles)
    if not width or (before := _misfit(quantiles / width)) < MISFIT:
        return None
    origins, softenings = (each.ravel() for each in np.meshgrid(quantiles[::2], width * np.geomspace(1e-4, 0.5, 10)))
    after = _misfit(np.arcsinh((quantiles - origins[:, None]) / softenings[:, None]))
    best = after.argmin()
    return (origins[best], softenings[best]) if after[best] < before / 2 else None


def _twinned(X: Array) -> Array:
    centre, spread = centre_and_spread(X)
    Z = shorten((X - centre) / spread)
    known, Z = 1.0 * ~np.isnan(Z), np.nan_to_num(Z - np.nanmean(Z, axis=0))
    squares = (Z**2).T @ known  # of each feature, over the rows that also have the other
    return (np.abs(Z.T @ Z) > TWIN * np.sqrt(squares * squares.T)).sum(axis=0) > 1


def logarithms(X: Array) -> tuple[Array, Array, Array]:
    """A mask of the features, and the origin and softening of each that it selects."""
    low, middle, high = np.nanpercentile(X, [10, 50, 90], axis=0)
    # A flux or a count spans decades. Its origin stays at 0, so that ratios become differences.
    logged = (low >= 0) & (middle > low) & (high - middle > SKEW * (middle - low))
    origin, softening = np.zeros(len(logged)), np.maximum(low, middle / 100)
    quantiles = np.nanquantile(X, LEVELS, axis=0)
    for feature in np.flatnonzero(~logged & ~_twinned(X)):
        if found := _straighten(quantiles[:, feature]):
            logged[feature], (origin[feature], softening[feature]) = True, found
    return logged, origin[logged], softening[logged]
