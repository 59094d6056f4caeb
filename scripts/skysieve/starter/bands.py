"""Colours from magnitudes, and ratios from fluxes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skysieve.starter.roles import is_uncertainty
from skysieve.starter.sample import Column

# Each system's bands, with their wavelengths in microns.
SYSTEMS = {
    "GALEX": {"fuv": 0.15, "nuv": 0.23},
    "Sloan": {"u": 0.35, "g": 0.48, "r": 0.62, "i": 0.76, "z": 0.9, "y": 1.0},
    "Johnson": {"u": 0.36, "b": 0.44, "v": 0.55, "r": 0.66, "i": 0.8},
    "Gaia": {"bp": 0.51, "g": 0.64, "rp": 0.78},
    "near infrared": {"j": 1.24, "h": 1.66, "k": 2.16, "ks": 2.16},
    "WISE": {"w1": 3.4, "w2": 4.6, "w3": 12, "w4": 22},
    "IRAC": {"ch1": 3.6, "ch2": 4.5, "ch3": 5.8, "ch4": 8},
}
BANDS = "|".join(sorted({band for bands in SYSTEMS.values() for band in bands}, key=lambda band: (-len(band), band)))
KINDS = "mag|flux|mpro|mean|psf|kron|aper|petro"
BAND = rf"(?i)(?:(?<![a-z])|(?<=mag)|(?<=flux))({BANDS}|f\d{{3}}[wmn])(?=[^a-z]|$|{KINDS})"
# What may stand beside a band in a magnitude's name, where nothing else says that it is one.
QUALIFIERS = r"(?i)([\W_0]|m|dered|psf|c?model|auto|aper|ab|cor|sdss|ps1|lsst|des|hsc|gaia|2mass|tmass|wise|galex)*"
FLUX_UNIT = r"(?i).*(jy|erg|w ?[/.] ?m|nmgy|maggi)"
NO_FLUX = r"(?i).*(snr|s/n|over|ratio|frac|radius|log|chi|flag)"
RARE = 0.02  # a colour or a ratio that fewer rows have is left out


@dataclass
class Magnitude:
    column: Column
    family: str  # its name less the band: psfMag_g and psfMag_r are of one
    system: str
    wavelength: float


def _term(column: Column) -> str:
    is_plain = re.fullmatch(r"[^\W\d]\w*(\[\d+\])?", column.name) and column.name.lower() not in (
        "in",
        "or",
        "and",
        "not",
    )
    return column.name if is_plain else f"`{column.name}`"


def _is_flux(column: Column) -> bool:
    known = column.known
    if re.match(NO_FLUX, column.name) or "mag" in column.name.lower() or np.median(known) < 0:
        return False
    if column.declares(r"phot\.(flux|count)") or re.match(FLUX_UNIT, column.unit):
        return True
    low, middle, high = np.quantile(known, [0.05, 0.5, 0.95])
    is_named = re.fullmatch(r"(?i)f(nu)?_.+|f[a-z\d]{1,3}", column.name) and high - middle > 3 * (middle - low)
    return "flux" in column.name.lower() or bool(is_named and not column.is_whole)


def _system(band: str, letters: str, name: str, every_band: set[str]) -> str:
    if band == "g" and every_band & {"bp", "rp"} and (letters == "G" or re.search("(?i)gaia|phot_g", name)):
        return "Gaia"
    if band in SYSTEMS["Johnson"] and letters.isupper() and every_band & {"b", "v"}:
        return "Johnson"
    return next((system for system, bands in SYSTEMS.items() if band in bands), "space")


def _magnitudes(columns: list[Column]) -> list[Magnitude]:
    found = []
    plausible = [each for each in columns if 4 < np.median(each.known) < 35 and not each.is_whole]
    matches = [re.search(BAND, each.name) for each in plausible]
    every_band = {match[1].lower() for match in matches if match}
    for place, (column, match) in enumerate(zip(plausible, matches, strict=True)):
        is_declared = column.declares(r"phot\.mag") or bool(re.search(r"(?i)mag(?!n?et|nif)|mpro", column.name))
        is_declared = is_declared or bool(match and "mag" in column.unit and "arcsec" not in column.unit)
        family = column.name[: match.start()] + column.name[match.end() :] if match else re.sub(r"\d+", "", column.name)
        if match and (is_declared or re.fullmatch(QUALIFIERS, family)):
            system = _system(band := match[1].lower(), match[1], column.name, every_band)
            wavelength = SYSTEMS[system][band] if system in SYSTEMS else int(band[1:4]) / (100 if band < "f2" else 1000)
            found.append(Magnitude(column, family.lower(), system, wavelength))
        elif is_declared:  # such as mag[0] and mag[1], which go in the file's order
            found.append(Magnitude(column, family, family, 100.0 + place))
    return found


def _by_system(magnitudes: list[Magnitude]) -> tuple[list[list[Magnitude]], list[tuple[Magnitude, Magnitude]]]:
    """Each system's bands from blue to red; and each other measure of a band, such as psf beside model, with it."""
    sizes, first, repeats = Counter(each.family for each in magnitudes), dict[tuple[str, float], Magnitude](), []
    for each in sorted(magnitudes, key=lambda each: (-sizes[each.family], "model" not in each.family)):
        if (main := first.setdefault((each.system, each.wavelength), each)) is not each:
            repeats.append((each, main))
    systems = defaultdict(list)
    for each in sorted(first.values(), key=lambda each: each.wavelength):
        systems[each.system].append(each)
    return list(systems.values()), repeats


