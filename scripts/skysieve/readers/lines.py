"""A delimited file's rows in blocks of whole lines, less comments, empty rows and repeats of the header."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.readers.sniff import COMMENT, EMPTY, Dialect, split
from skysieve.readers.source import open_bytes

BLOCK_BYTES = 2**22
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


def blocks(path: Path, skip: int) -> Iterator[bytes]:
    """Each starts and ends with a line end. The file is not decoded, which would take longer than parsing it."""
    with io.TextIOWrapper(open_bytes(path), encoding="latin-1", newline="") as head:
        start = sum(map(len, islice(head, skip)))
    with open_bytes(path) as stream:
        stream.seek(start)
        rest = b"\n" + stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while more := stream.read(BLOCK_BYTES):
            if cut := _cut(more := rest + more):
                yield more[: cut + 1]
            rest = more[cut:]
        yield rest + b"\n"


def _is_clean(block: bytes, dialect: Dialect) -> bool:
    """A quick look, which lets most blocks of most files go to the parser as they are."""
    header = f"|{re.escape(dialect.header[:100])}" if dialect.header else ""
    suspect = rf'\n([ \t]*"?#|{EMPTY}\n{header})'
    padded = b" " in block and b' "' in block  # one byte is far quicker to look for than two
    return block.isascii() and not padded and not pc.match_substring_regex(block, suspect).as_py()


def _single_spaces(text: str) -> str:
    if '"' in text:
        return "\n".join(" ".join(split(line, " ")) for line in text.split("\n"))
    rows = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.split_pattern(text, "\n").values))
    lines = pc.binary_join(rows, " ")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py()


def tidy(block: bytes, dialect: Dialect) -> bytes:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if dialect.separator != " " and _is_clean(block, dialect):
        return block
    # A stray byte in a comment or an unused column harms nothing; in a used one it is refused later.
    text = block.decode(errors="replace")
    text = re.sub(rf"\n(?:{COMMENT}[^\n]*|{EMPTY}|{re.escape(dialect.header)})(?=\n)", "", text)
    if dialect.separator == " ":
        return _single_spaces(text).encode()
    return (re.sub(rf'(?<=[\n{dialect.separator}]) +"', '"', text) if ' "' in text else text).encode()
