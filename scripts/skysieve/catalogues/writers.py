"""Write scored batches as they come. To add a format, add an entry to WRITERS."""

import shutil
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from skysieve.catalogues.cells import is_text
from skysieve.catalogues.described_writers import About, write_ecsv, write_votable
from skysieve.catalogues.fits_writer import check_names, parquet_to_fits
from skysieve.core.errors import SieveError, suggest
from skysieve.core.files import write_json
from skysieve.core.layout import account_of
from skysieve.core.spreadsheet import FORMULA, PLAIN_NUMBER, inert


def write_parquet(tables: Iterator[pa.Table], path: Path, about: About) -> None:
    first = next(tables)
    schema = pa.schema(
        each.with_metadata({"unit": about.units[each.name]}) if each.name in about.units else each
        for each in first.schema
    )
    # Numbers hardly repeat, and looking for repeats among them is most of the cost of writing.
    text = [field.name for field in first.schema if is_text(field)]
    with pq.ParquetWriter(path, schema, use_dictionary=text) as writer:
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


def write_fits(tables: Iterator[pa.Table], path: Path, about: About) -> None:
    """Through a Parquet file, because the header needs the number of rows and the widest text first."""
    staged = path.with_name(f"{path.name}.parquet")
    try:
        write_parquet(tables, staged, about)
        parquet_to_fits(staged, path, about)
    finally:
        staged.unlink(missing_ok=True)


WRITERS: dict[str, Callable[[Iterator[pa.Table], Path, About], None]] = {
    "parquet": write_parquet,
    "csv": lambda tables, path, _: write_csv(tables, path),
    "fits": write_fits,
    "ecsv": write_ecsv,
    "votable": write_votable,
}


def form_of(out: Path) -> str:
    suffix = out.suffix[1:].lower()
    return {"fit": "fits", "vot": "votable"}.get(suffix, suffix)


def check_output(form: str, keep: list[str]) -> None:
    if form not in WRITERS:
        raise SieveError(f"`format` cannot be '{form}'. {suggest(form, WRITERS)}")
    if WRITERS[form] is write_fits:
        check_names(keep)


def _in_parts(tables: Iterator[pa.Table], rows: int) -> Iterator[tuple[int, pa.Table]]:
    """Each with the number of its part."""
    done = 0
    for table in tables:
        while len(piece := table[: rows - done % rows]):
            yield done // rows, piece
            done, table = done + len(piece), table[len(piece) :]


def _clear(out: Path, wants_folder: bool) -> None:
    """Of an earlier run's parts, or of its one file."""
    if out.is_dir():
        for part in out.glob(f"part-{'[0-9]' * 6}{out.suffix}"):
            part.unlink()
        if not wants_folder:
            out.rmdir()
    elif wants_folder:
        out.unlink(missing_ok=True)


def write_scored(
    tables: Iterator[pa.Table], account: Callable[[], dict[str, Any]], out: Path, about: About, part_rows: int | None
) -> None:
    """The table, and its account beside it. An earlier pair stays until both are whole."""
    check_output(form_of(out), [])
    for leftover in out.parent.glob(f".{out.name}.*.partial*"):  # of a job that was killed
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".partial", f".{out.name}.", out.parent) as staging:
        made = {}
        for number, own in groupby(_in_parts(tables, part_rows or 2**62), itemgetter(0)):
            draft = Path(staging, f"part-{number:06}{out.suffix}")
            made[draft] = out / draft.name if part_rows else out
            WRITERS[form_of(out)]((table for _, table in own), draft, about)
        found = account()
        _clear(out, bool(part_rows))
        write_json(account_of(out), found | {"file": str(out)}, indent=1)
        for draft, result in made.items():
            result.parent.mkdir(exist_ok=True)
            draft.replace(result)
