"""A delimited file's rows in blocks of whole lines."""

import codecs
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from skysieve.catalogues.source import open_bytes

BLOCK_BYTES = 2**22
EMPTY_BYTES = b" \t,;|\r\n"
CELL_LINES = 100  # a quote left open for more lines than this is taken for a stray one


def _line_end(block: bytes, before: int) -> int:
    feed = block.rfind(b"\n", 0, before)
    return max(feed - block.endswith(b"\r", 0, max(feed, 0)), block.rfind(b"\r", feed + 1, before), 0)


def _cut(block: bytes) -> int:
    """The last line end that is outside a quoted cell."""
    last = cut = _line_end(block, len(block))
    quotes = np.count_nonzero(np.frombuffer(block, np.uint8, cut) == ord('"'))
    for _ in range(2 * CELL_LINES):
        if quotes % 2 == 0:
            return cut
        cut, later = _line_end(block, cut), cut
        quotes -= block.count(b'"', cut, later)
    return last


def _before_empty_rows(block: bytes, end: int) -> int:
    """The line end that follows the last filled line before `end`."""
    while end and not block[(start := _line_end(block, end)) : end].strip(EMPTY_BYTES):
        end = start
    return end


def blocks(path: Path, skip: int, doubts: Counter[str]) -> Iterator[bytes]:
    """Each starts and ends with a line end. The file is not decoded, which would take longer than parsing it."""
    with io.TextIOWrapper(open_bytes(path), encoding="latin-1", newline="") as head:
        start = sum(map(len, islice(head, skip)))
    with open_bytes(path) as stream:
        stream.seek(start)
        rest = b"\n" + stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while more := stream.read(BLOCK_BYTES):
            # Empty rows wait for the next block, which tells whether they end the file.
            if cut := _before_empty_rows(more := rest + more, _cut(more)):
                yield more[: cut + 1]
            rest = more[cut:]
    cut = _before_empty_rows(rest := rest + b"\n", len(rest) - 1)
    if padding := sum(bool(line.strip(b" ")) for line in rest[cut:].splitlines()):
        doubts["empty rows at the end were skipped"] += padding  # spreadsheets leave them there
    yield rest[: cut + 1]


def line_number(path: Path, line: str) -> int | None:
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", errors="replace") as stream:
        return next((number for number, each in enumerate(stream, 1) if each.rstrip("\n") == line), None)
