"""What a cell means: a number, a label, or nothing."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.arrays import Array

NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eEdD][+-]?\d+)?"
# What surveys, databases and spreadsheets write for "no value".
BLANK = r"(?i:|-+|–|—|\.+|…|\?|\*+|[+-]?nan|na|n/a|null|none|indef|masked|\\n|\\nodata|#n/a|#(div/0|value|num|ref)!)"
INFINITE = r"(?i:[+-]?inf(inity)?)"
PADDING = " \t\u00a0\"'"


def is_text(column: pa.Array) -> bool:
    kinds = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
    return column.type in kinds or pa.types.is_fixed_size_binary(column.type)


def is_scalar(column: pa.Array) -> bool:
    return not pa.types.is_nested(column.type)


def trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(column.cast(pa.string()), PADDING + "\0")


def matches(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^({pattern})$").fill_null(False)


def numbers(column: pa.Array) -> tuple[Array, Array | None]:
    """The values, NaN where there is none, and a mask of the cells that hold text instead (or None)."""
    try:
        return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False), None
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cells = pc.replace_substring(trimmed(column), "\u2212", "-")
    numeric = matches(cells, NUMBER)
    values = pc.replace_substring_regex(pc.if_else(numeric, cells, None), "[dD]", "e").cast(pa.float64())
    values = values.to_numpy(zero_copy_only=False).copy()
    for word, value in (("true", 1), ("false", 0)):
        values[matches(cells, f"(?i:{word})").to_numpy(zero_copy_only=False)] = value
    empty = pc.or_(matches(cells, f"{BLANK}|{INFINITE}"), cells.is_null()).to_numpy(zero_copy_only=False)
    text = np.isnan(values) & ~empty
    return values, text if text.any() else None


def label(value: object) -> str | None:
    """One spelling for a label, whether it came as text, bytes, a number or a boolean."""
    text = (value.decode() if isinstance(value, bytes) else str(value)).strip(PADDING + "\0")
    # These three are blanks among numbers, but a class may well be called so.
    if value is None or (re.fullmatch(BLANK, text) and text.casefold() not in ("none", "-", "?")):
        return None
    if text.casefold() in ("true", "false"):
        return text.casefold()
    if whole := re.fullmatch(r"([+-]?\d+)(\.0*)?", text):
        return str(int(whole[1]))
    return text


def labels(column: pa.Array) -> Array:
    """Labels as an object array, None where there is none."""
    encoded = column.dictionary_encode(null_encoding="encode")
    spelled = np.array([label(value) for value in encoded.dictionary.to_pylist()], dtype=object)
    return spelled[encoded.indices.to_numpy()]
