"""A model fitted with its scaling, and the scores that it gives."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from skysieve.arrays import Array, in_blocks
from skysieve.models.build import build, settings
from skysieve.models.scaling import Scaler, handy_units
from skysieve.models.sweeps import SWEEPS, plain
from skysieve.models.table import Params, lookup
from skysieve.models.thinning import thin


@dataclass
class Fitted:
    n_features: int
    scaler: Scaler
    estimator: Any
    sweep: str | None
    n_classes: int  # 0 for regression
    y: Array  # the neighbours' labels; empty for other models
    target_unit: float = 1.0  # what a regression's target was divided by

    def scores(self, X: Array, points: list[Params]) -> Array:
        """
        Scores of each grid point, along the first axis: a prediction for each row, the positive
        class's score (selected above 0.5), or a column for each of several classes.
        """
        return np.moveaxis(in_blocks(lambda rows: self._block(rows, points), X, 32_768), 1, 0)

    def member(self, point: Params) -> "Member":
        if self.sweep == "neighbours" and "n_neighbors" in point:
            return Member(
                replace(self, estimator=copy(self.estimator).set_params(n_neighbors=point["n_neighbors"])), point
            )
        return Member(self, point)

    def _block(self, X: Array, points: list[Params]) -> Array:
        X = self.scaler(X[:, : self.n_features])
        raw = SWEEPS[self.sweep](self.estimator, X, points, self.y) if self.sweep else [plain(self.estimator, X)]
        scores = np.stack(raw, axis=1).astype(float, copy=False)
        if not np.isfinite(scores).all():
            raise ValueError("The model's scores are not finite.")
        if not self.n_classes:
            return scores * self.target_unit
        return scores[..., 1] if self.n_classes == 2 else scores


@dataclass
class Member:
    """One candidate: a fit and the grid point that it is read at."""

    fitted: Fitted
    point: Params

    @property
    def streamlined(self) -> bool:
        return self.fitted.sweep == "direct"

    def __call__(self, X: Array) -> Array:
        return self.fitted.scores(X, [self.point])[0]


def _fit_for_any_k(estimator: Any, X: Array, y: Array, **extra: Any) -> None:
    """scikit-learn chooses its search method by k, and each method orders equal distances in its own way."""
    k = estimator.n_neighbors
    estimator.set_params(n_neighbors=min(k, 1) if isinstance(k, int) else k).fit(X, y, **extra).set_params(
        n_neighbors=k
    )


def fit(name: str, point: Params, n_features: int, X: Array, y: Array, n_classes: int) -> Fitted:
    task = "classification" if n_classes else "regression"
    options, sweep = settings(name, task, point), lookup(name).sweep
    X, extra = X[:, :n_features], {}
    scaler = Scaler(options["scale"], X)
    estimator = build(name, task, point)
    if options["thin"] and n_classes:
        if getattr(estimator, "class_weight", None) == "balanced":
            # The balance is that of the whole sample, not of the rows that thinning leaves.
            estimator.set_params(class_weight=dict(enumerate(len(y) / n_classes / np.bincount(y))))
        rows, extra["sample_weight"] = thin(X, y)
        X, y = X[rows], y[rows]
    target_unit = 1.0 if n_classes else float(handy_units(y[:, None])[0])
    y = y if n_classes else y / target_unit
    fit_rows = partial(_fit_for_any_k, estimator) if sweep == "neighbours" else estimator.fit
    fit_rows(scaler(X), y, **extra)
    return Fitted(n_features, scaler, estimator, sweep, n_classes, y if sweep == "neighbours" else y[:0], target_unit)
