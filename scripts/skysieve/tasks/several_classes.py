"""Sort objects into three classes or more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.stats.blend import by_log_loss, for_each_class
from skysieve.stats.calibration import Curve
from skysieve.stats.threshold import Cuts
from skysieve.tasks.class_metrics import Scores
from skysieve.tasks.classes import Classes
from skysieve.tasks.task import Labels, Rule
from skysieve.tasks.two_classes import Threshold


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


@declared("thresholds")
@dataclass
class Thresholds(Rule):
    """Each class against the rest. The likeliest class is still the prediction."""

    each: list[Threshold]

    def points(self, fraction: float | None = None) -> dict[int, dict[str, Any]]:
        return {label: each.operating_point() for label, each in enumerate(self.each)}


@declared("several classes")
class SeveralClasses(Classes):
    prediction = ClassScores

    @classmethod
    def suits(cls, class_names: list[str]) -> bool:
        return len(class_names) > 2

    @property
    def sought(self) -> list[int]:
        return list(range(len(self.class_names)))

    def rule(self, y: Array, calibrated: ClassScores, weight: Array, goal: dict[str, float]) -> Rule:
        cuts = (Cuts.of(*pair, weight) for pair in self.against_truth(y, calibrated))
        return Thresholds([Threshold(each, goal) for each in cuts]) if goal else Rule()

    def read(self, table: Any) -> Array:
        return np.array([table[f"probability_{name}"].to_numpy() for name in self.class_names]).T

    def selections(self, selected: Mapping[int, Array]) -> dict[str, Array | Labels]:
        return {f"selected_{self.class_names[label]}": each for label, each in selected.items()}

    def decided(self, probabilities: Array, selected: Mapping[int, Array]) -> dict[str, Array | Labels]:
        return self.columns(ClassScores(probabilities), probabilities.argmax(axis=1)) | self.selections(selected)

    def calibrated(self, prediction: ClassScores, curves: list[Curve]) -> ClassScores:
        pairs = zip(curves, prediction.values.T, strict=True)
        return self.summed(np.column_stack([curve(score) for curve, score in pairs]))

    def summed(self, values: Array) -> ClassScores:
        return ClassScores(values / values.sum(axis=1, keepdims=True))

    def blend_weights(self, y: Array, calibrated: Sequence[ClassScores], weight: Array) -> Array:
        """Each class has its own, or the model that is best on the large classes would decide for the rare ones."""
        scores = np.array([each.values.T for each in calibrated])
        return for_each_class([by_log_loss(y == k, scores[:, k], weight) for k in range(len(self.class_names))])

    def columns(self, prediction: ClassScores, chosen: Array) -> dict[str, Array | Labels]:
        each_class = {f"probability_{self.class_names[k]}": score for k, score in prediction.sought().items()}
        return {
            "prediction": Labels(self.class_names, chosen),
            "probability": prediction.values.max(axis=1),
            **each_class,
        }

    def answer(self, summary: Mapping[str, Any]) -> str:
        return f" in {len(self.class_names)} classes, its mean {self.rates(summary)}"
