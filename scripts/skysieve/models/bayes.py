"""Generative classifiers: a density for each class, and Bayes' rule."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.naive_bayes import CategoricalNB

from skysieve.core.arrays import Array, evenly
from skysieve.models.base import ProbabilisticClassifier
from skysieve.models.forms import ClassDensities, ClassHistograms, ClassMixtures, KernelSum
from skysieve.models.mixture import Mixture, fit_mixture


class BinnedNB(ProbabilisticClassifier):
    """Naive Bayes on equal-population bins, with `alpha` added to every count (Laplace smoothing)."""

    def __init__(self, n_bins: int = 32, alpha: float = 1.0) -> None:
        self.n_bins = n_bins
        self.alpha = alpha

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        if self.n_bins < 2 or self.alpha <= 0:
            raise ValueError("n_bins must be 2 or more, and alpha above 0.")
        X, y, weight = self._prepare(X, y, sample_weight)
        # Each class has an equal say in the edges, or a rare one would fall into a single bin.
        say, cuts = weight / np.bincount(y, weight)[y], np.linspace(0, 1, self.n_bins + 1)[1:-1]
        edges = [np.unique(np.quantile(column, cuts, weights=say, method="inverted_cdf")) for column in X.T]
        bins = np.column_stack(list(map(np.searchsorted, edges, X.T, strict=True)))
        counts = CategoricalNB(alpha=self.alpha, min_categories=[len(each) + 1 for each in edges]).fit(bins, y, weight)
        self.form_ = ClassHistograms(counts.class_log_prior_, edges, [each.T for each in counts.feature_log_prob_])
        return self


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
        X, y, weight = self._prepare(X, y, sample_weight)
        members = [np.flatnonzero(y == label) for label in range(len(self.classes_))]
        members = [rows[evenly(len(rows), self.max_rows or len(y))] for rows in members]
        wanted: Any = self.n_components
        if isinstance(wanted, str) and wanted == "auto":
            parameters = (X.shape[1] + 1) * (X.shape[1] + 2) / 2
            wanted = [int(np.clip(np.sqrt(len(rows) / parameters / 2), 1, 12)) for rows in members]
        if np.size(wanted) not in (1, len(members)):
            raise ValueError(f"n_components gives {np.size(wanted)} counts for {len(members)} classes.")
        counts = np.broadcast_to(wanted, len(members)).tolist()
        fits = [self._mixture(X[rows], weight[rows], count) for rows, count in zip(members, counts, strict=True)]
        self.form_ = ClassMixtures(np.log(np.bincount(y, weight) / weight.sum()), [mixture for mixture, _ in fits])
        self.n_iter_ = max(steps for _, steps in fits)
        return self

    def _mixture(self, X: Array, weight: Array, count: int) -> tuple[Mixture, int]:
        start = KMeans(count, n_init=1, random_state=self.random_state).fit(X).labels_ == np.arange(count)[:, None]
        return fit_mixture(X, weight, start, self.covariance_type, self.reg_covar, self.tol, self.max_iter)


class KDEBayes(ProbabilisticClassifier):
    """Kernel discriminant analysis. "scott" is Scott's bandwidth for the smallest class."""

    def __init__(self, bandwidth: float | str = "scott") -> None:
        self.bandwidth = bandwidth

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y, weight = self._prepare(X, y, sample_weight)
        members = [(X[y == label], weight[y == label]) for label in range(len(self.classes_))]
        if self.bandwidth == "scott":
            rare = min((rows for rows, _ in members), key=len)
            width = (rare.std(axis=0).mean() or 1.0) * len(rare) ** (-1 / (X.shape[1] + 4))
        elif (width := float(self.bandwidth)) <= 0:
            raise ValueError("bandwidth must be above 0.")
        self.form_ = ClassDensities([KernelSum(*each, 0.5 / width**2) for each in members])
        return self
