"""The `scale` option of every model. Fitted on the rows that the model is fitted on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.models import tails

SAMPLE_ROWS = 100_000


def handy_units(X: Array) -> Array:
    """
    A power of ten for each column, which is 1 unless its values are as large as a luminosity or as small as a flux
    in cgs units. Trees hold values in single precision, and take any two within 1e-7 for equal.
    """
    sizes = np.abs(X[evenly(len(X), 2000)])
    typical = np.array([np.median(each[each > 0]) if each.any() else 1.0 for each in sizes.T])
    largest = np.maximum(X.max(axis=0), -X.min(axis=0))
    unit = np.where((typical < 1e-4) | (typical > 1e9), typical, 1.0)
    return 10.0 ** np.floor(np.log10(np.maximum(unit, largest / 1e30)))


@declared("scaling")
@dataclass
class Scaling:
    """
    standard  zero mean and unit variance
    whiten    standard, then uncorrelated principal components
    robust    whiten, with skewed features and long tails made logarithmic
    augment   the features as they are, followed by their robust components (for trees)

    Each kind sets the arrays that it needs.
    """

    kind: str
    unit: Array | None = None  # what every kind first divides by
    logged: Any = None
    origin: Any = None
    softening: Any = None
    centre: Any = None
    spread: Any = None
    mean: Any = None
    matrix: Any = None

    def _learn_tails(self, X: Array) -> Array:
        sample = evenly(len(X), SAMPLE_ROWS)
        self.logged, self.origin, self.softening = tails.logarithms(X[sample])
        X = self._logarithms(X)
        self.centre, self.spread = tails.centre_and_spread(X[sample])
        return tails.shorten((X - self.centre) / self.spread)

    def _learn_rotation(self, X: Array) -> None:
        self.mean = X.mean(axis=0)
        sigma = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)
        self.matrix = np.diag(1 / sigma)
        if self.kind != "standard":
            Z = (X - self.mean) / sigma
            variance, axes = np.linalg.eigh(Z.T @ Z / len(Z))
            # A feature that is a sum of others leaves a component of rounding noise: do not blow it up.
            real = variance > 1e-9 * variance[-1]
            real[-1] = True
            self.matrix = (self.matrix @ axes[:, real] / np.sqrt(np.maximum(variance[real], 1e-30)))[:, ::-1]

    def _logarithms(self, X: Array) -> Array:
        if self.logged.any():
            X = X.copy("K")
            X[:, self.logged] = np.arcsinh((X[:, self.logged] - self.origin) / self.softening)
        return X

    def _rotate(self, X: Array) -> Array:
        """Stored by columns if X is. numpy is several times quicker with a few long runs than many short ones."""
        return np.matmul(X - self.mean, self.matrix, np.empty_like(X, float, shape=(len(X), self.matrix.shape[1])))

    def __call__(self, X: Array) -> Array:
        if self.unit is not None:
            X = X / self.unit
        if self.kind == "none":
            return X
        if self.kind in ("standard", "whiten"):
            return self._rotate(X)
        Z = tails.shorten((self._logarithms(X) - self.centre) / self.spread)
        Z = tails.shorten(self._rotate(Z))
        return Z if self.kind == "robust" else np.hstack([X, Z])


def fit_scaling(kind: str, X: Array) -> Scaling:
    result = Scaling(kind)
    if ((unit := handy_units(X)) != 1).any():
        result.unit, X = unit, X / unit
    if kind != "none":
        result._learn_rotation(result._learn_tails(X) if kind in ("robust", "augment") else X)
    return result
