"""Fit a measured quantity, such as a metallicity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.models.scatter import Scatter
from skysieve.stats.blend import by_squared_error
from skysieve.tasks import density_checks
from skysieve.tasks.fitted_value import FittedValue
from skysieve.tasks.giveaways import roughness
from skysieve.tasks.scorer import with_intervals
from skysieve.tasks.task import Labels, Metric, Outcome, Prediction, Task
from skysieve.tasks.value_metrics import OF_DENSITIES, OF_REDSHIFTS, OF_VALUES
from skysieve.tasks.wording import coverage, with_interval

SMOOTH = 0.001
FEWEST_FOR_INTERVAL = 10
WILD = 5  # standard deviations


@declared("value")
@dataclass
class Value(Task):
    outlier_cut: float = 0.05

    key = "regression"
    prediction: ClassVar[type[FittedValue]] = FittedValue
    default_metric = "rms"
    metrics: ClassVar[Sequence[Metric]] = (
        *OF_VALUES,
        *(replace(each, in_report=False) for each in OF_REDSHIFTS),
        *OF_DENSITIES,
    )
    of_parts: ClassVar[Sequence[str]] = ("rms", "mae", "coverage68")  # the metrics by pattern of gaps

    def from_estimator(self, output: Array) -> Prediction:
        return self.prediction(output) if output.ndim == 1 else self.prediction.of(np.nan, output)

    def scattered(self, prediction: Prediction, scatter: Scatter | None, X: Array) -> Prediction:
        return self.prediction(scatter(X, prediction.values)) if scatter else prediction

    def against_truth(self, y: Array, prediction: FittedValue) -> list[tuple[Array, Array]]:
        return [(y, prediction.chosen())]

    def blend_weights(self, y: Array, calibrated: Sequence[FittedValue], weight: Array) -> Array:
        return by_squared_error(np.array([each.values - y for each in calibrated]), weight)

    def for_blend(self, prediction: FittedValue) -> Prediction:
        return prediction if self.pools_densities else self.prediction(prediction.chosen())

    def suspect(self, y: Array, prediction: FittedValue) -> Array:
        found = prediction.quantiles
        return np.abs(y - found["median"]) > WILD * (found["hi68"] - found["lo68"]) / 2

    def examine(self, outcome: Outcome, features: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {"pit": density_checks.pit(outcome)}

    def figures_of_part(self, outcome: Outcome) -> dict[str, Any]:
        metrics = [each for each in self.metrics if each.name in self.of_parts]
        found, has_enough = with_intervals(outcome, metrics), len(outcome.y) >= FEWEST_FOR_INTERVAL
        figures = {
            each.spoken: {"value": found[each.name]}
            | {end: found[f"{each.name}_{end}"] if has_enough else None for end in ("lo", "hi")}
            for each in metrics
        }
        return {"figures": figures}

    def given_away(self, ordered: Array) -> str | None:
        ranks = np.unique(ordered, return_inverse=True)[1].astype(float)
        return "the target" if ranks.any() and roughness(ranks) < SMOOTH else None

    def columns(self, prediction: FittedValue, chosen: Array) -> dict[str, Array | Labels]:
        return {"prediction": chosen, **({} if prediction.lacks_density else prediction.quantiles)}

    def answer(self, summary: Mapping[str, Any]) -> str:
        rms, mae = (with_interval(summary, name, "#.3g") for name in ("rms", "mae"))
        return f" its rms error is {rms} and its mean absolute error {mae}, with 95% intervals. {coverage(summary)}"
