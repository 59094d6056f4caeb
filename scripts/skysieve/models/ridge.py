"""Kernel ridge regression on a sample of centres (the Nystroem method), linear in the number of rows."""

from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.validation import validate_data

from skysieve.arrays import Array
from skysieve.models.base import checked
from skysieve.models.chain import Chain
from skysieve.models.kernels import kernel_sums


class KernelRidge(RegressorMixin, BaseEstimator):
    """`gamma` is divided by the number of features. A second pass gives wild targets Huber's weights."""

    def __init__(
        self, gamma: float = 0.3, alpha: float = 0.03, n_components: int = 300, random_state: int | None = 0
    ) -> None:
        self.gamma = gamma
        self.alpha = alpha
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Array, y: Array) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self.gamma_ = self.gamma / X.shape[1]
        self.centres_ = X[np.random.default_rng(self.random_state).permutation(len(X))[: self.n_components]]
        self.intercept_ = np.median(y)
        penalty = self.alpha * (rbf_kernel(self.centres_, gamma=self.gamma_) + 1e-6 * np.eye(len(self.centres_)))
        residual = y - self.intercept_
        for _ in range(2):
            limit = 2 * np.quantile(np.abs(residual), 0.9) or 1.0
            root = np.sqrt(limit / np.maximum(np.abs(residual), limit))
            normal, projection = penalty.copy(), np.zeros(len(penalty))
            for start in range(0, len(X), 4096):
                rows = slice(start, start + 4096)
                design = rbf_kernel(X[rows], self.centres_, gamma=self.gamma_) * root[rows, None]
                normal += design.T @ design
                projection += design.T @ ((y[rows] - self.intercept_) * root[rows])
            self.coef_ = np.linalg.solve(normal, projection)
            residual = y - self.chain()(X)
        return self

    def chain(self) -> Chain:
        sums = partial(kernel_sums, centres=self.centres_, weights=self.coef_, gamma=self.gamma_, precision=float)
        return Chain(sums, partial(np.add, self.intercept_))

    def predict(self, X: Array) -> Array:
        X = checked(self, X)
        return self.chain()(X)
