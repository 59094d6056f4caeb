"""One type for each kept column: the narrowest that alters no value in any batch, part or tile."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.cells import BLANK, INFINITE, matches
from skysieve.catalogues.source import Batch

# Leading zeros, or more whole digits than a double holds, make text.
WHOLE_PART = r"[+-]?(0|[1-9]\d{0,14})"
SCIENTIFIC = rf"[+-]?(\d+\.?\d*|\.\d+)[eE][+-]?\d+|{INFINITE}"
SHORTEST = rf"{WHOLE_PART}(\.0?|\.\d*[1-9])?|[+-]?\.\d*[1-9]|{SCIENTIFIC}"
ANY_DECIMALS = rf"[+-]?\d{{1,15}}\.\d*|{WHOLE_PART}|[+-]?\.\d+|{SCIENTIFIC}"


class Misfit(Exception):
    """A kept column has a value that its type cannot hold."""


@dataclass(frozen=True)
class Kind:
    type: pa.DataType
    parsed: bool = False  # from the cells of a text file
    spelling: str = ""  # what those must look like, to be a double


def _parse(cells: pa.Array, kind: Kind) -> pa.Array | None:
    try:
        values = cells.cast(kind.type)
    except pa.ArrowInvalid:
        return None
    if kind.spelling:
        return values if matches(cells, kind.spelling).false_count == cells.null_count else None
    return values if values.cast(pa.string()).equals(cells) else None


def _cast(column: pa.Array, kind: pa.DataType) -> pa.Array | None:
    if column.type == kind:
        return column
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    numeric = [pa.types.is_integer(each) or pa.types.is_floating(each) for each in (column.type, kind)]
    if kind != pa.string() and not (all(numeric) and kind.bit_width == 64):
        return None
    try:
        return column.cast(kind)  # refuses to round
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return None


def _as_kind(column: pa.Array, kind: Kind) -> pa.Array | None:
    if not kind.parsed or pa.types.is_null(column.type):
        return _cast(column, kind.type)
    if kind.type == pa.string():
        return pc.utf8_trim_whitespace(column)
    if (values := _parse(column, kind)) is not None:
        return values
    return _parse(_filled(column), kind)


def _filled(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(matches(column, BLANK), None, column)


def _offers(column: pa.Array, typed: bool) -> list[Kind]:
    """Narrowest first. Decimals of one style cannot spell two ids, such as 752.1 and 752.10, with one value."""
    if typed:
        return [Kind(each) for each in (column.type, pa.int64(), pa.uint64(), pa.float64(), pa.string())]
    first = _filled(column).drop_null()[:1].to_pylist() or [""]
    fixed = rf"[+-]?\d{{0,15}}\.\d{{{len(first[0].partition('.')[2])}}}|{SCIENTIFIC}"
    doubles = [Kind(pa.float64(), True, spelling) for spelling in (SHORTEST, fixed, ANY_DECIMALS)]
    return [Kind(pa.int64(), True), Kind(pa.uint64(), True), *doubles, Kind(pa.string(), True)]


def _stays_distinct(batches: list[pa.Array]) -> bool:
    cells = pa.chunked_array(map(_filled, batches)).unique().drop_null()
    return len(cells.cast(pa.float64()).unique()) == len(cells)


def settle_kinds(names: Sequence[str], batches: Iterable[Batch], typed: bool, whole: bool) -> dict[str, Kind]:
    """`whole` says that these are all of the batches, and no sample."""
    offers: dict[str, list[Kind]] = {}
    unfilled = dict.fromkeys(names, Kind(pa.null()))
    decimals: dict[str, list[pa.Array]] = {name: [] for name in names}
    for batch in batches:
        for name, column in batch.items():
            if name not in offers and _cast(column, pa.null()) is not None:
                unfilled[name] = Kind(column.type) if typed else Kind(pa.int64(), True)  # gaps tell nothing
                continue
            offered = offers.get(name) or _offers(column, typed)
            offers[name] = [kind for kind in offered if _as_kind(column, kind) is not None] or offered[-1:]
            if any(kind.spelling for kind in offers[name]):
                decimals[name].append(column)
    for name, kinds in offers.items():
        if kinds[0].spelling == ANY_DECIMALS:
            if not whole:
                raise Misfit
            offers[name] = kinds if _stays_distinct(decimals[name]) else kinds[1:]
    return unfilled | {name: kinds[0] for name, kinds in offers.items()}


def beside(kept: Mapping[str, pa.Array], table: pa.Table, reserved: Sequence[str] = ()) -> pa.Table:
    """The kept columns come first. One whose name is taken gets a prefix."""
    taken = {name.casefold() for name in (*table.column_names, *reserved)}
    for name in reversed(list(kept)):
        title = name
        while title.casefold() in taken:
            title = f"input_{title}"
        taken |= {title.casefold()} if title != name else set()
        table = table.add_column(0, title, kept[name])
    return table


def convert(column: pa.Array, kind: Kind) -> pa.Array:
    if (values := _as_kind(column, kind)) is None:
        raise Misfit
    return values
