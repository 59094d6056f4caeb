"""CSV, TSV, VizieR and whitespace tables, streamed through pyarrow in blocks of whole lines."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from skysieve.errors import SieveError
from skysieve.readers.cells import matches
from skysieve.readers.sniff import COMMA_NUMBER, COMMENT, EMPTY, Dialect, sniff, split
from skysieve.readers.source import Batch, Source, open_bytes

BLOCK_CHARACTERS = 2**23
HEAD_LINES = 5000


def _open_text(path: Path) -> IO[str]:
    # A stray byte in a comment or an unused column harms nothing; in a used one it is refused below.
    return io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", errors="replace")


def _blocks(path: Path, dialect: Dialect) -> Iterator[bytes]:
    """The rows, less comments, empty rows and repeats of the header."""
    clutter = re.compile(rf"\n(?:{COMMENT}[^\n]*|{EMPTY}|{re.escape(dialect.header)})(?=\n)")
    with _open_text(path) as stream:
        for _ in range(dialect.skip):
            stream.readline()
        while block := stream.read(BLOCK_CHARACTERS) + stream.readline():
            if '"' in block and block.count('"') % 2:  # the block ends inside a quoted cell
                for line in islice(stream, 100):
                    block += line
                    if line.count('"') % 2:
                        break
            block = clutter.sub("", f"\n{block}\n")
            if dialect.separator == " ":
                cut = (lambda line: split(line, " ")) if '"' in block else str.split
                block = "\n".join([" ".join(cut(line)) for line in block.split("\n")])
            elif ' "' in block:
                block = re.sub(rf'(?<=[\n{dialect.separator}]) +"', '"', block)
            if not block.isspace():
                yield block.encode()


def _decimal_points(path: Path, name: str, column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    if len(doubtful := column.filter(matches(column, r"[+-]?[1-9]\d{0,2}\.\d{3}"))):
        raise SieveError(
            f"{path} has decimal commas, so '{doubtful[0]}' in column '{name}' could be a fraction or "
            "thousands. Save it with one kind of decimal mark and no thousands separators."
        )
    return pc.if_else(matches(column, COMMA_NUMBER), pc.replace_substring(column, ",", "."), column)


def open_delimited(path: Path, columns: Sequence[str] | None) -> Source:
    with _open_text(path) as stream:
        dialect = sniff(path, [line.rstrip("\n") for line in islice(stream, HEAD_LINES)], columns)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        faults: list[Any] = []

        def note(row: Any) -> str:
            faults.append(row)
            return "skip"

        for block in _blocks(path, dialect):
            table = csv.read_csv(
                pa.BufferReader(block),
                csv.ReadOptions(column_names=dialect.names, use_threads=False, block_size=len(block) + 1),
                csv.ParseOptions(delimiter=dialect.separator, newlines_in_values=True, invalid_row_handler=note),
                csv.ConvertOptions(
                    include_columns=names,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
            if faults:
                raise SieveError(
                    f"{path} has {faults[0].expected_columns} columns, but this row has "
                    f"{faults[0].actual_columns}: {faults[0].text[:200]!r}. Mend it, or start it with #."
                )
            batch = {name: table[name].combine_chunks() for name in names}
            for name, column in batch.items():
                if not block.isascii() and pc.any(pc.match_substring(column, "\ufffd")).as_py():
                    raise SieveError(f"Column '{name}' of {path} is not UTF-8 text. Save the file as UTF-8.")
                if dialect.decimal_comma:
                    batch[name] = _decimal_points(path, name, column)
            yield batch

    return Source(path, dialect.names, read, typed=False)
