"""Parquet and .npy, streamed so that memory does not grow with the file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import yaml

from skysieve.catalogues.records import blocks_of_records, scalar_columns, to_arrow
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source, is_packed, open_bytes
from skysieve.core.errors import SieveError


def astropy_units(header: str | bytes) -> dict[str, str]:
    """From the YAML that astropy saves beside a table, if it did."""
    described = yaml.load(header, yaml.BaseLoader)["datatype"] if header else ()  # builds text and lists alone
    return {each["name"]: each["unit"] for each in described if "unit" in each}


def arrow_units(schema: pa.Schema) -> dict[str, str]:
    """Parquet has no units. astropy lists them in a YAML header, and others beside each field."""
    units = {each.name: each.metadata[b"unit"].decode() for each in schema if b"unit" in (each.metadata or {})}
    return units | astropy_units((schema.metadata or {}).get(b"table_meta_yaml", b""))


def decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def open_parquet(path: Path) -> list[Source]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(open_bytes(path) if is_packed(path) else path, pre_buffer=False, buffer_size=2**20)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        for batch in file.iter_batches(BATCH_ROWS, columns=names, use_threads=False):
            yield {name: decoded(batch[name]) for name in names}

    schema = file.schema_arrow
    return [Source(path, schema.names, read, file.metadata.num_rows, units=arrow_units(schema))]


def open_npy(path: Path) -> list[Source]:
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
        for block in blocks_of_records(path, offset, dtype, shape[0]):
            yield {name: to_arrow(block[columns[name][0]][columns[name][1]]) for name in names}

    return [Source(path, list(columns), read, shape[0])]
