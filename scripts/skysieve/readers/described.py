"""Text formats that describe their own columns: VOTable, ECSV, IPAC, AAS/CDS. astropy reads them whole."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.readers.records import scalar_columns, to_arrow
from skysieve.readers.source import BATCH_ROWS, Batch, Source, open_bytes


def from_table(path: Path, table: Any) -> Source:
    columns = scalar_columns(table.dtype)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        whole = {name: to_arrow(np.ma.asarray(table[columns[name][0]].data)[columns[name][1]]) for name in names}
        for start in range(0, len(table), BATCH_ROWS):
            yield {name: column.slice(start, BATCH_ROWS) for name, column in whole.items()}

    return Source(path, list(columns), read, len(table))


def open_votable(path: Path) -> Source:
    from astropy.io import votable

    with open_bytes(path) as stream:
        document = votable.parse(io.BytesIO(stream.read()), verify="ignore")
    if (table := next(document.iter_tables(), None)) is None:
        raise ValueError("the VOTable holds no table")
    return from_table(path, table.to_table(use_names_over_ids=True))


def open_ascii(form: str, path: Path) -> Source:
    from astropy.io import ascii

    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as stream:
        lines = [line.rstrip("\n") for line in stream if line.strip()]
    return from_table(path, ascii.read(lines, format=form, guess=False))
