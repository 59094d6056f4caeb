"""The scale on which a column is drawn, so that a heavy tail does not squeeze all the rest into a corner."""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array, evenly

HEAVY = 10  # the span of 99% of the values, in interquartile ranges. A normal distribution's is 3.8.


@dataclass(frozen=True)
class Stretch:
    kind: str = "linear"  # or "log", or "asinh", which is logarithmic on both sides of a linear part
    width: float = 1.0  # of that part

    @classmethod
    def of(cls, column: Array) -> Stretch:
        values = column[np.isfinite(column)].astype(float)
        if len(values) < 20 or not values.any():
            return cls()
        sample = values[evenly(len(values), 20_000)]
        low, first, third, high = np.quantile(sample, [0.005, 0.25, 0.75, 0.995])
        typical = float(np.median(np.abs(values[values != 0])))
        # Magnitudes with a few strays have long tails too, but span no decades.
        if first == third or high - low < HEAVY * (third - first) or max(-low, high) < HEAVY * typical:
            return cls()
        return cls("log") if values.min() > 0 else cls("asinh", typical)

    def forward(self, values: Array) -> Array:
        if self.kind == "linear":
            return values
        return np.log(np.where(values > 0, values, np.nan)) if self.kind == "log" else np.arcsinh(values / self.width)

    def steps(self, low: float, high: float, count: int) -> Array:
        """Values that are evenly spaced when drawn. The limits are as `forward` gives them."""
        even = np.linspace(low, high, count)
        return even if self.kind == "linear" else np.exp(even) if self.kind == "log" else self.width * np.sinh(even)