def _middle(bands: list[Magnitude]) -> Magnitude:
    return bands[len(bands) // 2]


def _has_gaps(columns: list[Column]) -> bool:
    return any(np.isnan(each.values).any() for each in columns)


def _colours(magnitudes: list[Magnitude]) -> list[str]:
    systems, pairs = _by_system(magnitudes)
    neighbours = [pair for bands in systems for pair in pairwise(bands)]
    for blue, red in pairwise(systems):
        neighbours.append(
            (blue[-1], red[0]) if blue[-1].wavelength < red[0].wavelength else (_middle(blue), _middle(red))
        )
    # With gaps, a row may have one band and no colour.
    kept = magnitudes if _has_gaps([each.column for each in magnitudes]) else [_middle(max(systems, key=len))]
    colours = [(a.column, b.column) for a, b in neighbours + pairs]
    measured = [(a, b) for a, b in colours if np.isfinite(a.values - b.values).mean() > RARE]
    return [*(f"{_term(a)}-{_term(b)}" for a, b in measured), *(each.column.name for each in kept)]


def _ratios(fluxes: list[Column], magnitude: Column | None) -> list[str]:
    """A negative flux is a measurement, and has no logarithm. Such bands are divided by the best measured one."""
    positive = [each for each in fluxes if (each.known > 0).all()]
    best = max(fluxes, key=lambda each: (np.mean(each.values > 0), np.median(each.known)))
    together = [(a, b) for a, b in pairwise(positive) if np.isfinite(a.values + b.values).mean() > RARE]
    found = [f"log10({_term(b)}/{_term(a)})" for a, b in together]
    found += [f"{_term(each)}/{_term(best)}" for each in fluxes if each is not best and not (each.known > 0).all()]
    found += [f"log10({_term(each)})" if (each.known > 0).all() else each.name for each in fluxes]
    if magnitude and (best.known > 0).all() and not re.search(BAND, best.name):  # such as X-ray to optical
        found.append(f"log10({_term(best)})+0.4*{_term(magnitude)}")
    return found


def features_of(columns: list[Column]) -> list[str]:
    """Photometry first, and then the other columns as they are."""
    values = [each for each in columns if each.kind == "numbers" and not is_uncertainty(each) and "`" not in each.name]
    fluxes = list(filter(_is_flux, values))
    magnitudes = _magnitudes([each for each in values if each.name not in {flux.name for flux in fluxes}])
    best = max((each.column for each in magnitudes), key=lambda each: len(each.known), default=None)
    found = (_colours(magnitudes) if magnitudes else []) + (_ratios(fluxes, best) if fluxes else [])
    used = {each.name for each in fluxes} | {each.column.name for each in magnitudes}
    # The table may have some of these colours as columns already.
    return list(dict.fromkeys(found + [each.name for each in columns if each.name not in used]))
