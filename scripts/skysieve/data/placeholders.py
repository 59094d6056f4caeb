"""Tell the numbers that surveys write for "not measured" from the same numbers used in earnest."""

import re
from dataclasses import dataclass, field

import numpy as np

from skysieve.arrays import Array

NINES = (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 999999)
USUAL = (*NINES, *(-each for each in NINES), -32768, -2147483648)
MAGNITUDE = 40  # a colour made from one placeholder lies within this of it
COLOUR_NAME = r"(?i)([ugrizyjhkbv]|bp|rp|w\d)[-_]?([ugrizyjhkbv]|bp|rp|w\d)(_.*)?"


@dataclass
class Placeholders:
    """What counts as missing in one column: closed ranges of values. Infinities and NaN always do."""

    ranges: list[tuple[float, float]] = field(default_factory=list)

    def add(self, value: float) -> None:
        reach = abs(value) * 1.2e-7  # 99.99 in single precision is not quite 99.99
        self.ranges.append((value - reach, value + reach))

    def mask(self, values: Array) -> Array:
        found = ~np.isfinite(values)
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        for start, end in self.ranges:
            if start <= high and end >= low:
                found |= (values >= start) & (values <= end)
        return found


def learn(name: str, values: Array, is_feature: bool) -> Placeholders:
    """
    The usual placeholders that ordinary values of this column do not come near. The answer does not
    depend on whether they occur here, because a survey scored later may have them.
    """
    values = np.sort(values[np.isfinite(values)])
    every = Placeholders()
    for value in USUAL:
        every.add(value)
    others = values[~every.mask(values)]

    def count(among: Array, a: float, b: float) -> int:
        return int(np.searchsorted(among, max(a, b), "right") - np.searchsorted(among, min(a, b)))

    result = Placeholders()
    for value, exact in zip(USUAL, every.ranges, strict=True):
        near, hits = count(others, value / 2, value * 1.5), count(values, *exact)
        # A rare neighbour does not make a spike ordinary, and less so the longer the run of nines.
        if near == 0 or hits > (near + 2) * (20 if abs(value) < 999 else 1):
            result.ranges.append(exact)
    if count(others, 1e15, 1e19) + count(others, -1e19, -1e15) == 0 and count(others, -1e15, 1e15):
        result.ranges += [(1e19, 1.79e308), (-1.79e308, -1e19)] if np.median(np.abs(others)) < 1e15 else []
    if not is_feature:
        return result
    bands = Placeholders([(v - MAGNITUDE, v + MAGNITUDE) for v in (99, -99, 999, -999, 9999, -9999)])
    core, named = others[~bands.mask(others)], re.fullmatch(COLOUR_NAME, name)
    if len(core) and count(core, -10, 10) >= (0.99 if named else 0.999) * len(core):
        result.ranges += bands.ranges
        # Two placeholders make a colour of exactly 0, which a finely measured colour never repeats.
        zeros = count(core, 0, 0)
        if named and zeros > 1 and len(np.unique(core)) > 0.9 * (len(core) - zeros) > 100:
            result.add(0)
    return result
