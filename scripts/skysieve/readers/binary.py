"""Parquet, FITS and .npy, streamed so that memory does not grow with the file."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.arrays import Array
from skysieve.errors import SieveError
from skysieve.readers.described import from_table
from skysieve.readers.records import scalar_columns, to_arrow
from skysieve.readers.source import BATCH_ROWS, Batch, Source, open_bytes

BLOCK_BYTES = 2**25


def open_parquet(path: Path) -> Source:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        for batch in file.iter_batches(BATCH_ROWS, columns=names, use_threads=False):
            columns = {name: batch[name] for name in names}
            yield {n: c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for n, c in columns.items()}

    return Source(path, file.schema_arrow.names, read, file.metadata.num_rows)


def _records(path: Path, offset: int, dtype: np.dtype, rows: int) -> Iterator[Array]:
    step = max(1, min(BATCH_ROWS, BLOCK_BYTES // dtype.itemsize))
    with open_bytes(path) as stream:
        stream.seek(offset)
        for start in range(0, rows, step):
            count = min(step, rows - start)
            if isinstance(stream, gzip.GzipFile):
                yield np.frombuffer(stream.read(count * dtype.itemsize), dtype, count)
            else:  # mapped, so that the unused columns of a wide table are never copied
                yield np.asarray(np.memmap(stream, dtype, "r", offset + start * dtype.itemsize, count))


def open_npy(path: Path) -> Source:
    with open_bytes(path) as stream:
        version, form = np.lib.format.read_magic(stream), np.lib.format
        shape, _, dtype = (form.read_array_header_1_0 if version == (1, 0) else form.read_array_header_2_0)(stream)
        offset = stream.tell()
    if dtype.hasobject:
        raise SieveError(f"{path} holds pickled Python objects, which are never loaded. Save text as 'U' or 'S'.")
    if not dtype.names or len(shape) != 1:
        raise SieveError(f"{path} is a plain array with no column names. Save a structured array.")
    columns = scalar_columns(dtype)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        for block in _records(path, offset, dtype, shape[0]):
            yield {name: to_arrow(block[columns[name][0]][columns[name][1]]) for name in names}

    return Source(path, list(columns), read, shape[0])


def _physical(raw: Array, column: Any) -> pa.Array:
    """A FITS column's stored values, with TNULL, TSCAL and TZERO applied."""
    if column.format.endswith("L"):
        return to_arrow(raw == ord("T"), raw == 0)
    mask = raw == column.null if raw.dtype.kind in "iu" and column.null not in (None, "") else None
    scale, zero = column.bscale or 1, column.bzero or 0
    if scale == 1 and raw.dtype.kind == "i" and zero == 2 ** (8 * raw.itemsize - 1):
        unsigned = np.dtype(f"u{raw.itemsize}")
        raw = raw.astype(unsigned) + unsigned.type(zero)
    elif (scale, zero) != (1, 0):
        raw = raw.astype(float) * scale + zero
    return to_arrow(raw, mask)


def open_fits(path: Path) -> Source:
    from astropy.io import fits

    with fits.open(path) as hdus:
        tables = (hdu for hdu in hdus if isinstance(hdu, fits.BinTableHDU | fits.TableHDU))
        # A SExtractor LDAC file opens with a table that only holds the image's header.
        hdu = next((each for each in tables if each.name != "LDAC_IMHEAD"), None)
        if hdu is None:
            raise SieveError(f"{path} is a FITS file with no table in it.")
        if isinstance(hdu, fits.TableHDU):
            from astropy.table import Table

            return from_table(path, Table.read(hdu))
        described = {column.name: column for column in hdu.columns}
        dtype, rows, offset = (
            hdu.columns.dtype.newbyteorder(">"),
            hdu.header["NAXIS2"],
            hdu.fileinfo()["datLoc"],
        )
    # Variable-length and bit arrays are no features, and are not offered.
    columns = {
        name: place for name, place in scalar_columns(dtype).items() if not set("PQX") & set(described[place[0]].format)
    }

    def read(names: Sequence[str]) -> Iterator[Batch]:
        places = {name: columns[name] for name in names}
        for block in _records(path, offset, dtype, rows):
            yield {name: _physical(block[field][at], described[field]) for name, (field, at) in places.items()}

    return Source(path, list(columns), read, rows)
