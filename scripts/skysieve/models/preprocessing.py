"""The first step of every model's pipeline."""

from typing import Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skysieve.core.arrays import Array
from skysieve.models.scaling import fit_scaling


class FeatureScaler(TransformerMixin, BaseEstimator):
    """Takes the first `n_features`, and scales them as the `scale` option says."""

    def __init__(self, kind: str = "none", n_features: int | None = None) -> None:
        self.kind = kind
        self.n_features = n_features

    def fit(self, X: Array, y: Array | None = None) -> Self:
        self.form_ = fit_scaling(self.kind, validate_data(self, X, dtype=float)[:, : self.n_features])
        return self

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.form_(validate_data(self, X, dtype=float, reset=False)[:, : self.n_features])
