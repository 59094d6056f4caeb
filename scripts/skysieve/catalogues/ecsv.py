"""ECSV, in blocks of rows. astropy reads the header, and every block that is not plain enough for pyarrow."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml
from pyarrow import csv

from skysieve.catalogues.described import from_table
from skysieve.catalogues.sniff import CUT_SHORT, split
from skysieve.catalogues.source import Batch, Source, cut_short, open_bytes

FIRST_ROWS = 200
BLOCK_CHARACTERS = 2**23
GAPS = ("", "null")  # Gaia's bulk files spell a gap as null


def _text(path: Path) -> Any:
    return io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig")


def _whole_rows(lines: list[str], stream: Any) -> list[str]:
    """With the rest of a quoted cell that the last of them leaves open."""
    quotes = sum(line.count('"') for line in lines)
    for line in islice(stream, 1000) if quotes % 2 else ():
        lines.append(line)
        if (quotes := quotes + line.count('"')) % 2 == 0:
            break
    return lines


class _Header:
    def __init__(self, path: Path, stream: Any) -> None:
        self.path, self.lines = path, list[str]()
        for line in filter(str.strip, stream):
            self.lines.append(line.rstrip("\n"))
            if not line.lstrip().startswith("#"):
                break
        self.separator = "," if any(re.match(r"# delimiter: ['\"]?,", line) for line in self.lines) else " "

    def _quoted(self, line: str) -> str:
        """astropy writes text that starts with # bare, and would then skip that row as a comment."""
        if line[0] != "#" or len(split(line, self.separator)) != len(split(self.lines[-1], self.separator)):
            return line
        first, cut, rest = line.partition(self.separator)
        return f'"{first}"{cut}{rest}'

    def by_astropy(self, lines: list[str]) -> Source:
        from astropy.io import ascii

        if any(re.search(CUT_SHORT, line) for line in chain(self.lines, lines) if line[0] == "#"):
            raise cut_short(self.path)
        rows = [self._quoted(line.rstrip("\n")) for line in lines if line.strip()]
        gaps = [(each, "0") for each in GAPS]
        return from_table(self.path, ascii.read(self.lines + rows, format="ecsv", guess=False, fill_values=gaps))

    def plain_columns(self) -> dict[str, bool]:
        """Whether each of the file's columns holds single values."""
        text = "\n".join(line.lstrip()[2:] for line in self.lines[1:-1] if not line.lstrip().startswith("##"))
        return {each["name"]: "subtype" not in each for each in yaml.load(text, yaml.BaseLoader)["datatype"]}

    def by_pyarrow(self, lines: list[str], columns: list[str], types: dict[str, pa.DataType]) -> Batch:
        table = csv.read_csv(
            pa.BufferReader(block := "".join(lines).encode()),
            csv.ReadOptions(column_names=columns, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
            csv.ConvertOptions(
                include_columns=list(types), column_types=types, null_values=GAPS, strings_can_be_null=True
            ),
        )
        return {name: table[name].combine_chunks() for name in types}


def open_ecsv(path: Path) -> list[Source]:
    with _text(path) as stream:
        header = _Header(path, stream)
        first = header.by_astropy(_whole_rows(list(islice(stream, FIRST_ROWS)), stream))
        if not stream.readline():
            return [first]

    def read(names: Sequence[str]) -> Iterator[Batch]:
        plain, types = header.plain_columns(), {name: each.type for name, each in next(first.read(names)).items()}
        with _text(path) as stream:
            _Header(path, stream)
            while lines := _whole_rows(stream.readlines(BLOCK_CHARACTERS), stream):
                batch = None
                if all(map(plain.get, names)) and not any(line[0] in "# " for line in lines):
                    with suppress(pa.ArrowInvalid):  # columns aligned by hand; or a fault, which astropy words better
                        batch = header.by_pyarrow(lines, list(plain), types)
                yield from [batch] if batch else header.by_astropy(lines).read(names)

    return [replace(first, read=read, rows=None)]
