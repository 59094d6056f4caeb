"""Mend densities that are too sure or too shy, by maximum likelihood on rows that they were not fitted to."""

from dataclasses import dataclass

import numpy as np
import scipy

from skysieve.core.arrays import Array, evenly
from skysieve.core.declared import declared
from skysieve.stats.density import likelihood_slopes, packed, unpacked

MOST_ROWS = 20_000
LEAST_GAIN = 3.0  # in the log likelihood; three idle numbers gain half of this on average


def _tempered(weight: Array, power: float) -> Array:
    weight = weight**power
    return weight / weight.sum(axis=0)


@declared("recalibration")
@dataclass
class Recalibration:
    offset: float  # added to each component's log width
    slope: float  # times that log width; below 1, the narrow ones are widened most
    power: float  # of the weights; below 1, the lesser peaks and the tails gain

    def __call__(self, components: Array) -> Array:
        weight, centre, log_width = unpacked(components)
        return packed(_tempered(weight, self.power), centre, self.offset + self.slope * log_width)


def fit_recalibration(components: Array, y: Array, weight: Array) -> Recalibration | None:
    """None if it would not help."""
    rows = evenly(len(y), MOST_ROWS)
    own, centre, log_width = (np.ascontiguousarray(each, np.float32) for each in unpacked(components[rows]))
    y, weight, logs = y[rows].astype(np.float32), weight[rows] / weight[rows].sum(), np.log(own + 1e-30)
    typical = float((own * log_width).sum(axis=0).mean())
    log_width -= typical

    def loss(values: Array) -> tuple[float, Array]:
        offset, slope, power = map(float, values)
        tempered = _tempered(own, power)
        found, share, _, by_width = likelihood_slopes(
            y, np.log(tempered + 1e-30), centre, typical + offset + slope * log_width
        )
        slopes = by_width, by_width * log_width, (tempered - share) * logs
        return float(-found @ weight), np.array([each.sum(axis=0) @ weight for each in slopes])

    unchanged, bounds = np.array([0.0, 1, 1]), [(-2, 4), (0, 1.5), (0.3, 2)]
    best = scipy.optimize.minimize(loss, unchanged, jac=True, bounds=bounds, options={"ftol": 1e-6, "maxiter": 25})
    if (loss(unchanged)[0] - best.fun) / (weight @ weight) < LEAST_GAIN:
        return None
    offset, slope, power = map(float, best.x)
    return Recalibration(offset + typical * (1 - slope), slope, power)
