"""A stored LightGBM model as the last step of a pipeline. LightGBM's own wrappers cannot be made from its files."""

from typing import Any

from skysieve.models.base import ProbabilisticClassifier, Regressor
from skysieve.models.library_forms import Boosted


class _Stored:
    form_: Boosted

    @property
    def booster_(self) -> object:
        return self.form_.booster

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, *_: object) -> None:
        raise TypeError("This is a stored model. To fit another, use lightgbm's own estimators.")


class BoostedClassifier(_Stored, ProbabilisticClassifier):
    pass


class BoostedRegressor(_Stored, Regressor):
    pass
