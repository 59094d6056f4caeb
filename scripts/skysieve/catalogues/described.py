"""Text formats that describe their own columns: VOTable, IPAC, SExtractor. astropy reads them whole."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.catalogues.records import scalar_columns, to_arrow
from skysieve.catalogues.sniff import CUT_SHORT
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source, cut_short, open_bytes
from skysieve.core.errors import SieveError


def _plain_columns(table: Any) -> tuple[Any, set[str]]:
    """Quantities and sky coordinates become columns of numbers and masks, and times stay as they were written."""
    from astropy.table import Table, represent_mixins_as_columns
    from astropy.time import Time

    table = table.copy(copy_data=False)
    times = {name for name in table.colnames if isinstance(table[name], Time)}
    for name in times:
        table.replace_column(name, np.ma.array(table[name].unmasked.value, mask=table[name].mask))
    return represent_mixins_as_columns(Table(table, copy=False)), times


def from_table(path: Path, table: Any, title: str = "") -> Source:
    table, times = _plain_columns(table)
    columns = scalar_columns(table.dtype)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        whole = {name: to_arrow(np.ma.asarray(table[columns[name][0]].data)[columns[name][1]]) for name in names}
        for start in range(0, len(table), BATCH_ROWS):
            yield {name: column.slice(start, BATCH_ROWS) for name, column in whole.items()}

    units = {name: unit for name, (field, _) in columns.items() if (unit := str(table[field].unit or ""))}
    ucds = {name: str(ucd) for name, (field, _) in columns.items() if (ucd := table[field].meta.get("ucd"))}
    return Source(path, list(columns), read, len(table), units=units, ucds=ucds, coordinates=times, title=title)


def open_votable(path: Path) -> list[Source]:
    from astropy.io import votable

    with open_bytes(path) as stream:
        document = votable.parse(io.BytesIO(stream.read()), verify="ignore")
    for info in document.iter_info():
        if re.search(CUT_SHORT, f"{info.name}={info.value}"):
            raise cut_short(path)
        if (info.name, info.value) == ("QUERY_STATUS", "ERROR"):
            raise SieveError(f"{path} holds an archive's error, and no whole result: {info.content}")
    tables = [
        from_table(path, each.to_table(use_names_over_ids=True), each.name or each.ID or "")
        for each in document.iter_tables()
        if each.fields
    ]
    if not tables:
        raise ValueError("the VOTable holds no table")
    return tables


def lines_of(path: Path) -> list[str]:
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as stream:
        lines = [line.rstrip("\n") for line in stream if line.strip()]
    if any(re.search(CUT_SHORT, line) for line in lines if line[0] in "#\\"):
        raise cut_short(path)
    return lines


def open_ascii(form: str, path: Path) -> list[Source]:
    from astropy.io import ascii

    return [from_table(path, ascii.read(lines_of(path), format=form, guess=False))]
