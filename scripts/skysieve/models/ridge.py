"""Kernel ridge regression on a sample of centres: scikit-learn's Nystroem and Ridge, made robust."""

from typing import Self

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge

from skysieve.core.arrays import Array, evenly
from skysieve.models.base import Regressor
from skysieve.models.forms import KernelSum
from skysieve.stats.weighted import quantile

MOST_CELLS = 3 * 10**7  # of the matrix of rows x centres, which Ridge holds twice


class KernelRidge(Regressor):
    """`gamma` is divided by the number of features. Two passes give wild targets Huber's weights."""

    def __init__(
        self, gamma: float = 0.3, alpha: float = 0.03, n_components: int = 300, random_state: int | None = 0
    ) -> None:
        self.gamma = gamma
        self.alpha = alpha
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y, weight = self._prepare(X, y, sample_weight)
        gamma, middle = self.gamma / X.shape[1], float(quantile(y, weight, 0.5))
        centres = X[np.random.default_rng(self.random_state).permutation(len(X))[: self.n_components]]
        basis = Nystroem(gamma=gamma, n_components=len(centres), random_state=0).fit(centres)
        rows = evenly(len(X), max(MOST_CELLS // len(centres), 10 * len(centres)))
        design, target, weight = basis.transform(X[rows]), y[rows] - middle, weight[rows]
        ridge, residual = Ridge(self.alpha, fit_intercept=False), target
        for _ in range(2):
            limit = 2 * quantile(np.abs(residual), weight, 0.9) or 1.0
            ridge.fit(design, target, weight * limit / np.maximum(np.abs(residual), limit))
            residual = target - ridge.predict(design)
        self.form_ = KernelSum(basis.components_, basis.normalization_.T @ ridge.coef_, gamma, middle)
        return self
