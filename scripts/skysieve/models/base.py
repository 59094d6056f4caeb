"""What skysieve's own classifiers share of the scikit-learn contract."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from skysieve.arrays import Array
from skysieve.models.chain import Chain


def checked(estimator: Any, X: Array) -> Array:
    check_is_fitted(estimator)
    return validate_data(estimator, X, reset=False, dtype=np.float64)


def row_weights(sample_weight: Array | None, rows: int) -> Array:
    return np.ones(rows) if sample_weight is None else np.asarray(sample_weight, float)


class Classifier(ClassifierMixin, BaseEstimator):
    def _prepare(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Validate, note the classes, and number them from 0."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The training rows hold only one class.")
        return X, codes


class ProbabilisticClassifier(Classifier):
    def chain(self) -> Chain:
        """From checked rows to the probability of each class."""
        raise NotImplementedError

    def predict_proba(self, X: Array) -> Array:
        X = checked(self, X)
        return self.chain()(X)

    def predict(self, X: Array) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
