"""What each column is for, by its name, its UCD and its values."""

import re

import numpy as np

from skysieve.catalogues.positions import DEC, LATITUDE, LONGITUDE, RA, is_named
from skysieve.core.arrays import Array
from skysieve.starter.sample import Column

POSITION, IDENTIFIER, MIXED = "positions", "identifiers and bookkeeping", "numbers mixed with text"
POSITION_WORD = rf"{RA}|{DEC}|{LONGITUDE}|{LATITUDE}|ra[hms]|de[dms]|c(lon|lat)|htm(id)?|healpix|hpx"
POSITION_NAME = r"(?i)[xy](win|psf|peak|min|max)?_(image|world)|c[xyz]|[xy]_?(pos|pix|centroid)|(row|col)c|.*\.(l|b)"
BOOKKEEPING = (
    r".*(obj|object|source|spec|row|fib(er|re)|plate|star|solution|target|brick|tile|[_ ])_?id"
    r"|id([_ ].*)?|index|recno|row|seq|number|column\d+|unnamed.*"
    r"|run|rerun|camcol|field|plate|tile|tract|patch|[mhb]?jd|epoch.*"
    r"|.*\.(jd1|jd2|mask)"  # the parts in which astropy saves its times and masks
)
SOURCE_OF_A_ROW = r"(.*[_ ])?(name|designation|ref(erence)?s?|bibcode|comments?|url|file(name)?|date)([_ ].*)?"
SPECTROSCOPIC = r"(?i)redshift|z_?spec|spec_?z"
ERROR_MARKS = (r"^e_?", r"err(or)?", r"unc(ertainty)?", r"sig(ma|com)?", r"ivar", r"_e$")
FEWEST_VALUES = 10


def _is_galactic(column: Column, names: set[str]) -> bool:
    """A bare `l` or `b`, beside the other."""
    pair = {"l": "b", "b": "l", "lii": "bii", "bii": "lii", "gal_l": "gal_b", "gal_b": "gal_l"}
    return pair.get(column.name.lower()) in names and not column.is_category and "mag" not in column.unit


def _is_position(column: Column, names: set[str]) -> bool:
    if column.declares(r"pos\.(eq|galactic|ecliptic|supergalactic|healpix|cartesian)"):
        return True
    is_angle = column.name.lower() in ("alpha", "delta") and {"alpha", "delta"} <= names
    return (
        is_named(column.name, POSITION_WORD)
        or is_angle
        or bool(re.fullmatch(POSITION_NAME, column.name))
        or _is_galactic(column, names)
    )


def is_unique(column: Column) -> bool:
    return len(np.unique(column.known)) > 0.9 * len(column.values)


def _is_identifier(column: Column) -> bool:
    known = column.known
    if column.is_category:
        has_many = len(column.levels) > max(20, 0.5 * len(known))
        return has_many or bool(re.fullmatch(f"{SOURCE_OF_A_ROW}|{BOOKKEEPING}", column.name, re.I))
    if column.declares(r"time\.epoch") or re.fullmatch(BOOKKEEPING, column.name, re.I):
        return True
    if not (column.is_whole and len(known)):
        return False
    is_serial = is_unique(column) and (bool((np.diff(known) > 0).all()) or np.ptp(known) < 2 * len(known))
    is_long = 1e9 < np.median(known) < 2**64
    return is_serial or is_long or column.declares(r"meta\.(id|record|ref|bib)") or "index" in column.name.lower()


def _unlabelled_lack(column: Column, unlabelled: Array) -> bool | None:
    """None if too few rows are unlabelled to tell."""
    if unlabelled.sum() < 2 * FEWEST_VALUES:
        return None
    has = ~np.isnan(column.values)
    return bool(has[unlabelled].mean() < 0.02 * has[~unlabelled].mean())


def objection(column: Column, names: set[str], unlabelled: Array) -> str | None:
    """Why a column is no feature. `names` are the table's, in lower case."""
    known, is_lacked = column.known, _unlabelled_lack(column, unlabelled)
    faults = {
        "times, lists and coordinates": column.kind == "other",
        POSITION: _is_position(column, names),
        IDENTIFIER: _is_identifier(column),
        "bounds of other columns": column.name[:2] in ("b_", "B_") and column.name[2:].lower() in names,
        MIXED: column.kind == "mixed",
        "nearly empty": (~np.isnan(column.values[~unlabelled])).sum() < FEWEST_VALUES,
        "constant": len(known) == len(column.values) and np.ptp(known) == 0,
        "the unlabelled rows lack it": is_lacked,
        "spectroscopic, so unlabelled objects lack it": is_lacked is None and re.fullmatch(SPECTROSCOPIC, column.name),
    }
    return next((reason for reason, holds in faults.items() if holds), None)


def _bare(name: str) -> str:
    return re.sub(r"[_ ]", "", name).lower()


def _stems(error: str) -> list[str]:
    """The names that its value could have."""
    stems = [re.sub(f"(?i){mark}", "", error, count=1) for mark in ERROR_MARKS]
    stems += [re.sub(r"(?i)^e(?=[_\d])", "f", error), re.sub(r"_cmsig$", "_m", error)]  # EAZY's and 2MASS's
    stems += [re.sub(r"(?i)err(or)?", word, error, count=1) for word in ("mag", "flux")]
    return [stem for stem in stems if stem != error]


def is_error_of(name: str, value: str) -> bool:
    return _bare(value) in map(_bare, _stems(name))


def uncertainties(columns: list[Column]) -> dict[str, str]:
    """The value that each error belongs to, as in e_G, G_err, w1sigmpro and mag_err_u."""
    numeric = [each for each in columns if each.kind == "numbers"]
    by_name = {_bare(each.name): each.name for each in numeric} | {each.name: each.name for each in numeric}
    found = {}
    for before, column in zip([None, *numeric], numeric, strict=False):
        values = [by_name.get(stem) or by_name.get(_bare(stem)) for stem in _stems(column.name)]
        if before and before.ucd and column.ucd == f"stat.error;{before.ucd}":  # an error follows its value
            values.append(before.name)
        if (value := next(filter(None, values), None)) and (column.known >= 0).all():
            found[column.name] = value
    return {error: value for error, value in found.items() if value not in found}


def is_uncertainty(column: Column) -> bool:
    return column.declares(r"stat\.(error|stdev|variance)") or bool(
        re.match(r"(?i)e_|.*(err|unc|sig|ivar)", column.name)
    )


def is_bit_field(column: Column) -> bool:
    is_code = column.declares(r"meta\.code") or re.search(r"(?i)fla?gs?($|[_ ])|bits", column.name)
    return bool(is_code) and column.kind == "numbers" and column.is_whole and len(np.unique(column.known)) > 2
