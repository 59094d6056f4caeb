"""The metrics of a fitted value, and of its density."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.density import BLOCK_ROWS
from skysieve.stats.metrics import mean, median
from skysieve.stats.resampling import mean_size_interval
from skysieve.tasks.task import Metric, Outcome

# Integrals over a density are taken at the middles of so many slices of equal probability.
LEVELS = (np.arange(32) + 0.5) / 32
PIT_BINS = 1000
KOLMOGOROV = 1.358  # a sample's cumulative curve is within this over root n of the true one, 95% of the time


def redshift_error(y: Array, fit: Array) -> Array:
    return (fit - y) / (1 + y)


def _size(outcome: Outcome) -> Array:
    return np.abs(outcome.chosen - outcome.y)


def _scaled(outcome: Outcome) -> Array:
    return redshift_error(outcome.y, outcome.chosen)


def _is_outlier(outcome: Outcome) -> Array:
    return np.abs(outcome.of_rows(_scaled)) > outcome.task.outlier_cut


def _sigma_mad(outcome: Outcome) -> Array:
    error = outcome.of_rows(_scaled)
    return 1.4826 * median(np.abs(error - median(error, outcome.evidence.sample)), outcome.rows)


def _root_mean(power: int, outcome: Outcome) -> Array:
    return mean(outcome.of_rows(_size) ** power, outcome.rows) ** (1 / power)


def _root_mean_interval(power: int, outcome: Outcome, *_: object) -> tuple[float, float]:
    low, high = mean_size_interval(outcome.of_rows(_size) ** power, outcome.evidence.bootstrap)
    return low ** (1 / power), high ** (1 / power)


def _at_truth(outcome: Outcome) -> tuple[Array, Array]:
    return outcome.prediction.at(outcome.y)


def _integrals(outcome: Outcome) -> Array:
    """Of each row: its density squared, and its CRPS, which is twice the pinball loss over all levels."""
    found = []
    for rows in (slice(start, start + BLOCK_ROWS) for start in range(0, len(outcome.y), BLOCK_ROWS)):
        quantiles, heights = outcome.prediction[rows].densities.at_levels(LEVELS.tolist())
        miss = outcome.y[rows, None] - quantiles
        found.append([heights.mean(axis=1), 2 * (miss * (LEVELS - (miss < 0))).mean(axis=1)])
    return np.hstack(found)


def _cde_loss(outcome: Outcome) -> Array:
    return mean(outcome.of_rows(_integrals)[0] - 2 * outcome.of_rows(_at_truth)[0], outcome.rows)


def _crps(outcome: Outcome) -> Array:
    return mean(outcome.of_rows(_integrals)[1], outcome.rows)


def _crps_interval(outcome: Outcome, *_: object) -> tuple[float, float]:
    return mean_size_interval(outcome.of_rows(_integrals)[1], outcome.evidence.bootstrap)


def _is_covered(share: float, outcome: Outcome) -> Array:
    return np.abs(outcome.of_rows(_at_truth)[1] - 0.5) <= share / 2


def _pit_ks(outcome: Outcome) -> Array:
    bins = np.minimum(outcome.of_rows(_at_truth)[1] * PIT_BINS, PIT_BINS - 1).astype(int)
    below = outcome.rows.tally(bins, PIT_BINS).cumsum(axis=0)
    return np.abs(below / below[-1] - np.arange(1, PIT_BINS + 1)[:, None] / PIT_BINS).max(axis=0)


def _pit_ks_interval(outcome: Outcome, value: float, *_: object) -> tuple[float, float]:
    """Chance only ever adds to this distance, so its replicates would never reach 0."""
    reach = KOLMOGOROV / np.sqrt(outcome.evidence.bootstrap.objects)
    return max(value - reach, 0), min(value + reach, 1)


def _rate(hits: Callable[[Outcome], Array]) -> dict[str, Any]:
    return {
        "measure": lambda outcome: mean(hits(outcome), outcome.rows),
        "interval": lambda outcome, *_: outcome.evidence.rate_interval((hits(outcome), np.ones(len(outcome.y), bool))),
    }


_error = partial(Metric, lower_is_better=True, selectable=True)
_scaled_error = partial(_error, applies=lambda y: y.min() > -1)  # otherwise 1 + z may be 0

OF_VALUES = (
    _error("rms", partial(_root_mean, 2), partial(_root_mean_interval, 2)),
    _error("mae", partial(_root_mean, 1), partial(_root_mean_interval, 1)),
)
OF_REDSHIFTS = (
    _scaled_error("bias", lambda outcome: median(outcome.of_rows(_scaled), outcome.rows), selectable=False),
    _scaled_error("sigma_mad", _sigma_mad, label="σ_MAD"),
    _scaled_error("outlier_fraction", **_rate(_is_outlier)),
)
OF_DENSITIES = (
    _error("cde_loss", _cde_loss, label="CDE loss", of_density=True),
    _error("crps", _crps, _crps_interval, label="CRPS", of_density=True),
    Metric("coverage68", **_rate(partial(_is_covered, 0.68)), label="68% covers", of_density=True),
    Metric("coverage95", **_rate(partial(_is_covered, 0.95)), label="95% covers", of_density=True),
    Metric("pit_ks", _pit_ks, _pit_ks_interval, lower_is_better=True, label="PIT KS", of_density=True),
)
