"""Take the comments, blank lines and repeated headers out of a block of delimited text, and no row."""

import re
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.lines import line_number
from skysieve.catalogues.sniff import COMMENT, CUT_SHORT, EMPTY, Dialect, split
from skysieve.catalogues.source import cut_short
from skysieve.core.errors import SieveError

TOTAL = r"(?:Total|TOTAL|Sum|SUM):?[\t,;|]"
INNER_BREAK = "\0"  # stands for a line end inside a quoted cell, while whole lines are judged


def _has_open_quote(block: bytes, dialect: Dialect) -> bool:
    pattern = rf'[\n{dialect.separator}] *"([^"\n]|"")*\n'
    return b'"' in block and pc.match_substring_regex(block, pattern).as_py()


def _is_clean(block: bytes, dialect: Dialect) -> bool:
    """A quick look, which lets most blocks of most files go to the parser as they are."""
    header = f"|{re.escape(dialect.header[:100])}" if dialect.header else ""
    suspect = rf'\n([ \t]*"?#|{TOTAL}|{EMPTY}\n{header})'
    padded = b" " in block and b' "' in block  # one byte is far quicker to look for than two
    return block.isascii() and not padded and not pc.match_substring_regex(block, suspect).as_py()


def _join_quoted_lines(path: Path, text: str, dialect: Dialect) -> str:
    """A cell may span lines. A ditto or an inch mark looks the same, and would swallow the rows that follow."""

    def join(cell: re.Match[str]) -> str:
        if cell["comment"] or "\n" not in cell[0]:
            return cell[0]
        start = text.rfind("\n", 0, cell.start()) + 1
        first, second = [*text[start : text.find("\n", cell.end()) + 1 or None].split("\n"), ""][:2]
        whole_rows = all(dialect.is_row(line.replace('"', "'")) for line in (first, second))
        if whole_rows or not re.match(rf" *[\n{dialect.separator}]", text[cell.end() : cell.end() + 99]):
            raise SieveError(
                f'Line {line_number(path, first)} of {path} has a " that opens a cell and runs on into the next '
                f"rows: {first[:200]!r}. If it is a ditto mark, write the value out."
            )
        return cell[0].replace("\n", INNER_BREAK)

    return re.sub(rf'(?P<comment>\n *#\s[^\n]*)|(?<=[\n{dialect.separator}]) *"(?:[^"]++|"")*+"?', join, text)


def _keeps(path: Path, line: str, dialect: Dialect, doubts: Counter[str]) -> bool:
    """Of a line that looks like a comment, a total, an empty row or the header."""
    if line == dialect.header:
        return False
    if re.match(TOTAL, line):
        doubts["rows of totals were skipped"] += 1
        return False
    if "#" not in line:  # an empty row is a row of gaps, if it has its cells
        return (
            bool(line.strip(" "))
            and dialect.separator != " "
            and len(split(line, dialect.separator)) == len(dialect.names)
        )
    if re.search(CUT_SHORT, line):
        raise cut_short(path)
    if not dialect.is_row(line):
        return False
    if not line.lstrip(" ").startswith("#"):  # the # is quoted, or in a later cell
        return True
    could_be_a_name = 0 not in dialect.numeric and dialect.separator != " " and re.match(r" *#\S", line)
    if could_be_a_name:
        doubts["lines that start with # were read as rows (start a comment with '# ')"] += 1
    else:
        doubts["rows that are commented out were skipped"] += 1
    return bool(could_be_a_name)


def _single_spaces(text: str) -> str:
    if '"' in text:
        return "\n".join(" ".join(split(line, " ")) for line in text.split("\n"))
    rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").values))
    lines = pc.binary_join(rows, " ")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py()


def _unpadded(text: str, separator: str) -> str:
    """The parser knows a quote only at the very start of a cell."""
    return re.sub(rf'(?<=[\n{separator}]) *("(?:[^"]++|"")*+")', r"\1", text) if ' "' in text else text


def tidy(path: Path, block: bytes, dialect: Dialect) -> tuple[bytes, Counter[str]]:
    """The rows, and counts of the lines that could have been judged otherwise."""
    doubts = Counter[str]()
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    open_quote = _has_open_quote(block, dialect)
    if dialect.separator != " " and not open_quote and _is_clean(block, dialect):
        return block, doubts
    # A stray byte in a comment or an unused column harms nothing; in a used one it is refused later.
    text = block.decode(errors="replace")
    if open_quote:
        text = _join_quoted_lines(path, text, dialect)
    suspect = rf"\n((?:{COMMENT}|{TOTAL})[^\n]*|{EMPTY}|{re.escape(dialect.header)})(?=\n)"
    text = re.sub(suspect, lambda line: line[0] if _keeps(path, line[1], dialect, doubts) else "", text)
    text = _single_spaces(text) if dialect.separator == " " else _unpadded(text, dialect.separator)
    return (text.replace(INNER_BREAK, "\n") if open_quote else text).encode(), doubts
