"""
A Gaussian mixture by expectation-maximisation. It takes the same steps as scikit-learn's from the same
start, but with the rows along the fast axis, which suits a few colours, and it takes row weights.
"""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared

SHAPES = {
    "full": lambda covariances, shares: covariances,
    "diag": lambda covariances, shares: covariances * np.eye(covariances.shape[1]),
    "tied": lambda covariances, shares: np.broadcast_to(np.tensordot(shares, covariances, 1), covariances.shape),
    "spherical": lambda covariances, shares: np.multiply.outer(
        np.einsum("kii->k", covariances) / covariances.shape[1], np.eye(covariances.shape[1])
    ),
}


@declared("mixture")
@dataclass
class Mixture:
    means: Array
    whiteners: Array
    log_peaks: Array  # each component's log density at its mean, with its share

    def expect(self, columns: Array) -> tuple[Array, Array, Array]:
        """Each row's log density, and each component's share of it, out of a total."""
        shares = np.empty((len(self.means), columns.shape[1]))
        for share, mean, whitener in zip(shares, self.means, self.whiteners, strict=True):
            white = whitener @ (columns - mean[:, None])
            np.einsum("ij,ij->j", white, white, out=share)
        shares *= -0.5
        shares += self.log_peaks[:, None]
        top = shares.max(axis=0)
        shares -= top
        total = np.exp(np.maximum(shares, -300, out=shares), out=shares).sum(axis=0)
        return top + np.log(total), shares, total


def _maximise(columns: Array, shares: Array, shape: str, floor: float) -> Mixture:
    totals = shares.sum(axis=1) + 10 * np.finfo(float).eps
    means, fractions = shares @ columns.T / totals[:, None], totals / totals.sum()
    offsets = (columns - mean[:, None] for mean in means)
    scatter = np.array([(offset * share) @ offset.T for offset, share in zip(offsets, shares, strict=True)])
    covariances = SHAPES[shape](scatter / totals[:, None, None], fractions)
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances + floor * np.eye(len(columns))))
    volumes = np.log(np.einsum("kii->ki", whiteners)).sum(axis=1)
    return Mixture(means, whiteners, np.log(fractions) + volumes - len(columns) / 2 * np.log(2 * np.pi))


def fit_mixture(
    X: Array, weight: Array, start: Array, shape: str, floor: float, tol: float, max_iter: int
) -> tuple[Mixture, int]:
    """`start` is components x rows, and marks each row's first component. Also returns the steps taken."""
    if shape not in SHAPES:
        raise ValueError(f"covariance_type must be one of {', '.join(SHAPES)}.")
    columns, weight, bound, steps = np.ascontiguousarray(X.T), weight / weight.mean(), -np.inf, 0
    mixture = _maximise(columns, start * weight, shape, floor)
    while steps < max_iter:
        density, shares, total = mixture.expect(columns)
        mixture = _maximise(columns, shares / total * weight, shape, floor)
        previous, bound, steps = bound, float(density @ weight) / len(weight), steps + 1
        if abs(bound - previous) < tol:
            break
    return mixture, steps
