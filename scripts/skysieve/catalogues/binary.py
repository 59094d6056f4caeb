"""Parquet and .npy, streamed so that memory does not grow with the file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from skysieve.catalogues.records import WIDEST_VECTOR, blocks_of_records, scalar_columns, to_arrow
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source, is_packed, open_bytes
from skysieve.core.errors import SieveError

FIRST_LISTS = 1000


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


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _element(lists: pa.Array, index: int) -> pa.Array:
    """A list that is too short has a gap there."""
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return decoded(lists.flatten().take(pa.array(lengths.cumsum() - lengths + index, mask=lengths <= index)))


def open_parquet(path: Path) -> list[Source]:
    import pyarrow.parquet as pq

    def opened(metadata: Any = None) -> Any:
        """For each reading: a folder may have more parts than a process may keep open."""
        where = open_bytes(path) if is_packed(path) else path
        return pq.ParquetFile(where, metadata=metadata, pre_buffer=False, buffer_size=2**20)

    with opened() as file:
        schema, metadata = file.schema_arrow, file.metadata
        lists = [each.name for each in schema if _is_list(each.type) and not each.type.value_type.num_fields]
        first = next(file.iter_batches(FIRST_LISTS, columns=lists, use_threads=False), None) if lists else None
    widths = {name: first and pc.max(pc.list_value_length(first[name])).as_py() or 0 for name in lists}
    # Later lists may be longer than the first ones, so any element can be asked for.
    elements = {f"{name}[{at}]": (name, at) for name in lists for at in range(WIDEST_VECTOR)}
    elements = {title: each for title, each in elements.items() if schema.get_field_index(title) < 0}
    listed = [title for title, (name, at) in elements.items() if at < widths[name] <= WIDEST_VECTOR]

    def read(names: Sequence[str]) -> Iterator[Batch]:
        fields = {name: elements[name][0] if name in elements else name for name in names}
        with opened(metadata) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(fields.values())), use_threads=False):
                yield {
                    name: _element(batch[field], elements[name][1]) if name in elements else decoded(batch[name])
                    for name, field in fields.items()
                }

    units = arrow_units(schema)
    units |= {title: units[name] for title, (name, _) in elements.items() if name in units}
    unlisted = list(elements.keys() - listed)
    return [Source(path, schema.names + listed, read, metadata.num_rows, units=units, unlisted=unlisted)]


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
