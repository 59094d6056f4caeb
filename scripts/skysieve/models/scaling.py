"""The `scale` option of every model. Fitted on the rows that the model is fitted on."""

import numpy as np

from skysieve.arrays import Array, evenly

SKEW = 3.0  # how much longer the upper tail must be than the lower for a logarithm to be taken
CORE = 3.0  # in robust standard deviations; linear inside, so differences of magnitudes stay colours


def _shorten_tails(Z: Array) -> Array:
    core = np.clip(Z, -CORE, CORE)
    inside, whole = core.ravel("K"), Z.ravel("K")
    far = np.flatnonzero(inside != whole)
    inside[far] += np.arcsinh(whole[far] - inside[far])
    return core


class Scaler:
    """
    standard  zero mean and unit variance
    whiten    standard, then uncorrelated principal components
    robust    whiten, with skewed features and long tails made logarithmic
    augment   the features as they are, followed by their robust components (for trees)
    """

    def __init__(self, kind: str, X: Array) -> None:
        self.kind = kind
        if kind == "none":
            return
        if kind in ("robust", "augment"):
            low, middle, high = np.percentile(X[evenly(len(X), 100_000)], [10, 50, 90], axis=0)
            # A flux or a count spans decades, and its faint end would be squeezed into a point.
            self.logged = (low >= 0) & (middle > low) & (high - middle > SKEW * (middle - low))
            self.softening = np.maximum(low, middle / 100)[self.logged]
            X = self._logarithms(X)
            low, self.centre, high = np.percentile(X[evenly(len(X), 100_000)], [10, 50, 90], axis=0)
            spread = np.where(high > low, (high - low) / 2.563, X.std(axis=0))
            self.spread = np.where(spread > 0, spread, 1.0)
            X = _shorten_tails((X - self.centre) / self.spread)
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
            X[:, self.logged] = np.arcsinh(X[:, self.logged] / self.softening)
        return X

    def _rotate(self, X: Array) -> Array:
        """Stored by columns if X is. numpy is several times quicker with a few long runs than many short ones."""
        return np.matmul(X - self.mean, self.matrix, np.empty_like(X, float, shape=(len(X), self.matrix.shape[1])))

    def __call__(self, X: Array) -> Array:
        if self.kind == "none":
            return X
        if self.kind in ("standard", "whiten"):
            return self._rotate(X)
        Z = _shorten_tails((self._logarithms(X) - self.centre) / self.spread)
        Z = _shorten_tails(self._rotate(Z))
        return Z if self.kind == "robust" else np.hstack([X, Z])
