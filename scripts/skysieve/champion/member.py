"""One fitted candidate within the champion."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from skysieve.config.models import Params
from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.own_code import KNOWN_LIBRARIES
from skysieve.models import forms
from skysieve.models.build import estimator_class
from skysieve.models.library_forms import Boosted, Estimator
from skysieve.models.preparation import Preparation
from skysieve.models.scatter import Scatter
from skysieve.tasks.task import Prediction, Task


@declared("prepared member")
@dataclass
class Member:
    name: str
    estimator: str  # the import path of its class, for people and for `pipeline`; predicting does not use it
    params: Params  # of one of our own estimators
    preparation: Preparation
    form: Any
    target_unit: float = 1.0
    scatter: Scatter | None = None

    def __call__(self, X: Array) -> Array:
        """A value for each row, a density's components, or a column for each class."""
        output = self.form(self.preparation(X))
        return output if self.target_unit == 1 else output * self.target_unit

    def predict(self, task: Task, X: Array) -> Prediction:
        return task.scattered(task.from_estimator(self(X)), self.scatter, X)

    def moved(self, place: Mapping[int, int]) -> Member:
        """For a matrix that has the same columns in other places."""
        return replace(
            self, preparation=self.preparation.moved(place), scatter=self.scatter and self.scatter.moved(place)
        )

    @property
    def suits_threads(self) -> bool:
        """A user's estimator may hold the interpreter's lock, or keep state while it predicts."""
        return self.estimator.startswith(KNOWN_LIBRARIES)

    def _final_step(self, classes: list[str]) -> Any:
        from skysieve.models.boosted import BoostedClassifier, BoostedRegressor

        if hasattr(self.form, "estimator"):
            return self.form.estimator
        if isinstance(self.form, Boosted):
            step: Any = BoostedClassifier() if classes else BoostedRegressor()
        else:
            step = estimator_class(self.estimator)(**self.params)
        step.form_ = self.form
        if classes:
            step.classes_ = np.arange(len(classes))
        return step

    def pipeline(self, classes: list[str]) -> Any:
        from sklearn.pipeline import Pipeline

        from skysieve.models.preprocessing import FeatureScaler

        scaler = FeatureScaler(self.preparation.scaling.kind)
        scaler.form_ = self.preparation
        return Pipeline([("scale", scaler), ("model", self._final_step(classes))])


def _cut_to(estimator: Any, sweep: str | None, point: Params) -> Any:
    """One fit served the whole axis of a grid. This is the estimator at one point of it."""
    if sweep == "neighbours" and "n_neighbors" in point:
        return copy(estimator).set_params(n_neighbors=point["n_neighbors"])
    if sweep == "stages" and (stages := point.get("n_estimators")):
        estimator = copy(estimator).set_params(n_estimators=stages)
        for name in {"estimators_", "estimator_weights_", "estimator_errors_", "train_score_"} & set(vars(estimator)):
            setattr(estimator, name, getattr(estimator, name)[:stages])
    return estimator


def form_of(estimator: Any, sweep: str | None, point: Params) -> Any:
    module = type(estimator).__module__
    if module.startswith("skysieve.") and type(estimator.form_).__module__ == forms.__name__:
        return estimator.form_
    if module.startswith("lightgbm."):
        return Boosted.of(estimator, point.get("n_estimators"))
    return Estimator.of(_cut_to(estimator, sweep, point))


def member_of(name: str, path: str, fitted: Any, point: Params) -> Member:
    """`path` is the estimator's import path, and `fitted` a models.fitted.Fitted."""
    scaler, estimator = fitted.scaler, fitted.estimator
    params = estimator.get_params() if path.startswith("skysieve.") else {}
    form = form_of(estimator, fitted.sweep, point)
    return Member(name, path, params, scaler.form_, form, fitted.target_unit)
