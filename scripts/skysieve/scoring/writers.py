"""Write scored batches as they come. To add a format, add an entry to WRITERS and to the schema."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from skysieve.errors import SieveError
from skysieve.readers.cells import is_text
from skysieve.readers.source import BATCH_ROWS
from skysieve.spreadsheet import FORMULA, PLAIN_NUMBER, inert


def write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    # Numbers hardly repeat, and looking for repeats among them is most of the cost of writing.
    text = [field.name for field in first.schema if is_text(field)]
    with pq.ParquetWriter(path, first.schema, use_dictionary=text) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _inert(column: Any) -> Any:
    if not is_text(column):
        return column
    column = column.cast(pa.string())
    risky = pc.and_not(pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, PLAIN_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def write_csv(tables: Iterator[pa.Table], path: Path) -> None:
    with path.open("wb") as stream:
        for index, table in enumerate(tables):
            safe = pa.table(list(map(_inert, table.columns)), names=list(map(inert, table.column_names)))
            csv.write_csv(safe, stream, csv.WriteOptions(include_header=index == 0))


def _fits_column(field: pa.Field, width: int, has_nulls: bool) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """The column's FITS description, and the function that gives its stored values."""
    if is_text(field):
        return {"format": f"{width}A"}, lambda c: c.cast(pa.binary()).fill_null(b"").to_numpy(False).astype("S")
    if pa.types.is_boolean(field.type):
        return {"format": "L"}, lambda c: pc.if_else(c, ord("T"), ord("F")).fill_null(0).to_numpy()
    if field.type == pa.uint64():
        described = {"format": "K", "bzero": 2**63, "null": 2**63 - 1 if has_nulls else None}
        top = pa.scalar(2**64 - 1, pa.uint64())
        return described, lambda c: (c.fill_null(top).to_numpy() ^ np.uint64(2**63)).view(np.int64)
    if pa.types.is_integer(field.type):
        described = {"format": "K", "null": -(2**63) if has_nulls else None}
        return described, lambda c: c.cast(pa.int64()).fill_null(-(2**63)).to_numpy()
    if pa.types.is_floating(field.type):
        return {"format": "D" if field.type == pa.float64() else "E"}, lambda c: c.to_numpy(False)
    raise SieveError(f"FITS cannot hold the {field.type} column '{field.name}'. Use `format: parquet`.")


def write_fits(tables: Iterator[pa.Table], path: Path) -> None:
    """Through a Parquet file, because the header needs the number of rows and the widest text first."""
    from astropy.io import fits

    staged = path.with_name(f".{path.name}.parquet")
    try:
        write_parquet(tables, staged)
        file = pq.ParquetFile(staged, pre_buffer=False)
        schema = file.schema_arrow
        if odd := [name for name in schema.names if not name.isascii() or len(name) > 68]:
            raise SieveError(f"FITS cannot hold a column named '{odd[0]}'. Use `format: parquet`.")
        width, nulls = dict.fromkeys(schema.names, 1), dict.fromkeys(schema.names, 0)
        for batch in file.iter_batches(BATCH_ROWS):
            for name, column in zip(schema.names, batch.columns, strict=True):
                nulls[name] += column.null_count
                if is_text(column):
                    width[name] = max(width[name], pc.max(pc.binary_length(column)).as_py() or 0)
        columns = {field.name: _fits_column(field, width[field.name], nulls[field.name] > 0) for field in schema}
        hdu = fits.BinTableHDU.from_columns([fits.Column(name, **form) for name, (form, _) in columns.items()])
        hdu.header["NAXIS2"] = file.metadata.num_rows
        with path.open("wb") as stream:
            stream.write((fits.PrimaryHDU().header.tostring() + hdu.header.tostring()).encode())
            for batch in file.iter_batches(BATCH_ROWS):
                records = np.empty(len(batch), hdu.columns.dtype.newbyteorder(">"))
                for name, (_, stored) in columns.items():
                    records[name] = stored(batch[name])
                stream.write(records.tobytes())
            stream.write(bytes(-stream.tell() % 2880))
    finally:
        staged.unlink(missing_ok=True)


WRITERS = {"parquet": write_parquet, "csv": write_csv, "fits": write_fits}
