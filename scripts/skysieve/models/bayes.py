"""Generative classifiers: a density for each class, and Bayes' rule."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from skysieve.arrays import Array, evenly, softmax
from skysieve.models.base import ProbabilisticClassifier, row_weights
from skysieve.models.chain import Chain
from skysieve.models.kernels import log_kernel_sums
from skysieve.models.mixture import Mixture, log_joint


class BinnedNB(ProbabilisticClassifier):
    """Naive Bayes on equal-population bins, with `alpha` added to every count (Laplace smoothing)."""

    def __init__(self, n_bins: int = 32, alpha: float = 1.0) -> None:
        self.n_bins = n_bins
        self.alpha = alpha

    def fit(self, X: Array, y: Array) -> Self:
        if self.n_bins < 2 or self.alpha <= 0:
            raise ValueError("n_bins must be 2 or more, and alpha above 0.")
        X, y = self._prepare(X, y)
        sizes = np.bincount(y)
        self.log_prior_ = np.log(sizes / len(y))
        self.edges_, self.log_share_ = [], []
        for column in X.T:
            # Each class has an equal say in the edges, or a rare one would fall into a single bin.
            cuts = np.linspace(0, 1, self.n_bins + 1)[1:-1]
            edges = np.unique(np.quantile(column, cuts, weights=1 / sizes[y], method="inverted_cdf"))
            counts = np.full((len(edges) + 1, len(sizes)), float(self.alpha))
            np.add.at(counts, (np.searchsorted(edges, column), y), 1)
            self.edges_.append(edges)
            self.log_share_.append(np.log(counts / counts.sum(axis=0)))
        return self

    def _log_joint(self, X: Array) -> Array:
        columns = zip(X.T, self.edges_, self.log_share_, strict=True)
        return self.log_prior_ + sum(share[np.searchsorted(edges, x)] for x, edges, share in columns)

    def chain(self) -> Chain:
        return Chain(self._log_joint, softmax)


class GMMBayes(ProbabilisticClassifier):
    """
    A Gaussian mixture for each class. `n_components` is one count, one for each class, or
    "auto": more for a class with more rows. `max_rows` caps the rows of each class.
    """

    def __init__(
        self,
        n_components: int | str | Sequence[int] = 1,
        covariance_type: str = "full",
        reg_covar: float = 1e-5,
        tol: float = 1e-3,
        max_iter: int = 100,
        max_rows: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.reg_covar = reg_covar
        self.tol = tol
        self.max_iter = max_iter
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = self._prepare(X, y)
        weight = row_weights(sample_weight, len(y))
        members = [np.flatnonzero(y == label) for label in range(len(self.classes_))]
        members = [rows[evenly(len(rows), self.max_rows or len(y))] for rows in members]
        wanted: Any = self.n_components
        if isinstance(wanted, str) and wanted == "auto":
            parameters = (X.shape[1] + 1) * (X.shape[1] + 2) / 2
            wanted = [int(np.clip(np.sqrt(len(rows) / parameters / 2), 1, 12)) for rows in members]
        if np.size(wanted) not in (1, len(members)):
            raise ValueError(f"n_components gives {np.size(wanted)} counts for {len(members)} classes.")
        self.log_prior_ = np.log(np.bincount(y, weight) / weight.sum())
        counts = np.broadcast_to(wanted, len(members)).tolist()
        self.mixtures_ = [
            Mixture(X[rows], weight[rows], count, self.get_params())
            for rows, count in zip(members, counts, strict=True)
        ]
        self.n_iter_ = max(mixture.n_iter for mixture in self.mixtures_)
        return self

    def chain(self) -> Chain:
        return Chain(partial(log_joint, self.log_prior_, self.mixtures_), softmax)


class KDEBayes(ProbabilisticClassifier):
    """Kernel discriminant analysis. "scott" is Scott's bandwidth for the smallest class."""

    def __init__(self, bandwidth: float | str = "scott") -> None:
        self.bandwidth = bandwidth

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = self._prepare(X, y)
        weight = row_weights(sample_weight, len(y))
        self.members_ = [(X[y == label], weight[y == label]) for label in range(len(self.classes_))]
        if self.bandwidth == "scott":
            rare = min((rows for rows, _ in self.members_), key=len)
            width = (rare.std(axis=0).mean() or 1.0) * len(rare) ** (-1 / (X.shape[1] + 4))
        elif (width := float(self.bandwidth)) <= 0:
            raise ValueError("bandwidth must be above 0.")
        self.gamma_ = 0.5 / width**2
        return self

    def _log_joint(self, X: Array) -> Array:
        return np.column_stack([log_kernel_sums(X, *member, self.gamma_) for member in self.members_])

    def chain(self) -> Chain:
        return Chain(self._log_joint, softmax)
