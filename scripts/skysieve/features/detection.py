"""Not detected is not the same as not observed: it says that the object is fainter than the band's limit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.features import photometry
from skysieve.features.placeholders import Placeholders, exactly

TOO_FAINT = (photometry.BEYOND, 100.0)  # 99, and 99 less the extinction
DROP_OUT = (59.0, 96.0)  # a colour of which one band was 99
EDGE = 0.995  # the share of the detections that lie within the limit


@declared("limit")
@dataclass
class Limit:
    codes: Placeholders  # how a column writes a non-detection
    is_high: bool  # at which end of the column's values those belong
    value: float = np.nan  # what stands in for them

    def marks(self, written: Array, cleaned: Array) -> Array:
        """`cleaned` has NaN for each placeholder."""
        return self.codes.mask(written) & np.isfinite(written) & np.isnan(cleaned)

    def placed(self, detections: Array) -> Limit:
        return Limit(self.codes, self.is_high, float(np.quantile(detections, EDGE if self.is_high else 1 - EDGE)))


def find_limits(
    name: str,
    detections: Array,
    written: Array,
    unit: str | None,
    subtracted: bool,
    listed: Sequence[float],
    usual: bool,
) -> list[Limit]:
    """`listed` are the config's codes for this column. `usual` also allows those that surveys write."""
    codes = exactly(*listed)
    if photometry.is_magnitude_error(name, detections):
        return []
    if photometry.is_magnitude(name, written[np.isfinite(written)], unit, subtracted):
        codes.ranges += [TOO_FAINT] * usual
        return [Limit(codes, is_high=True)] * bool(codes.ranges)
    if usual and photometry.is_colour(name, detections, unit):
        red, blue = Placeholders([DROP_OUT]), Placeholders([(-DROP_OUT[1], -DROP_OUT[0])])
        return [Limit(red, is_high=True), Limit(blue, is_high=False)]
    # Faint is low for a flux, and high for a magnitude that goes by another name.
    return [Limit(codes, is_high=photometry.is_magnitude(name, detections, unit, True))] * bool(listed)
