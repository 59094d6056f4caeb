"""What skysieve's own estimators share of the scikit-learn contract. Each keeps all that it learns in `form_`."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from skysieve.core.arrays import Array


def takes_gaps(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def checked(estimator: Any, X: Array) -> Array:
    check_is_fitted(estimator)
    finite = "allow-nan" if takes_gaps(estimator) else True
    return validate_data(estimator, X, reset=False, dtype=np.float64, ensure_all_finite=finite)


def weighted_rows(X: Array, y: Array, sample_weight: Array | None) -> tuple[Array, Array, Array]:
    """Less the rows of no weight."""
    if sample_weight is None:
        return X, y, np.ones(len(y))
    weight = np.asarray(sample_weight, float)
    if weight.shape != y.shape or not (weight >= 0).all():
        raise ValueError(f"sample_weight must hold a number for each of the {len(y)} rows, and none below 0.")
    if not weight.any():
        raise ValueError("Every sample weight is zero.")
    return (X, y, weight) if weight.all() else (X[weight > 0], y[weight > 0], weight[weight > 0])


class Classifier(ClassifierMixin, BaseEstimator):
    form_: Any

    def _prepare(self, X: Array, y: Array, sample_weight: Array | None) -> tuple[Array, Array, Array]:
        """Validate, note the classes, and number them from 0."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        X, y, weight = weighted_rows(X, y, sample_weight)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        return X, codes, weight

    def predict(self, X: Array) -> Array:
        X = checked(self, X)
        return self.classes_[self.form_(X).argmax(axis=1)]


class ProbabilisticClassifier(Classifier):
    def predict_proba(self, X: Array) -> Array:
        X = checked(self, X)
        return self.form_(X)


class Regressor(RegressorMixin, BaseEstimator):
    form_: Any

    def _prepare(self, X: Array, y: Array, sample_weight: Array | None) -> tuple[Array, Array, Array]:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return weighted_rows(X, y, sample_weight)

    def predict(self, X: Array) -> Array:
        X = checked(self, X)
        return self.form_(X)
