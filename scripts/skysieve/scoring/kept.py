"""Types for the kept columns of a text file, settled over the whole file so that no value is altered."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from skysieve.readers.cells import BLANK, matches
from skysieve.readers.source import Source

# Narrowest first. Leading zeros in a whole number, or more digits than a double holds, make text.
KINDS = {
    pa.int64(): r"0|-?[1-9]\d*",
    pa.uint64(): r"0|[1-9]\d*",
    pa.float64(): r"[+-]?(0|[1-9]\d{0,14}|\d+\.\d*|\.\d+)([eE][+-]?\d+)?",
}


def _filled(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(matches(column, BLANK), None, column)


def _holds(kind: pa.DataType, cells: pa.Array) -> bool:
    try:
        return pc.all(matches(cells, KINDS[kind]), min_count=0).as_py() and cells.cast(kind) is not None
    except pa.ArrowInvalid:  # out of range
        return False


def settle_types(source: Source, names: Sequence[str]) -> dict[str, pa.DataType]:
    if source.typed or not names:
        return {}
    possible = {name: list(KINDS) for name in names}
    for batch in source.batches(names):
        for name, column in batch.items():
            cells = _filled(column).drop_null()
            possible[name] = [kind for kind in possible[name] if _holds(kind, cells)]
    return {name: kinds[0] if kinds else pa.string() for name, kinds in possible.items()}


def convert(column: pa.Array, kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        return column
    return pc.utf8_trim_whitespace(column) if kind == pa.string() else _filled(column).cast(kind)
