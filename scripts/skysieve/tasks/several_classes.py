"""Sort objects into three classes or more."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.stats.calibration import Curve
from skysieve.tasks.class_metrics import Scores
from skysieve.tasks.classes import Classes
from skysieve.tasks.task import Labels


class ClassScores(Scores):
    """A column for each class. Each row sums to 1."""

    def chosen(self) -> Array:
        return self.values.argmax(axis=1)

    def by_class(self) -> Array:
        return self.values

    def sought(self) -> dict[int, Array]:
        return dict(enumerate(self.values.T))

    def judged(self, y: Array) -> list[int]:
        return np.flatnonzero(np.bincount(y)).tolist()  # a small class may have no test row


@declared("several classes")
class SeveralClasses(Classes):
    prediction = ClassScores

    @classmethod
    def suits(cls, class_names: list[str]) -> bool:
        return len(class_names) > 2

    def calibrated(self, prediction: ClassScores, curves: list[Curve]) -> ClassScores:
        odds = np.column_stack([curve(score) for curve, score in zip(curves, prediction.values.T, strict=True)])
        return ClassScores(odds / odds.sum(axis=1, keepdims=True))

    def columns(self, prediction: ClassScores, chosen: Array) -> dict[str, Array | Labels]:
        each_class = {f"probability_{self.class_names[k]}": score for k, score in prediction.sought().items()}
        return {
            "prediction": Labels(self.class_names, chosen),
            "probability": prediction.values.max(axis=1),
            **each_class,
        }

    def answer(self, summary: Mapping[str, Any]) -> str:
        return f" in {len(self.class_names)} classes, its mean {self.rates(summary)}"
