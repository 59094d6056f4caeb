"""The `scale` option of every model. Fitted on the rows that the model is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.models import tails
from skysieve.models.filling import Filling, fit_filling

SAMPLE_ROWS = 100_000


def handy_units(X: Array) -> Array:
    """
    A power of ten for each column, which is 1 unless its values are as large as a luminosity or as small as a flux
    in cgs units. Trees hold values in single precision, and take any two within 1e-7 for equal.
    """
    sizes = np.abs(X[evenly(len(X), 2000)])
    typical = np.array([np.median(each[each > 0]) if (each > 0).any() else 1.0 for each in sizes.T])
    largest = np.fmax(np.fmax.reduce(X, initial=0), -np.fmin.reduce(X, initial=0))
    unit = np.where((typical < 1e-4) | (typical > 1e9), typical, 1.0)
    return 10.0 ** np.floor(np.log10(np.maximum(unit, largest / 1e30)))


@declared("scaling")
@dataclass
class Scaling:
    """
    standard  zero mean and unit variance
    whiten    standard, then uncorrelated principal components
    straight  each feature centred and scaled alone, with skewed ones and long tails made logarithmic
    robust    straight, then whitened
    augment   the features as they are, followed by their robust components (for trees)

    Each kind sets the arrays that it needs. Gaps are filled, after any logarithms.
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
    filling: Filling | None = None

    def _learn_tails(self, X: Array) -> Array:
        sample = X[evenly(len(X), SAMPLE_ROWS)]
        sample[:, np.isnan(sample).all(axis=0)] = 0
        self.logged, self.origin, self.softening = tails.logarithms(sample)
        self.centre, self.spread = tails.centre_and_spread(self._logarithms(sample))
        return self._straightened(X)

    def _straightened(self, X: Array) -> Array:
        return tails.shorten((self._logarithms(X) - self.centre) / self.spread)

    def _raw(self, Z: Array) -> Array:
        """Undoes `_straightened`."""
        X = tails.lengthen(Z) * self.spread + self.centre
        X[:, self.logged] = np.sinh(X[:, self.logged]) * self.softening + self.origin
        return X

    def _filled(self, X: Array) -> Array:
        return self.filling(X) if self.filling else X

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

    def __call__(self, X: Array, left_open: Sequence[int] = ()) -> Array:
        """The gaps of the columns in `left_open` need not be filled."""
        if self.unit is not None:
            X = X / self.unit
        if self.kind == "none":
            return self._filled(X) if not left_open or np.isnan(np.delete(X, left_open, axis=1)).any() else X
        if self.kind in ("standard", "whiten"):
            return self._rotate(self._filled(X))
        Z = self._filled(self._straightened(X))
        if self.kind == "straight":
            return Z
        components = tails.shorten(self._rotate(Z))
        if self.kind == "robust":
            return components
        if (gaps := np.isnan(X)).any():
            X = np.where(gaps, self._raw(Z), X)
        return np.hstack([X, components])


def fit_scaling(kind: str, X: Array) -> Scaling:
    result = Scaling(kind)
    if ((unit := handy_units(X)) != 1).any():
        result.unit, X = unit, X / unit
    if kind in ("straight", "robust", "augment"):
        X = result._learn_tails(X)
    result.filling = fit_filling(X)
    if kind not in ("none", "straight"):
        result._learn_rotation(result.filling(X))
    return result
