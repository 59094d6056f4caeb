"""What any estimator gives, in one shape for classifiers and one for regressors."""

from typing import Any

import numpy as np

from skysieve.core.arrays import Array, squash

WORTH_KERNELS = 10_000  # rows; fewer do not repay loading numba and packing the trees


def is_classifier(estimator: Any) -> bool:
    from sklearn import base  # a champion of our own estimators is scored without it

    return base.is_classifier(estimator)


def gives_densities(estimator: Any) -> bool:
    return hasattr(estimator, "predict_components")


def plain(estimator: Any, X: Array, **options: Any) -> Array:
    """Predictions, a density's components, or a column for each class that sums to 1."""
    if gives_densities(estimator):
        return estimator.predict_components(X)
    if not is_classifier(estimator):
        return np.ravel(estimator.predict(X, **options))
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(X, **options)
    if hasattr(estimator, "decision_function"):
        return squash(estimator.decision_function(X))
    return (estimator.predict(X)[:, None] == estimator.classes_).astype(float)
