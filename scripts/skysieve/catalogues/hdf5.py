"""HDF5, streamed through h5py, which unpickles nothing. A table is a compound dataset, or a group of columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from skysieve.catalogues.binary import astropy_units
from skysieve.catalogues.records import rows_of_a_block, scalar_columns, to_arrow
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source, is_packed, open_bytes
from skysieve.core.errors import SieveError

ASTROPY_HEADER = ".__table_column_meta__"


def _file(path: Path) -> Any:
    import h5py

    # Many clusters' disks have no locks, and nothing is written.
    return h5py.File(open_bytes(path)) if is_packed(path) else h5py.File(path, locking=False)


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _of_records(path: Path, file: Any, place: str) -> Source:
    dtype, rows = file[place].dtype, len(file[place])
    columns, step = scalar_columns(dtype), rows_of_a_block(dtype)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        with _file(path) as own:
            wanted = own[place].fields(list(dict.fromkeys(columns[name][0] for name in names)))
            for block in (wanted[start : start + step] for start in range(0, rows, step)):
                yield {name: to_arrow(block[columns[name][0]][columns[name][1]]) for name in names}

    header = "\n".join(map(_text, file.get(place + ASTROPY_HEADER, ())))
    return Source(path, list(columns), read, rows, units=astropy_units(header), title=place)


def _of_columns(path: Path, group: str, datasets: dict[str, Any], rows: int) -> Source:
    columns = scalar_columns(np.dtype([(name, each.dtype, each.shape[1:]) for name, each in datasets.items()]))
    places = {name: each.name for name, each in datasets.items()}

    def read(names: Sequence[str]) -> Iterator[Batch]:
        with _file(path) as own:
            wanted = {field: own[places[field]] for field in {columns[name][0] for name in names}}
            for start in range(0, rows, BATCH_ROWS):
                block = {field: each[start : start + BATCH_ROWS] for field, each in wanted.items()}
                yield {name: to_arrow(block[columns[name][0]][columns[name][1]]) for name in names}

    attributes = {name: datasets[field].attrs for name, (field, _) in columns.items()}
    units = {name: _text(own[key]) for name, own in attributes.items() for key in ("unit", "units") if key in own}
    return Source(path, list(columns), read, rows, units=units, title=group)


def open_hdf5(path: Path) -> list[Source]:
    with _file(path) as file:
        places, tables, groups = list[str](), [], defaultdict[tuple[str, int], dict[str, Any]](dict)
        file.visit(places.append)  # which follows no link to another file
        for place in places:
            each, name = file[place], PurePosixPath(place)
            if "pandas_type" in each.attrs:
                raise SieveError(f"{path} is in pandas' own form, which holds pickles. Save it with `to_parquet`.")
            if not getattr(each, "shape", None) or place.endswith(ASTROPY_HEADER):
                continue
            if each.dtype.names and each.ndim == 1:
                tables.append(_of_records(path, file, place))
            else:
                groups[str(name.parent).strip("."), len(each)][name.name] = each
        tables += [_of_columns(path, group, datasets, rows) for (group, rows), datasets in groups.items()]
    if not (tables := [each for each in tables if each.names]):
        raise SieveError(f"{path} holds no table: no compound dataset, and no group of columns.")
    return tables
