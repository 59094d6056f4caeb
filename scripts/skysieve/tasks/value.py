"""Fit a measured quantity, such as a redshift."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.stats.blend import by_squared_error
from skysieve.stats.metrics import mean, median
from skysieve.stats.resampling import mean_size_interval
from skysieve.tasks.giveaways import roughness
from skysieve.tasks.task import Labels, Metric, Outcome, Prediction, Task
from skysieve.tasks.wording import with_interval

OUTLIER = 0.05
SMOOTH = 0.001
FEWEST_FOR_INTERVAL = 10


class FittedValue(Prediction):
    """One number for each row."""


def redshift_error(y: Array, fit: Array) -> Array:
    return (fit - y) / (1 + y)


def _size(outcome: Outcome) -> Array:
    return np.abs(outcome.chosen - outcome.y)


def _scaled(outcome: Outcome) -> Array:
    return redshift_error(outcome.y, outcome.chosen)


def _is_outlier(outcome: Outcome) -> Array:
    return np.abs(outcome.part(_scaled)) > OUTLIER


def _sigma_mad(outcome: Outcome) -> Array:
    error = outcome.part(_scaled)
    return 1.4826 * median(np.abs(error - median(error, outcome.evidence.sample)), outcome.rows)


def _root_mean(power: int, outcome: Outcome) -> Array:
    return mean(outcome.part(_size) ** power, outcome.rows) ** (1 / power)


def _root_mean_interval(power: int, outcome: Outcome, *_: object) -> tuple[float, float]:
    low, high = mean_size_interval(outcome.part(_size) ** power, outcome.evidence.bootstrap)
    return low ** (1 / power), high ** (1 / power)


def _outlier_interval(outcome: Outcome, *_: object) -> tuple[float, float]:
    return outcome.evidence.rate_interval((_is_outlier(outcome), np.ones(len(outcome.y), bool)))


_error = partial(Metric, lower_is_better=True, selectable=True)
_of_redshifts = partial(_error, applies=lambda y: y.min() > -1)  # otherwise 1 + z may be 0


@declared("value")
class Value(Task):
    key = "regression"
    prediction = FittedValue
    default_metric = "rms"
    metrics = (
        _error("rms", partial(_root_mean, 2), partial(_root_mean_interval, 2)),
        _error("mae", partial(_root_mean, 1), partial(_root_mean_interval, 1)),
        _of_redshifts("bias", lambda outcome: median(outcome.part(_scaled), outcome.rows), selectable=False),
        _of_redshifts("sigma_mad", _sigma_mad, label="σ_MAD"),
        _of_redshifts("outlier_fraction", lambda outcome: mean(_is_outlier(outcome), outcome.rows), _outlier_interval),
    )

    def against_truth(self, y: Array, prediction: FittedValue) -> list[tuple[Array, Array]]:
        return [(y, prediction.values)]

    def blend_weights(self, y: Array, calibrated: Sequence[FittedValue], weight: Array) -> Array:
        return by_squared_error(np.array([each.values - y for each in calibrated]), weight)

    def figures_of_part(self, outcome: Outcome) -> dict[str, Any]:
        found = {}
        for name, power in (("rms", 2), ("mae", 1)):
            low, high = _root_mean_interval(power, outcome) if len(outcome.y) >= FEWEST_FOR_INTERVAL else (None, None)
            found[name] = {"value": _root_mean(power, outcome)[0], "lo": low, "hi": high}
        return {"figures": found}

    def given_away(self, ordered: Array) -> str | None:
        ranks = np.unique(ordered, return_inverse=True)[1].astype(float)
        return "the target" if ranks.any() and roughness(ranks) < SMOOTH else None

    def columns(self, prediction: FittedValue, chosen: Array) -> dict[str, Array | Labels]:
        return {"prediction": prediction.values}

    def answer(self, summary: Mapping[str, Any]) -> str:
        rms, mae = (with_interval(summary, name, "#.3g") for name in ("rms", "mae"))
        return f" its rms error is {rms} and its mean absolute error {mae}, with 95% intervals."
