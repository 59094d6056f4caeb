"""What a cell means: a number, a label, or nothing."""

import re
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.core.arrays import Array

NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eEdD][+-]?\d+)?"
# What surveys, databases and spreadsheets write for "no value".
BLANK = r"(?i:|-+|–|—|\.+|…|\?|\*+|[+-]?nan|na|n/a|null|none|indef|masked|\\n|\\nodata|#n/a|#(div/0|value|num|ref)!)"
INFINITE = r"(?i:[+-]?inf(inity)?)"
PADDING = " \t\u00a0\"'"


def is_text(column: pa.Array) -> bool:
    kinds = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
    return column.type in kinds or pa.types.is_fixed_size_binary(column.type)


def may_hold_numbers(column: pa.Array) -> bool:
    """False for lists, times and raw bytes."""
    kind = column.type
    return (
        pa.types.is_string(kind)
        or pa.types.is_large_string(kind)
        or pa.types.is_decimal(kind)
        or (pa.types.is_primitive(kind) and not pa.types.is_temporal(kind))
    )


def trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(column.cast(pa.string()), PADDING + "\0")


def matches(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^({pattern})$").fill_null(False)


def numbers(column: pa.Array) -> tuple[Array, Array | None]:
    """The values, NaN where there is none, and a mask of the cells that hold text instead (or None)."""
    try:
        doubles = column if column.type == pa.float64() else column.cast(pa.float64(), safe=False)
        return doubles.to_numpy(zero_copy_only=False), None
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        cells = pc.replace_substring(trimmed(column), "\u2212", "-")
    numeric = matches(cells, NUMBER)
    values = pc.replace_substring_regex(pc.if_else(numeric, cells, None), "[dD]", "e").cast(pa.float64())
    values = values.to_numpy(zero_copy_only=False).copy()
    for word, value in (("true", 1), ("false", 0)):
        values[matches(cells, f"(?i:{word})").to_numpy(zero_copy_only=False)] = value
    empty = pc.or_(matches(cells, f"{BLANK}|{INFINITE}"), cells.is_null()).to_numpy(zero_copy_only=False)
    text = np.isnan(values) & ~empty
    return values, text if text.any() else None


def whole_numbers(column: pa.Array, values: Array) -> Array:
    """`values` with those too long for a double, such as ids and 64-bit flags, as exact Python integers."""
    if pa.types.is_floating(column.type):
        return values
    if not len(long := np.flatnonzero((np.abs(values) >= 2**53) & (np.abs(values) <= 2**64))):
        return values
    exact = values.astype(object)
    for row, cell in zip(long, map(label, column.take(long).to_pylist()), strict=True):
        exact[row] = int(cell) if cell and cell.lstrip("-").isdigit() else values[row]
    return exact


def comparable(column: pa.Array) -> Array:
    """A number for each cell that is the same for equal cells: its value, or a hash of its text or long id."""
    values, text = numbers(column)
    hashed = np.flatnonzero((np.abs(values) >= 2**53) | (False if text is None else text))
    values = values.copy()
    values[hashed] = [zlib.crc32(str(cell).encode()) for cell in column.take(hashed).to_pylist()]
    return values


def means_blank(name: str | None) -> bool:
    # These three are blanks among numbers, but a class may well be called so.
    return name is None or bool(re.fullmatch(BLANK, name)) and name.casefold() not in ("none", "-", "?")


def label(value: object) -> str | None:
    """One spelling for a label, whether it came as text, bytes, a number or a boolean. None for an empty cell."""
    text = (value.decode() if isinstance(value, bytes) else str(value)).strip(PADDING + "\0")
    if value is None or not text:
        return None
    if text.casefold() in ("true", "false"):
        return text.casefold()
    if whole := re.fullmatch(r"([+-]?\d+)(\.0*)?", text):
        return str(int(whole[1]))
    return text


def distinct_labels(column: pa.Array) -> tuple[Array, Array]:
    """The label of each distinct cell, and which of them each row has."""
    if pa.types.is_null(column.type):
        return np.full(1, None), np.zeros(len(column), int)
    encoded = column.dictionary_encode(null_encoding="encode")
    spelled = np.array([label(value) for value in encoded.dictionary.to_pylist()], dtype=object)
    return spelled, encoded.indices.to_numpy()


def labels(column: pa.Array) -> Array:
    """Labels as an object array, None for an empty cell. Words such as null are still there: see `means_blank`."""
    spelled, which = distinct_labels(column)
    return spelled[which]
