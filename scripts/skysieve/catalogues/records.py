"""From numpy's structured arrays, in memory or in a file, to Arrow columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.source import BATCH_ROWS, is_packed, open_bytes
from skysieve.core.arrays import Array

WIDEST_VECTOR = 200
BLOCK_BYTES = 2**25


def scalar_columns(dtype: np.dtype) -> dict[str, tuple[str, Any]]:
    """Name -> (field, index). A vector column `mag` is offered as `mag[0]`, `mag[1]` and so on."""
    columns: dict[str, tuple[str, Any]] = {}
    for field in dtype.names or ():
        shape = dtype[field].shape
        if dtype[field].base.kind in "cV":  # complex numbers and nested records
            continue
        if not shape:
            columns[field] = (field, ...)
        elif len(shape) == 1 and shape[0] <= WIDEST_VECTOR:
            columns |= {f"{field}[{index}]": (field, np.s_[:, index]) for index in range(shape[0])}
    return columns


def to_arrow(values: Array, mask: Array | None = None) -> pa.Array:
    if np.ma.isMaskedArray(values):
        values, mask = np.ma.getdata(values), np.ma.getmaskarray(values)
    if values.dtype.kind == "O":  # text of any length, or a list in each cell
        values = np.array([each.decode() if isinstance(each, bytes) else str(each) for each in values], str)
    column = pa.array(np.ascontiguousarray(values, values.dtype.newbyteorder("=")), mask=mask)
    if pa.types.is_binary(column.type):
        column = pc.utf8_rtrim_whitespace(column.cast(pa.string()))
    # These formats have no other way to write a gap in text.
    return pc.if_else(pc.equal(column, ""), None, column) if pa.types.is_string(column.type) else column


def rows_of_a_block(dtype: np.dtype) -> int:
    return max(1, min(BATCH_ROWS, BLOCK_BYTES // max(dtype.itemsize, 1)))


def blocks_of_records(path: Path, offset: int, dtype: np.dtype, rows: int) -> Iterator[Array]:
    step = rows_of_a_block(dtype)
    with open_bytes(path) as stream:
        stream.seek(offset)
        for start in range(0, rows, step):
            count = min(step, rows - start)
            if is_packed(path):
                yield np.frombuffer(stream.read(count * dtype.itemsize), dtype, count)
            else:  # mapped, so that the unused columns of a wide table are never copied
                yield np.asarray(np.memmap(stream, dtype, "r", offset + start * dtype.itemsize, count))
