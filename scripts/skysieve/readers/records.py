"""From numpy's structured arrays to Arrow columns."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.arrays import Array

WIDEST_VECTOR = 200


def scalar_columns(dtype: np.dtype) -> dict[str, tuple[str, Any]]:
    """Name -> (field, index). A vector column `mag` is offered as `mag[0]`, `mag[1]` and so on."""
    columns: dict[str, tuple[str, Any]] = {}
    for field in dtype.names or ():
        shape = dtype[field].shape
        if not shape:
            columns[field] = (field, ...)
        elif len(shape) == 1 and shape[0] <= WIDEST_VECTOR:
            columns |= {f"{field}[{index}]": (field, np.s_[:, index]) for index in range(shape[0])}
    return columns


def to_arrow(values: Array, mask: Array | None = None) -> pa.Array:
    if np.ma.isMaskedArray(values):
        values, mask = np.ma.getdata(values), np.ma.getmaskarray(values)
    column = pa.array(np.ascontiguousarray(values, values.dtype.newbyteorder("=")), mask=mask)
    if pa.types.is_binary(column.type):
        return pc.utf8_rtrim_whitespace(column.cast(pa.string()))
    return column
