"""A stored LightGBM model as the last step of a pipeline. LightGBM's own wrappers cannot be made from its files."""

from skysieve.models.base import ProbabilisticClassifier, Regressor
from skysieve.models.library_forms import Boosted


class _Stored:
    form_: Boosted

    @property
    def booster_(self) -> object:
        return self.form_.booster

    def fit(self, *_: object) -> None:
        raise TypeError("This is a stored model. To fit another, use lightgbm's own estimators.")


class BoostedClassifier(_Stored, ProbabilisticClassifier):
    pass


class BoostedRegressor(_Stored, Regressor):
    pass
