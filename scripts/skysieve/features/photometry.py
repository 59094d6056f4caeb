"""Magnitudes and colours have known ranges, so more of their placeholders can be told than of other columns'."""

import re

import numpy as np

from skysieve.core.arrays import Array

# From blue to red, in each system. A colour is a bluer band less a redder one, which "rv" is not.
SYSTEMS = ("fuv nuv u g r i z y j h k ks w1 w2 w3 w4", "fuv nuv u b v r i j h k ks", "bp g rp j h k ks w1 w2")
BAND = "|".join(sorted({band for system in SYSTEMS for band in system.split()}, key=lambda band: (-len(band), band)))
MAGNITUDE_NAME = rf"(?i).*mag.*|(.*[_ ])?({BAND}|f\d{{3}}[wmn])0?([_ ].*)?"
ERROR_NAME = rf"(?i)e_?({BAND})(mag)?|.*mag.*err.*|e(rr)?_.*mag.*|({BAND})_?err(or)?|err_?({BAND})"
COLOUR_NAME = rf"(?i)(?:.*[_ ])??\(?({BAND})(?:mag)?[-_m]?({BAND})(?:mag)?\)?_?0?(?:[_ ].*)?"

BRIGHTEST, FAINTEST = 3, 45  # of a survey's ordinary magnitudes
BEYOND = 80  # no magnitude is this large, but 99 less the extinction is
NO_MAGNITUDE = [(BEYOND, np.finfo(float).max), (np.finfo(float).min, -BEYOND)]
NO_COLOUR = [(value - 40.0, value + 40.0) for value in (99, -99, 999, -999, 9999, -9999)]  # one band is a placeholder
CODES = (0, -1, -9, -9.9, -9.99, -9.999)


def _uncoded(values: Array) -> Array:
    return values[(np.abs(values) < BEYOND) & ~np.isclose(values[:, None], CODES).any(axis=1)]


def is_magnitude(name: str, values: Array, unit: str | None, subtracted: bool) -> bool:
    """It has an apparent magnitude's values, and its name, its unit, its use or a cluster just under 99 agrees."""
    if unit and "mag" not in unit or not (np.abs(values - 20) < 15).any():
        return False
    core, beyond = _uncoded(values[:: 1 + len(values) // 20_000]), values[values >= BEYOND]
    # A catalogue of nearby stars reaches far brighter, so more is allowed where a magnitude is called one.
    brightest = -BRIGHTEST if unit or "mag" in name.lower() else BRIGHTEST
    if len(core) == 0 or np.mean((core > brightest) & (core < FAINTEST)) < 0.995 or (core % 1 == 0).all():
        return False
    dereddened = len(beyond) >= 3 and float(np.mean((beyond > 97) & (beyond < 100))) > 0.9
    declared = bool(unit or re.fullmatch(MAGNITUDE_NAME, name))
    return declared or dereddened or bool(subtracted and 10 < np.median(core) < 30 and not (beyond < 90).any())


def codes_below(magnitudes: Array) -> list[float]:
    """Those that no real magnitude of the column comes near: a few stars are as bright as 0 or -1."""
    brightest = _uncoded(magnitudes[magnitudes < FAINTEST / 4]).min(initial=np.inf)
    return [code for code in CODES if code < brightest - 2]


def is_magnitude_error(name: str, values: Array) -> bool:
    return bool(re.fullmatch(ERROR_NAME, name)) and len(values) > 0 and values.min() >= 0 and values.max() < 20


def _core(colours: Array) -> Array:
    return colours[~np.any([(colours >= low) & (colours <= high) for low, high in NO_COLOUR], axis=0)]


def is_colour(name: str, values: Array, unit: str | None) -> bool:
    bands = re.fullmatch(COLOUR_NAME, name)
    in_order = bands and any(re.search(rf"\b{bands[1]}\b.* {bands[2]}\b", each, re.I) for each in SYSTEMS)
    if not ("mag" in unit if unit else in_order or re.search("(?i)colou?r", name)):
        return False
    core = _core(values)
    return len(core) > 0 and float(np.mean(np.abs(core) <= 10)) >= 0.99


def colour_of_two_gaps(colours: Array) -> list[float]:
    """Two placeholders make a colour of exactly 0, which a finely measured colour never repeats."""
    core = _core(colours)
    zeros = int((core == 0).sum())
    return [0] if zeros > 1 and len(np.unique(core)) > 0.9 * (len(core) - zeros) > 100 else []
