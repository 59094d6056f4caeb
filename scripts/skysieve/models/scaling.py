"""The `scale` option of every model. Fitted on the rows that the model is fitted on."""

import numpy as np

from skysieve.arrays import Array, evenly

CORE = 3.0  # in robust standard deviations; linear inside, so differences of magnitudes stay colours


def _shorten_tails(Z: Array) -> Array:
    core = np.clip(Z, -CORE, CORE)
    far = core != Z
    core[far] += np.arcsinh(Z[far] - core[far])
    return core


class Scaler:
    """
    standard  zero mean and unit variance
    whiten    standard, then uncorrelated principal components
    robust    whiten, with long tails made logarithmic before and after
    augment   the features as they are, followed by their robust components (for trees)
    """

    def __init__(self, kind: str, X: Array) -> None:
        self.kind = kind
        if kind == "none":
            return
        if kind in ("robust", "augment"):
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

    def __call__(self, X: Array) -> Array:
        if self.kind == "none":
            return X
        if self.kind in ("standard", "whiten"):
            return (X - self.mean) @ self.matrix
        Z = _shorten_tails((_shorten_tails((X - self.centre) / self.spread) - self.mean) @ self.matrix)
        return Z if self.kind == "robust" else np.hstack([X, Z])
