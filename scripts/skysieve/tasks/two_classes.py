"""Find one class among the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.stats.blend import by_log_loss
from skysieve.stats.calibration import Curve
from skysieve.stats.threshold import Cuts, shift_prior
from skysieve.tasks.class_metrics import Scores
from skysieve.tasks.classes import Classes
from skysieve.tasks.names import Names
from skysieve.tasks.task import Labels, Prediction, Rule
from skysieve.tasks.wording import shortfall


class PositiveScore(Scores):
    """One number for each row, between 0 and 1. Class 1 is the positive one."""

    def chosen(self) -> Array:
        return (self.values > 0.5).astype(int)

    def by_class(self) -> Array:
        return np.column_stack([1 - self.values, self.values])

    def sought(self) -> dict[int, Array]:
        return {1: self.values}

    def judged(self, y: Array) -> list[int]:
        return [1]


@declared("threshold")
@dataclass
class Threshold(Rule):
    cuts: Cuts
    goal: dict[str, float]

    @cached_property
    def _points(self) -> dict[float | None, dict[str, Any]]:
        """By positive fraction. A large study has as many cuts to choose among as a batch has rows."""
        return {}

    def operating_point(self, fraction: float | None = None) -> dict[str, Any]:
        if fraction not in self._points:
            self._points[fraction] = self.cuts.choose(self.goal, fraction)
        return self._points[fraction]

    def points(self, fraction: float | None = None) -> dict[int, dict[str, Any]]:
        return {1: self.operating_point(fraction)}

    def odds_factor(self, fraction: float | None) -> float:
        return self.cuts.odds_factor(fraction)

    def decide(self, prediction: Prediction, fraction: float | None = None) -> tuple[Prediction, Array]:
        probability = shift_prior(prediction.values, self.cuts.odds_factor(fraction))
        return PositiveScore(probability), (probability >= self.operating_point(fraction)["threshold"]).view(np.int8)


@declared("two classes")
class TwoClasses(Classes):
    has_threshold = True
    prediction = PositiveScore

    @classmethod
    def suits(cls, class_names: list[str]) -> bool:
        return len(class_names) == 2

    def from_estimator(self, output: Array) -> PositiveScore:
        return PositiveScore(output[:, 1])

    @property
    def sought(self) -> list[int]:
        return [1]

    def read(self, table: Any) -> Array:
        return table["probability"].to_numpy()

    def decided(self, probabilities: Array, selected: Mapping[int, Array]) -> dict[str, Array | Labels]:
        return self.columns(PositiveScore(probabilities[:, 1]), selected[1])

    def calibrated(self, prediction: PositiveScore, curves: list[Curve]) -> PositiveScore:
        return PositiveScore(curves[0](prediction.values))

    def blend_weights(self, y: Array, calibrated: Sequence[PositiveScore], weight: Array) -> Array:
        return by_log_loss(y == 1, np.array([each.values for each in calibrated]), weight)

    def rule(self, y: Array, calibrated: PositiveScore, weight: Array, goal: dict[str, float]) -> Threshold:
        return Threshold(Cuts.of(y == 1, calibrated.values, weight), goal)

    def columns(self, prediction: PositiveScore, chosen: Array) -> dict[str, Array | Labels]:
        return {"probability": prediction.values, "selected": chosen.astype(bool)}

    def answer(self, summary: Mapping[str, Any]) -> str:
        members, point = sum(summary["champion"]["confusion"][1]), summary["operating_point"]
        ending = "" if point["reached"] else f" {shortfall(point)} The threshold is set there."
        positives = f"{members:,} of them {Names(summary).members(self.class_names[1])}"
        return f", {positives}, its {self.rates(summary)}{ending}"
