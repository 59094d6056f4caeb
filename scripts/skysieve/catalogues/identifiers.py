"""Pair two tables by a key, however each of them spells it."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues import cells
from skysieve.catalogues.source import Source
from skysieve.core.arrays import Array
from skysieve.core.errors import SieveError

ROUNDED = r"\d\.\d+[eE]\+?(1[1-9]|2\d)"  # what a spreadsheet leaves of a long id


def spelled(source: Source, name: str, column: pa.Array) -> pa.Array:
    """As text, so that 12, 12.0 and ' 012' agree, and so do 'HD  12' and 'HD 12'."""
    if pa.types.is_floating(column.type):
        values, exact = cells.numbers(column)[0], 2.0 ** (np.finfo(column.type.to_pandas_dtype()).nmant + 1)
        if (np.abs(values) > exact).any():
            raise _rounded(source, name)
        column = pa.array(values, mask=np.isnan(values))
        column = column if np.nansum(values % 1) else column.cast(pa.int64())
    if pa.types.is_integer(column.type):
        return column.cast(pa.string())
    text = pc.replace_substring_regex(cells.trimmed(column), r"\s\s+", " ")
    if cells.matches(text, ROUNDED).true_count:
        raise _rounded(source, name)
    text = pc.replace_substring_regex(text, r"^\+?0*(\d+)(\.0*)?$", r"\1")
    return pc.if_else(cells.matches(text, cells.BLANK), None, text)


def _rounded(source: Source, name: str) -> SieveError:
    return SieveError(
        f"The ids in '{name}' of {source.path} were saved as floating-point numbers, which are too short for them. "
        "Save them as whole numbers or text, or match by position."
    )


def coded(held: Iterable[pa.Array], streamed: Iterable[pa.Array]) -> list[tuple[Array, Array]]:
    """For each side: the rows whose key the held side has, and a number for that key."""
    held = list(held)
    known, found = pa.chunked_array(held, pa.string()).drop_null().unique(), []
    for side in (held, streamed):
        rows, codes, start = [np.zeros(0, int)], [np.zeros(0, int)], 0
        for batch in side:
            places = pc.index_in(batch, known).fill_null(-1).to_numpy()
            rows.append(start + np.flatnonzero(places >= 0))
            codes.append(places[places >= 0])
            start += len(batch)
        found.append((np.concatenate(rows), np.concatenate(codes)))
    return found
