"""A table that is in memory already, as a source."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.binary import arrow_units, decoded
from skysieve.catalogues.described import from_table
from skysieve.catalogues.masks import with_side_masks
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source
from skysieve.core.errors import SieveError

NAME = Path("the table")  # in messages


def _from_arrow(table: pa.Table) -> Source:
    def read(names: Sequence[str]) -> Iterator[Batch]:
        for batch in table.select(names).to_batches(BATCH_ROWS):
            yield {name: decoded(batch[name]) for name in names}

    return Source(NAME, table.column_names, read, len(table), units=arrow_units(table.schema))


def _cells(series: Any) -> pa.Array:
    try:
        column = pa.array(series, from_pandas=True)
    except pa.ArrowInvalid, pa.ArrowTypeError, OverflowError:  # numbers and words in one column
        column = pa.array(series.map(str, na_action="ignore"), pa.string(), from_pandas=True)
    return decoded(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)


def _from_frame(frame: Any) -> Source:
    names = list(map(str, frame.columns.tolist()))

    def read(wanted: Sequence[str]) -> Iterator[Batch]:
        places = {name: at for at, name in enumerate(names)}
        kinds = frame.dtypes.tolist()
        doubles = [name for name in wanted if kinds[places[name]] == np.float64]
        # Together, since pandas takes longer to hand over a column than a short one takes to score.
        block = frame.take([places[name] for name in doubles], axis=1).to_numpy()
        whole = {name: pa.array(values, from_pandas=True) for name, values in zip(doubles, block.T, strict=True)}
        whole |= {name: _cells(frame.iloc[:, places[name]]) for name in wanted if name not in whole}
        for start in range(0, len(frame), BATCH_ROWS):
            yield {name: whole[name].slice(start, BATCH_ROWS) for name in wanted}

    return Source(NAME, names, read, len(frame))


def as_source(table: Any) -> Source:
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return _from_frame(table)
    if isinstance(table, pa.Table | pa.RecordBatch):
        return with_side_masks(_from_arrow(pa.table(table)))
    if hasattr(table, "colnames") or isinstance(table, Mapping) or isinstance(table, np.ndarray) and table.dtype.names:
        from astropy.table import Table

        is_one_row = isinstance(table, Mapping) and not any(map(np.shape, table.values()))
        return with_side_masks(from_table(NAME, Table([table] if is_one_row else table, copy=False)))
    raise SieveError(
        f"A {type(table).__name__} has no column names. Give a DataFrame, an astropy or Arrow table, a structured "
        "array, a dict of columns or a path."
    )
