"""Types for the kept columns of a text file: the narrowest that alters no value in the whole file."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from skysieve.readers.cells import BLANK, matches
from skysieve.readers.source import Batch

KINDS = (pa.int64(), pa.uint64(), pa.float64())  # narrowest first
# Leading zeros in a whole number, or more digits than a double holds, make text.
FITS_A_DOUBLE = r"[+-]?(0|[1-9]\d{0,14}|\d+\.\d*|\.\d+)([eE][+-]?\d+)?"


class Misfit(Exception):
    """A kept column has a value that its type cannot hold."""


def _cast(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        values = cells.cast(kind)
    except pa.ArrowInvalid:
        return None
    if kind == pa.float64():
        return values if matches(cells, FITS_A_DOUBLE).false_count == cells.null_count else None
    return values if values.cast(pa.string()).equals(cells) else None


def _as_numbers(column: pa.Array, kind: pa.DataType) -> pa.Array | None:
    if (values := _cast(column, kind)) is not None:
        return values
    column = pc.utf8_trim_whitespace(column)
    return _cast(pc.if_else(matches(column, BLANK), None, column), kind)


def settle_types(batches: Iterable[Batch]) -> dict[str, pa.DataType]:
    possible: dict[str, list[pa.DataType]] = {}
    for batch in batches:
        for name, column in batch.items():
            possible[name] = [kind for kind in possible.get(name, KINDS) if _as_numbers(column, kind) is not None]
    return {name: kinds[0] if kinds else pa.string() for name, kinds in possible.items()}


def convert(column: pa.Array, kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        return column
    if (values := pc.utf8_trim_whitespace(column) if kind == pa.string() else _as_numbers(column, kind)) is None:
        raise Misfit
    return values
