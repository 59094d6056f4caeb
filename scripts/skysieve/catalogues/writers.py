"""Write scored batches as they come. To add a format, add an entry to WRITERS."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from skysieve.catalogues.cells import is_text
from skysieve.catalogues.fits_writer import check_names, parquet_to_fits
from skysieve.core.errors import SieveError, suggest
from skysieve.core.files import replacing, write_json
from skysieve.core.layout import account_of
from skysieve.core.spreadsheet import FORMULA, PLAIN_NUMBER, inert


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


def write_fits(tables: Iterator[pa.Table], path: Path) -> None:
    """Through a Parquet file, because the header needs the number of rows and the widest text first."""
    staged = path.with_name(f"{path.name}.parquet")
    try:
        write_parquet(tables, staged)
        parquet_to_fits(staged, path)
    finally:
        staged.unlink(missing_ok=True)


WRITERS = {"parquet": write_parquet, "csv": write_csv, "fits": write_fits}


def check_output(form: str, keep: list[str]) -> None:
    if form not in WRITERS:
        raise SieveError(f"`format` cannot be '{form}'. {suggest(form, WRITERS)}")
    if WRITERS[form] is write_fits:
        check_names(keep)


def write_scored(tables: Iterator[pa.Table], account: Callable[[], dict[str, Any]], out: Path) -> None:
    """The table, and its account beside it. An earlier pair stays until both are whole."""
    check_output(out.suffix[1:], [])
    for leftover in out.parent.glob(f".{out.name}.*.partial*"):  # of a job that was killed
        leftover.unlink()
    with replacing(out) as partial:
        WRITERS[out.suffix[1:]](tables, partial)
        write_json(account_of(out), account() | {"file": str(out)}, indent=1)
