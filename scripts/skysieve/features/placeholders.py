"""Tell the numbers that surveys write for "not measured" from the same numbers used in earnest."""

from dataclasses import dataclass, field

import numpy as np

from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.features import photometry

NINES = (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 999999)
USUAL = (*NINES, *(-each for each in NINES), -32768, -2147483648)
DOUBTFUL = (9.99, 9.999, -9.99, -9.999, -9.9, 32767)  # as likely to be measurements, unless they pile up
HUGE, LARGEST = 1e19, float(np.finfo(float).max)
# The fill values of single and double precision, and netCDF's. Other huge placeholders are round numbers.
FILLS = (3.4028235e38, 9.96921e36, LARGEST)


@declared("placeholders")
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


def exactly(*values: float) -> Placeholders:
    result = Placeholders()
    for value in values:
        result.add(value)
    return result


def _count(ordered: Array, a: float, b: float) -> int:
    return int(np.searchsorted(ordered, max(a, b), "right") - np.searchsorted(ordered, min(a, b)))


def _is_fine(values: Array) -> bool:
    """Measured to three decimals or more, so that a true value is hardly ever a round one."""
    hundredths = 100 * values[:: 1 + len(values) // 5000]
    return len(values) > 0 and np.mean(np.abs(hundredths - hundredths.round()) > 0.02) > 0.5


def _stands_out(hits: int, value: float, others: Array) -> bool:
    """Far more rows have this value than any of its neighbours. A pile at the very edge may be a real limit."""
    at = int(np.searchsorted(others, value))
    if hits < 10 or not 0 < at < len(others):
        return False
    return hits > 10 * int(np.unique(others[max(at - 200, 0) : at + 200], return_counts=True)[1].max())


def _runs_of_nines(values: Array, others: Array) -> list[float]:
    """`others` are the values that are no run of nines. Both are sorted."""
    found, fine, size = [], _is_fine(others), np.abs(others).max(initial=0)
    for value in (*USUAL, *DOUBTFUL):
        near, hits = _count(others, value / 2, value * 1.5), _count(values, *exactly(value).ranges[0])
        if value in DOUBTFUL:
            taken = _stands_out(hits, value, others) or (near == 0 and hits >= 3)
        elif near:  # a rare neighbour does not make a spike ordinary, and less so the longer the run of nines
            taken = _stands_out(hits, value, others) or hits > (near + 2) * (20 if abs(value) < 999 else 1)
        else:
            wrong_sign = value < 0 <= others.min(initial=0)
            unlikely = fine or wrong_sign or abs(value) > 20 * size
            # A survey may have one that these rows lack. But it may as well reach 99 in earnest.
            taken = hits >= 3 or (unlikely and (hits > 0 or value not in (99, 99.9)))
        found += [value] * bool(taken)
    return found


def _huge(others: Array) -> list[tuple[float, float]]:
    """Values such as 1e30, unless the column has measurements of that size, as a luminosity does."""
    found = []
    for sign in (1, -1):
        large = np.unique(others[sign * others > HUGE / 1e4]) * sign
        digits = large / 10.0 ** np.floor(np.log10(large))
        is_round = np.isclose(digits[:, None], [1, 9, 9.9, 9.99, 9.999, 10], 2e-5).any(axis=1)
        is_fill = np.isclose(large[:, None], FILLS, 1e-4).any(axis=1)
        if (is_round | is_fill).all() and len(large) <= 3 and (np.abs(others) < HUGE / 1e4).any():
            found.append((HUGE, LARGEST) if sign > 0 else (-LARGEST, -HUGE))
    return found


def _spike_outside(values: Array) -> float | None:
    """A round value at either end of the sorted values, which many rows share and the rest do not come near."""
    for ordered in (values, values[::-1]):
        end, hits = ordered[0], _count(values, ordered[0], ordered[0])
        rest = ordered[hits:]
        levels, counts = np.unique(rest[: max(len(rest) // 10, 20)], return_counts=True)
        is_round = end % 1 == 0 or exactly(*DOUBTFUL, 9.9).mask(ordered[:1])[0]
        if not is_round or len(np.unique(rest[:: 1 + len(rest) // 5000])) < 20:
            continue
        piles_up, gap = hits >= max(3, 3 * np.median(counts)), abs(rest[0] - end)
        if end < 0 <= rest.min() and (piles_up or end in (-1, -9) and _is_fine(rest)):
            return float(end)
        if (
            piles_up
            and gap > max(np.ptp(levels), np.ptp(np.quantile(rest, [0.05, 0.95])) / 10)
            and (len(levels) > 1 or gap > 1)
        ):
            return float(end)
    return None


def learn(name: str, values: Array, unit: str | None = None, subtracted: bool = False) -> Placeholders:
    """The placeholders of a feature's column. `subtracted` says that a feature is its difference from another."""
    values = np.sort(values[np.isfinite(values)])
    others = values[~exactly(*USUAL, *DOUBTFUL).mask(values)]
    result = exactly(*_runs_of_nines(values, others))
    result.ranges += _huge(others)
    others = others[~result.mask(others)]
    if photometry.is_magnitude(name, others, unit, subtracted):
        result.ranges += photometry.NO_MAGNITUDE + exactly(*photometry.codes_below(others)).ranges
    elif photometry.is_magnitude_error(name, others):
        result.ranges += exactly(99, 99.9).ranges
    elif photometry.is_colour(name, others, unit):
        result.ranges += photometry.NO_COLOUR + exactly(*photometry.colour_of_two_gaps(others)).ranges
    return result


def learn_target(values: Array) -> Placeholders:
    """Catalogues also mark an unknown redshift or metallicity with -1, 0 or -9."""
    result = learn("", values)
    values = np.sort(values[~result.mask(values)])
    while len(values) and (spike := _spike_outside(values)) is not None:
        result.add(spike)
        values = values[values != spike]
    return result
