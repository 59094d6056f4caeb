"""The `thin` option: fit on every doubtful row and a weighted sample of the obvious ones."""

import numpy as np

from skysieve.core.arrays import Array, softmax
from skysieve.models.scaling import fit_scaling

ENOUGH = 3000  # obvious rows kept of each class
FLOOR = 0.02


def thin(X: Array, y: Array) -> tuple[Array, Array]:
    """Rows to keep and their weights. The weights undo the sampling, so the loss is unbiased."""
    counts = np.bincount(y)
    if counts.max() <= ENOUGH or not X.shape[1]:
        return np.arange(len(y)), np.ones(len(y))
    Z = fit_scaling("robust", X)(X)
    likelihood = np.full((len(y), len(counts)), -np.inf)
    for label in np.flatnonzero(counts):
        own = Z[y == label]
        covariance = np.atleast_2d(np.cov(own.T, bias=True))
        covariance += np.eye(Z.shape[1]) * (1e-3 + 1 / len(own))
        root = np.linalg.cholesky(np.linalg.inv(covariance))
        distance = (((Z - own.mean(axis=0)) @ root) ** 2).sum(axis=1)
        likelihood[:, label] = np.log(np.diag(root)).sum() - distance / 2
    doubt = 1 - softmax(likelihood)[np.arange(len(y)), y]
    chance = np.minimum(1, np.maximum(FLOOR, ENOUGH / counts[y]) + 10 * doubt)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(y)) < chance)
    return rows, 1 / chance[rows]
