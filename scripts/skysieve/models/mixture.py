"""
A Gaussian mixture by expectation-maximisation. It takes the same steps as scikit-learn's from the same
start, but with the rows along the fast axis, which suits a few colours, and it takes row weights.
"""

import numpy as np

from skysieve.arrays import Array, in_blocks

SHAPES = {
    "full": lambda covariances, shares: covariances,
    "diag": lambda covariances, shares: covariances * np.eye(covariances.shape[1]),
    "tied": lambda covariances, shares: np.broadcast_to(np.tensordot(shares, covariances, 1), covariances.shape),
    "spherical": lambda covariances, shares: np.multiply.outer(
        np.einsum("kii->k", covariances) / covariances.shape[1], np.eye(covariances.shape[1])
    ),
}


class Mixture:
    def __init__(self, X: Array, weight: Array, count: int, options: dict) -> None:
        from sklearn.cluster import KMeans  # scoring needs none of scikit-learn

        if options["covariance_type"] not in SHAPES:
            raise ValueError(f"covariance_type must be one of {', '.join(SHAPES)}.")
        self.shape, self.floor = options["covariance_type"], options["reg_covar"]
        start = KMeans(count, n_init=1, random_state=options["random_state"]).fit(X).labels_
        columns, weight, bound = np.ascontiguousarray(X.T), weight / weight.mean(), -np.inf
        self._maximise(columns, (start == np.arange(count)[:, None]) * weight)
        self.n_iter = 0
        while self.n_iter < options["max_iter"]:
            density, shares, total = self.expect(columns)
            self._maximise(columns, shares / total * weight)
            previous, bound, self.n_iter = bound, density @ weight / len(weight), self.n_iter + 1
            if abs(bound - previous) < options["tol"]:
                break

    def _maximise(self, columns: Array, shares: Array) -> None:
        totals = shares.sum(axis=1) + 10 * np.finfo(float).eps
        self.means, fractions = shares @ columns.T / totals[:, None], totals / totals.sum()
        offsets = (columns - mean[:, None] for mean in self.means)
        scatter = np.array([(offset * share) @ offset.T for offset, share in zip(offsets, shares, strict=True)])
        covariances = SHAPES[self.shape](scatter / totals[:, None, None], fractions)
        self.whiteners = np.linalg.inv(np.linalg.cholesky(covariances + self.floor * np.eye(len(columns))))
        volumes = np.log(np.einsum("kii->ki", self.whiteners)).sum(axis=1)
        self.log_peaks = np.log(fractions) + volumes - len(columns) / 2 * np.log(2 * np.pi)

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


def log_joint(log_priors: Array, mixtures: list[Mixture], X: Array) -> Array:
    def block(rows: Array) -> Array:
        columns = np.ascontiguousarray(rows.T)
        return np.array([prior + each.expect(columns)[0] for prior, each in zip(log_priors, mixtures, strict=True)]).T

    return in_blocks(block, X, 8192)
