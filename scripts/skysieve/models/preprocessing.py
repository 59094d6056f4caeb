"""The first step of every model's pipeline."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skysieve.core.arrays import Array
from skysieve.models.preparation import fit_preparation


class FeatureScaler(TransformerMixin, BaseEstimator):
    """
    Takes the `columns`, scales them as the `scale` option says, and encodes those that are `categories`. Gaps are
    filled and flagged, unless the estimator is `native` and meets them while it is fitted. For categories, `y`
    has a column for each output.
    """

    def __init__(
        self,
        kind: str = "none",
        columns: Sequence[int] | None = None,
        categories: Sequence[int] = (),
        native: bool = False,
    ) -> None:
        self.kind = kind
        self.columns = columns
        self.categories = categories
        self.native = native

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Array, reset: bool) -> Array:
        return validate_data(self, X, dtype=float, reset=reset, ensure_all_finite="allow-nan")

    def fit(self, X: Array, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        columns = range(X.shape[1]) if self.columns is None else self.columns
        self.form_ = fit_preparation(self.kind, X, y, columns, self.categories, self.native)
        return self

    def fit_transform(self, X: Array, y: Any = None) -> Array:
        return self.fit(X, y).form_(self._checked(X, reset=False), y)

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.form_(self._checked(X, reset=False))
