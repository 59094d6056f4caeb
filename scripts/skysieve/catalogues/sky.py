"""A table's positions, as unit vectors. Those have no seam at RA 0 and no poles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues import cells
from skysieve.catalogues.positions import DEC, RA, is_named
from skysieve.catalogues.source import Batch, Source
from skysieve.catalogues.units import converter, declared_units
from skysieve.core.arrays import Array
from skysieve.core.errors import NoColumn, SieveError

IN_PARTS = ("RAh", "RAm", "RAs", "DE-", "DEd", "DEm", "DEs")  # as CDS tables have them
GALACTIC = (r"(?i)(.*_)?(g_?lon|gal_?l(ong?)?)(_.*)?|l|lii", r"(?i)(.*_)?(g_?lat|gal_?(b|lat))(_.*)?|b|bii")
SEXAGESIMAL = (
    r"^(?P<sign>[+\-−]?) *(?P<whole>\d{1,3})(?P<mark>[ :hd°]) *(?P<minutes>[0-5]?\d(?:\.\d*)?)"
    r"(?:[ :m'′] *(?P<seconds>(?:[0-5]?\d|60)(?:\.\d*)?)?[s\"″]?)?$"
)
HOURS = ("h", "hr", "hour", "hours", "hourangle")


@dataclass
class Place:
    columns: list[str]
    is_galactic: bool
    units: list[str | None]


def _by_ucd(source: Source, word: str) -> list[str]:
    found = [name for name in source.names if re.match(rf"(?i){word}(_main)?(;|$)", source.ucds.get(name, ""))]
    return sorted(found, key=lambda name: "main" not in source.ucds[name].lower())


def _usual(source: Source) -> list[str]:
    """The main position if the file says which that is, or else the plainest names. B1950 would be far off."""
    names = sorted((name for name in source.names if "1950" not in name), key=len)
    declared = (_by_ucd(source, f"pos.eq.{axis}") for axis in ("ra", "dec"))
    across, up = ([name for name in each if name in names] for each in declared)
    if not (across and up):
        across, up = ([name for name in names if is_named(name, pattern)] for pattern in (RA, DEC))
        # Of several pairs, the two that lie side by side.
        up.sort(key=lambda name: bool(across) and source.names.index(name) != source.names.index(across[0]) + 1)
    if across and up:
        return [across[0], up[0]]
    if all(map(source.find, IN_PARTS)):
        return list(map(source.column, IN_PARTS))
    across, up = ([name for name in names if re.fullmatch(pattern, name)] for pattern in GALACTIC)
    if across and up and not (across[0].lower() == "l" and (across[0], up[0]) != ("l", "b")):  # L and B are bands
        return [across[0], up[0]]
    raise NoColumn(f"{source.path} has no J2000 position under a usual name. Name it, as in `position: [x, y]`.")


def place_of(source: Source, named: Sequence[str] | None, given_units: dict[str, str]) -> Place:
    columns = list(map(source.column, named)) if named else _usual(source)
    units = declared_units(source, {name: unit for name, unit in given_units.items() if source.find(name)})
    is_galactic = bool(re.fullmatch(GALACTIC[0], columns[0])) or "galactic" in source.ucds.get(columns[0], "")
    return Place(columns, is_galactic, list(map(units.get, columns)))


def _sexagesimal(source: Source, name: str, text: pa.Array, is_ra: bool) -> Array:
    parts = pc.extract_regex(text := cells.trimmed(text), SEXAGESIMAL)
    if parts.null_count:
        raise SieveError(
            f"Column '{name}' of {source.path} has {text.filter(parts.is_null())[0].as_py()!r}, which is no position "
            "in degrees or sexagesimal. Name the right columns with `position`."
        )
    whole, minutes, seconds = (cells.numbers(parts.field(each))[0] for each in ("whole", "minutes", "seconds"))
    sign = np.where(cells.matches(parts.field("sign"), "[-−]"), -1, 1)
    in_hours = is_ra & ~np.asarray(cells.matches(parts.field("mark"), "[d°]"))
    if (whole[in_hours] > 24).any():
        raise SieveError(f"Column '{name}' of {source.path} has a right ascension past 24 hours. Give it in degrees.")
    return sign * (whole + minutes / 60 + np.nan_to_num(seconds) / 3600) * np.where(in_hours, 15, 1)


def _degrees(source: Source, name: str, column: pa.Array, unit: str | None, is_ra: bool) -> Array:
    values, is_text = cells.numbers(column)
    if unit and unit.lower() in HOURS:
        values = values * 15
    elif unit and ":" not in unit and (convert := converter(source, name, unit, "deg")):
        values = convert(values)
    if is_text is not None:
        values = values.copy()
        values[is_text] = _sexagesimal(source, name, column.filter(is_text), is_ra)
    return values


def _from_parts(columns: list[pa.Array]) -> tuple[Array, Array]:
    hours, minutes, seconds, _, degrees, arcminutes, arcseconds = (cells.numbers(each)[0] for each in columns)
    sign = np.where(cells.matches(cells.trimmed(columns[3]), "[-−]"), -1, 1)
    return 15 * (hours + minutes / 60 + seconds / 3600), sign * (degrees + arcminutes / 60 + arcseconds / 3600)


def _to_equatorial(vectors: Array) -> Array:
    from astropy.coordinates import SkyCoord

    axes = SkyCoord([0, 90, 0], [0, 0, 90], unit="deg", frame="galactic").icrs.cartesian.xyz.value
    return vectors @ axes.T


def vectors_of(source: Source, place: Place, batch: Batch) -> Array:
    """Rows x 3. NaN for a row whose position is a gap, or a placeholder such as -999."""
    if len(place.columns) == len(IN_PARTS):
        across, up = _from_parts([batch[name] for name in place.columns])
    else:
        axes = zip(place.columns, place.units, (not place.is_galactic, False), strict=True)
        across, up = (_degrees(source, name, batch[name], unit, is_ra) for name, unit, is_ra in axes)
    is_real = (np.abs(across) < 720) & (np.abs(up) <= 90 + 1e-6)  # a field across RA 0 may count on past 360
    across, up = np.radians(np.where(is_real, across, np.nan)), np.radians(np.where(is_real, up, np.nan))
    ring = np.cos(up)
    vectors = np.array([ring * np.cos(across), ring * np.sin(across), np.sin(up)]).T
    return _to_equatorial(vectors) if place.is_galactic else vectors
