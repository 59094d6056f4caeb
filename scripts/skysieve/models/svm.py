"""Support vector machines that reach SVC's solution in a fraction of its time."""

from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight

from skysieve.core.arrays import Array
from skysieve.models.base import Classifier, checked
from skysieve.models.forms import KernelSum, Margins, Plane

ROUGH_ROWS = 5000  # of each class, for the first guess at the margin


class _OneAgainstRest(Classifier):
    C: float
    class_weight: Any

    def _solve(self, X: Array, sign: Array, cost: Array) -> Any:
        raise NotImplementedError

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        if not self.C > 0:
            raise ValueError("C must be above 0.")
        X, y, weight = self._prepare(X, y, sample_weight)
        balance = compute_class_weight(
            self.class_weight, classes=self.classes_, y=self.classes_[y], sample_weight=weight
        )
        cost = self.C * weight * balance[y]
        labels = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        self.form_ = Margins([self._solve(X, np.where(y == label, 1.0, -1.0), cost) for label in labels])
        return self

    def decision_function(self, X: Array) -> Array:
        X = checked(self, X)
        return self.form_.margins(X)


class LinearSVM(_OneAgainstRest):
    """Hinge loss with a free intercept, solved in the primal with an ever less smoothed hinge."""

    def __init__(self, C: float = 1.0, class_weight: Any = "balanced") -> None:
        self.C = C
        self.class_weight = class_weight

    def _solve(self, X: Array, sign: Array, cost: Array) -> Plane:
        # The search runs in whitened coordinates, where it is well conditioned; the problem is unchanged.
        mean, total = X.mean(axis=0), cost.sum()
        variance, axes = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
        basis = axes / np.sqrt(np.maximum(variance, 0) + 1 / total)
        signed = np.column_stack([(X - mean) @ basis, np.ones(len(X))]) * sign[:, None]

        def objective(v: Array, width: float) -> tuple[float, Array]:
            w, shortfall = basis @ v[:-1], 1 - signed @ v
            inside = np.flatnonzero(shortfall > 0)
            slope = np.minimum(shortfall[inside] / width, 1)
            pull = cost[inside] * slope
            loss = w @ w / 2 + pull @ (shortfall[inside] - width * slope / 2)
            return loss / total, (np.append(basis.T @ w, 0) - pull @ signed[inside]) / total

        v = np.zeros(signed.shape[1])
        for width in (1, 1e-1, 1e-2, 1e-3, 1e-4):
            options = {"ftol": 1e-14, "gtol": 1e-9}
            v = minimize(objective, v, args=(width,), jac=True, method="L-BFGS-B", options=options).x
        w = basis @ v[:-1]
        return Plane(w, float(v[-1] - mean @ w))


class KernelSVM(_OneAgainstRest):
    """An RBF SVM fitted on the rows near the margin, adding rows that violate it until none is left."""

    def __init__(
        self, C: float = 1.0, gamma: float | str = "scale", class_weight: Any = "balanced", tol: float = 1e-3
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.tol = tol

    def _solve(self, X: Array, sign: Array, cost: Array) -> KernelSum:
        named: dict[Any, float] = {"scale": 1 / (X.shape[1] * (X.var() or 1.0)), "auto": 1 / X.shape[1]}
        gamma = named.get(self.gamma) or float(self.gamma)

        # Equal rows act as one with their costs summed. Rounded photometry has many.
        rows, index = np.unique(np.column_stack([X, sign]), axis=0, return_inverse=True)
        X, sign, cost = rows[:, :-1], rows[:, -1], np.bincount(index.ravel(), cost)

        def solve(rows: Array, weight: Array) -> KernelSum:
            svc = SVC(gamma=gamma, tol=self.tol, cache_size=500).fit(X[rows], sign[rows], weight[rows])
            return KernelSum(svc.support_vectors_, svc.dual_coef_[0], float(gamma), float(svc.intercept_[0]))

        class_size = np.where(sign > 0, (sign > 0).sum(), (sign < 0).sum())
        chance = np.minimum(1, ROUGH_ROWS / class_size)
        working = np.random.default_rng(0).random(len(X)) < chance
        machine = solve(working, cost / chance)
        if chance.min() == 1:
            return machine
        margin = sign * machine(X, np.float32)
        working = margin < 1.1
        while True:
            machine = solve(working, cost)
            rest = np.flatnonzero(~working)
            margin = sign[rest] * machine(X[rest], np.float32)
            if not (margin < 1 - self.tol).any():
                return machine
            working[rest[margin < 1.02]] = True
