"""Fill a row's gaps with what its other features foretell: the conditional mean of one Gaussian."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.core.patterns import patterns_of

SAMPLE_ROWS = 3000
STEPS = 5  # of expectation-maximisation
MOST_CELLS = 2**20  # of the small matrices that are held at once


def _batches(gaps: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Rows with equally many gaps; the columns of each pattern of gaps among them; and each row's pattern."""
    patterns, which = patterns_of(gaps)
    sizes = patterns.sum(axis=1)
    counts = sizes[which]
    for count in np.unique(sizes[sizes > 0]):
        alike, most = np.flatnonzero(counts == count), max(1, MOST_CELLS // count**2)
        for rows in (alike[start : start + most] for start in range(0, len(alike), most)):
            is_used = np.bincount(which[rows], minlength=len(patterns)) > 0
            yield rows, patterns[is_used].nonzero()[1].reshape(-1, count), (is_used.cumsum() - 1)[which[rows]]


def _expect(Z: Array, precision: Array, batch: tuple[Array, Array, Array]) -> Array:
    """Fill these rows of Z, whose gaps hold 0. Returns the covariance that is left in each pattern's gaps."""
    rows, columns, which = batch
    doubt = np.linalg.inv(precision[columns[:, :, None], columns[:, None, :]])
    pull = (Z[rows] @ precision)[np.arange(len(rows))[:, None], own := columns[which]]
    Z[rows[:, None], own] = -np.einsum("rij,rj->ri", doubt[which], pull)
    return doubt


@declared("filling")
@dataclass
class Filling:
    mean: Array
    sigma: Array
    precision: Array  # of the standardised features
    low: Array  # a filled value stays within the measured ones
    high: Array

    def __call__(self, X: Array) -> Array:
        if not (gaps := np.isnan(X)).any():
            return X
        rows = np.flatnonzero(gaps.any(axis=1))
        part, gaps = X[rows], gaps[rows]
        Z = np.where(gaps, 0, (part - self.mean) / self.sigma)
        for batch in _batches(gaps):
            _expect(Z, self.precision, batch)
        X = X.copy("K")
        X[rows] = np.where(gaps, np.clip(self.mean + self.sigma * Z, self.low, self.high), part)
        return X


def fit_filling(X: Array) -> Filling:
    X = X[evenly(len(X), SAMPLE_ROWS)]
    X = np.where(np.isnan(X).all(axis=0), 0, X)
    gaps, (rows, size) = np.isnan(X), X.shape
    low, high, mean = np.nanmin(X, axis=0), np.nanmax(X, axis=0), np.nanmean(X, axis=0)
    sigma = np.where(high > low, np.nanstd(X, axis=0), 1.0)
    batches, measured = list(_batches(gaps)), (X - mean) / sigma
    centre, precision = np.zeros(size), np.eye(size)
    for _ in range(STEPS if batches else 1):
        # Few rows, or features that are sums of others, would leave the covariance singular without this start.
        Z, scatter = np.where(gaps, 0, measured - centre), np.eye(size) * (1 + 1e-4 * rows)
        for batch in batches:
            _, columns, which = batch
            doubt = _expect(Z, precision, batch) * np.bincount(which)[:, None, None]
            cells = columns[:, :, None] * size + columns[:, None, :]
            scatter += np.bincount(cells.ravel(), doubt.ravel(), size**2).reshape(size, size)
        centre += (shift := Z.mean(axis=0))
        precision = np.linalg.inv((scatter + (Z - shift).T @ (Z - shift)) / rows)
    return Filling(mean + sigma * centre, sigma, precision, low, high)
