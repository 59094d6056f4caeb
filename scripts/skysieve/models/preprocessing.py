"""The first step of every model's pipeline."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skysieve.core.arrays import Array
from skysieve.models.encoding import fit_encoding
from skysieve.models.preparation import IN_PLACE, Preparation, take, telling_gaps
from skysieve.models.scaling import Scaling, fit_scaling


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
        numbers = [each for each in columns if each not in self.categories]
        gaps, is_open = np.isnan(take(X, numbers)), self.native and self.kind in IN_PLACE
        self.form_ = Preparation(
            numbers=numbers,
            scaling=fit_scaling(self.kind, take(X, numbers)) if numbers else Scaling("none"),
            left_open=np.flatnonzero(gaps.any(axis=0)).tolist() if is_open else [],
            indicated=[] if is_open else telling_gaps(gaps),
            encodings=[fit_encoding(X, each, y) for each in columns if each in self.categories],
        )
        return self

    def fit_transform(self, X: Array, y: Any = None) -> Array:
        return self.fit(X, y).form_(self._checked(X, reset=False), y)

    def transform(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.form_(self._checked(X, reset=False))
