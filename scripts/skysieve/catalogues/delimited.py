"""CSV, TSV, VizieR and whitespace tables, streamed through pyarrow in blocks of whole lines."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from skysieve.catalogues.cells import matches
from skysieve.catalogues.lines import blocks
from skysieve.catalogues.sniff import COMMA_NUMBER, Dialect, sniff
from skysieve.catalogues.source import Batch, Source, open_bytes
from skysieve.catalogues.tidy import tidy
from skysieve.core.errors import SieveError
from skysieve.core.parallel import ordered_map

HEAD_LINES = 5000
PARSERS = 2  # threads
VIZIER_UCD = r"#Column\t([^\t]+)\t.*\[ucd=(.*)\]"


def _decimal_points(path: Path, name: str, column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    if len(doubtful := column.filter(matches(column, r"[+-]?[1-9]\d{0,2}\.\d{3}"))):
        raise SieveError(
            f"{path} has decimal commas, so '{doubtful[0]}' in column '{name}' could be a fraction or "
            "thousands. Save it with one kind of decimal mark and no thousands separators."
        )
    return pc.if_else(matches(column, COMMA_NUMBER), pc.replace_substring(column, ",", "."), column)


def _parse(path: Path, dialect: Dialect, names: Sequence[str], block: bytes) -> Batch | None:
    faults: list[Any] = []
    if not block.strip(b"\n"):
        return None

    def note(row: Any) -> str:
        faults.append(row)
        return "skip"

    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(column_names=dialect.names, use_threads=False, block_size=len(block) + 1),
        csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=True, invalid_row_handler=note),
        csv.ConvertOptions(
            include_columns=names,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,  # `tidy` has seen to that
        ),
    )
    if faults:
        raise SieveError(
            f"{path} has {faults[0].expected_columns} columns, but this row has "
            f"{faults[0].actual_columns}: {faults[0].text[:200]!r}. Mend it, or start it with '# '."
        )
    batch = dict(zip(names, table.combine_chunks().to_batches()[0].columns, strict=True))
    replaced = not block.isascii()
    for name, column in batch.items():
        if replaced and pc.any(pc.match_substring(column, "\ufffd")).as_py():
            raise SieveError(f"Column '{name}' of {path} is not UTF-8 text. Save the file as UTF-8.")
        if dialect.decimal_comma:
            batch[name] = _decimal_points(path, name, column)
    return batch


def open_delimited(path: Path, columns: Sequence[str] | None) -> Source:
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", errors="replace") as stream:
        head = [line.rstrip("\n") for line in islice(stream, HEAD_LINES)]
    dialect = sniff(path, head, columns)
    ucds = {found[1]: found[2] for line in head[: dialect.skip] if (found := re.match(VIZIER_UCD, line))}
    doubts = Counter[str]()

    def read(names: Sequence[str]) -> Iterator[Batch]:
        def parse(block: bytes) -> tuple[Batch | None, Counter[str]]:
            rows, own = tidy(path, block, dialect)
            return _parse(path, dialect, names, rows), own

        doubts.clear()
        for batch, own in ordered_map(parse, blocks(path, dialect.skip, doubts), PARSERS, fork=False):
            doubts.update(own)
            if batch:
                yield batch

    return Source(path, dialect.names, read, typed=False, units=dialect.units, ucds=ucds, doubts=doubts)
