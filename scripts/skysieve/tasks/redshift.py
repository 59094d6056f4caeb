"""Fit a redshift: a whole density for each object, with no mass below 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.errors import SieveError
from skysieve.stats.blend import by_likelihood
from skysieve.stats.recalibration import fit_recalibration
from skysieve.tasks import density_checks
from skysieve.tasks.fitted_value import FittedRedshift, FittedValue
from skysieve.tasks.task import Labels, Outcome, Prediction
from skysieve.tasks.value import Value
from skysieve.tasks.value_metrics import OF_DENSITIES, OF_REDSHIFTS, OF_VALUES
from skysieve.tasks.wording import coverage, with_interval

LOWEST, HIGHEST = -0.05, 30  # stars and the nearest galaxies are a little below 0
ODDS_WINDOW = 0.06  # times 1 + z, on either side of the mode, as in BPZ


@declared("redshift")
@dataclass
class Redshift(Value):
    outlier_cut: float = 0.15

    key = "redshift"
    pools_densities = True
    prediction = FittedRedshift
    default_metric = "cde_loss"
    metrics = (*OF_REDSHIFTS, *OF_VALUES, *OF_DENSITIES)
    of_parts = ("sigma_mad", "outlier_fraction", "coverage68")

    def check_targets(self, y: Array, name: str) -> None:
        if (odd := y[(y < LOWEST) | (y > HIGHEST)]).size:
            raise SieveError(
                f"'{name}' has {len(odd):,} values that are no redshifts, such as {odd[0]:g}. If they mean \"not "
                'measured", list them under `missing`. For another quantity, set `task: regression`.'
            )

    def calibration(self, y: Array, prediction: FittedValue, weight: Array) -> list[Any]:
        return [found] if (found := fit_recalibration(prediction.components, y, weight)) else []

    def calibrated(self, prediction: FittedValue, curves: list[Any]) -> Prediction:
        return self.prediction.of(prediction.values[:, 0], curves[0](prediction.components)) if curves else prediction

    def blend_weights(self, y: Array, calibrated: Sequence[FittedValue], weight: Array) -> Array:
        return by_likelihood(np.array([each.at(y)[0] for each in calibrated]) + 1e-4, weight)

    def pooled(self, weights: Array, members: Sequence[Any]) -> Prediction:
        factors = (np.tile([w, 1, 1], each.components.shape[1] // 3) for w, each in zip(weights, members, strict=True))
        return self.prediction.of(np.nan, np.hstack([each.components * next(factors) for each in members]))

    def examine(self, outcome: Outcome, features: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Any]]:
        against = [("true redshift", outcome.y), ("fitted redshift", outcome.chosen)]
        against += [(name, features[name])] if (name := density_checks.brightness(features)) else []
        metrics = [*OF_REDSHIFTS, *(each for each in OF_DENSITIES if each.name.startswith("coverage"))]
        trends = [density_checks.trend(outcome, *each, metrics) for each in against]
        return {}, super().examine(outcome, features)[1] | {"trends": trends} | density_checks.densities(outcome)

    def columns(self, prediction: FittedValue, chosen: Array) -> dict[str, Array | Labels]:
        mode = prediction.densities.mode()
        below, above = prediction.densities.cdf(mode[:, None] + ODDS_WINDOW * np.outer(1 + mode, [-1, 1])).T
        return super().columns(prediction, chosen) | {"mode": mode, "odds": above - below}

    def answer(self, summary: Mapping[str, Any]) -> str:
        scatter, bias, loss = (
            with_interval(summary, *each) for each in (("sigma_mad", "#.3g"), ("bias", ".4f"), ("cde_loss", ".2f"))
        )
        return (
            f", (fitted - true) / (1 + true) has a σ_MAD of {scatter} and a bias of {bias}, with 95% intervals. "
            f"Outliers, for which it is beyond ±{self.outlier_cut:g}, are "
            f"{with_interval(summary, 'outlier_fraction', '.2%')}. {coverage(summary)} The CDE loss is {loss}."
        )
