"""The `scale` option of every model. Fitted on the rows that the model is fitted on."""

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.models import tails

SAMPLE_ROWS = 100_000


class Scaler:
    """
    standard  zero mean and unit variance
    whiten    standard, then uncorrelated principal components
    robust    whiten, with skewed features and long tails made logarithmic
    augment   the features as they are, followed by their robust components (for trees)
    """

    origin: Array | float = 0.0  # models saved by 0.1.0 hold none

    def __init__(self, kind: str, X: Array) -> None:
        self.kind = kind
        if kind == "none":
            return
        if kind in ("robust", "augment"):
            sample = evenly(len(X), SAMPLE_ROWS)
            self.logged, self.origin, self.softening = tails.logarithms(X[sample])
            X = self._logarithms(X)
            self.centre, self.spread = tails.centre_and_spread(X[sample])
            X = tails.shorten((X - self.centre) / self.spread)
        self.mean = X.mean(axis=0)
        sigma = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0)
        self.matrix = np.diag(1 / sigma)
        if kind != "standard":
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
        if self.kind == "none":
            return X
        if self.kind in ("standard", "whiten"):
            return self._rotate(X)
        Z = tails.shorten((self._logarithms(X) - self.centre) / self.spread)
        Z = tails.shorten(self._rotate(Z))
        return Z if self.kind == "robust" else np.hstack([X, Z])
