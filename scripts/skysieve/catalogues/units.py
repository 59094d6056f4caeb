"""Bring a column from the unit that its file declares to the one that the study was trained in."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from skysieve.catalogues.source import Source
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError

NO_UNIT = ("", "-", "--", "---", "none", "null", "unitless", "dimensionless")
SPELLINGS = dict.fromkeys(("mag", "mags", "magnitude", "magnitudes"), "mag")
SPELLINGS |= dict.fromkeys(("nmgy", "nanomaggy", "nanomaggies"), "nmgy")
SPELLINGS |= dict.fromkeys(("deg", "degree", "degrees"), "deg") | dict.fromkeys(("day", "days"), "d")
SPELLINGS |= dict.fromkeys(("abmag", "ab mag", "mag(ab)"), "mag(AB)")


def declared_units(source: Source, given: dict[str, str]) -> dict[str, str]:
    """The file's own, unless the config gives others."""
    units = source.units | {source.column(name): unit for name, unit in given.items()}
    units = {name: str(unit).strip() for name, unit in units.items()}
    return {name: SPELLINGS.get(unit.lower(), unit) for name, unit in units.items() if unit.lower() not in NO_UNIT}


def _parse(text: str) -> Any:
    from astropy import units

    with warnings.catch_warnings(), units.add_enabled_units([units.photometric.nmgy]):
        warnings.simplefilter("ignore")
        for dialect in ("generic", "cds", "fits", "ogip"):
            with suppress(ValueError):
                return units.Unit(text, format=dialect)
    return None


def converter(source: Source, name: str, have: str | None, want: str | None) -> Callable[[Array], Array] | None:
    """None if the values can stay: the units agree, or one side declares none."""
    if not have or not want or have == want:
        return None
    if "mag" in (have, want) and have.startswith("mag(") != want.startswith("mag("):
        return None  # only one of them names its photometric system
    ours, theirs = _parse(want), _parse(have)
    if ours is None or theirs is None:
        if have.casefold() == want.casefold():
            return None
    elif theirs == ours:
        return None
    elif theirs.is_equivalent(ours):
        return partial(theirs.to, ours)
    raise SieveError(
        f"Column '{name}' of {source.path} is in '{have}', which cannot be converted to the '{want}' of the "
        f"labelled table. If the file's unit is wrong or misspelt, give the right one: `units: {{{name}: {want}}}`."
    )
