"""Other libraries' estimators as stored forms: LightGBM's in its own format, and the rest in skops'."""

import pickle
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import Attachment, declared
from skysieve.models import old_trees
from skysieve.models.outputs import WORTH_KERNELS, is_classifier, plain


class Compilable:
    fewest_rows = WORTH_KERNELS  # that are given to our compiled loops


@declared("lightgbm")
@dataclass
class Boosted(Compilable):
    file: Attachment
    classifying: bool

    @classmethod
    def of(cls, estimator: Any, rounds: int | None) -> Boosted:
        text = estimator.booster_.model_to_string(num_iteration=rounds)
        return cls(Attachment("txt", text.encode()), is_classifier(estimator))

    @cached_property
    def booster(self) -> Any:
        from lightgbm import Booster

        return Booster(model_str=self.file.content.decode())

    @cached_property
    def _masks(self) -> Any:
        from skysieve.models.leaf_masks import leaf_masks

        return leaf_masks(self.booster, None)

    def __call__(self, X: Array) -> Array:
        if len(X) >= self.fewest_rows and self._masks:
            return self._masks(X)
        output = self.booster.predict(X)
        only_the_positive = self.classifying and self.booster.num_model_per_iteration() == 1
        return np.column_stack([1 - output, output]) if only_the_positive else output


@declared("estimator")
@dataclass
class Estimator(Compilable):
    file: Attachment
    trusted: list[str]  # the types that skops does not vouch for by itself, such as a tree's nodes

    @classmethod
    def of(cls, estimator: Any) -> Estimator:
        from skops import io

        try:
            content = io.dumps(estimator)
            result = cls(Attachment("skops", content), io.get_untrusted_types(data=content))
            result.estimator  # noqa: B018  (it must also load)
        except Exception:
            if type(estimator).__module__.startswith("sklearn."):
                raise
            result = cls(Attachment("pkl", pickle.dumps(estimator)), [])  # a user's own may hold anything
        return result

    @cached_property
    def estimator(self) -> Any:
        if self.file.suffix == "skops":
            return old_trees.from_skops(self.file.content, self.trusted)
        return old_trees.Unpickler(BytesIO(self.file.content)).load()

    @cached_property
    def _packed(self) -> Any:
        if not hasattr(self.estimator, "estimators_"):
            return None
        from sklearn import ensemble

        kinds = [f"{trees}{task}" for trees in ("ExtraTrees", "RandomForest") for task in ("Classifier", "Regressor")]
        forests = [getattr(ensemble, kind) for kind in kinds]
        if type(self.estimator) not in forests:  # a user's subclass may predict in another way
            return None
        if self.estimator.is_categorical_ is not None:  # its nodes hold sets, and no cuts
            return None
        from skysieve.models.packed_forest import PackedForest

        return PackedForest([each.tree_ for each in self.estimator.estimators_])

    def __call__(self, X: Array) -> Array:
        if len(X) >= self.fewest_rows and self._packed:
            return self._packed(X) if is_classifier(self.estimator) else self._packed(X).ravel()
        return plain(self.estimator, X)
