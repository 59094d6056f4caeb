"""Work out a delimited file's separator, header and first row from its opening lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skysieve.errors import SieveError
from skysieve.readers.cells import BLANK, INFINITE, NUMBER, PADDING

SEPARATORS = ("\t", ";", "|", ",", " ")  # in order of preference when two fit equally
COMMA_NUMBER = r"[+-]?\d*,\d+([eE][+-]?\d+)?"
COMMENT = r'[ \t]*"?#(?!N/A|DIV/0!|VALUE!|NUM!|REF!)'
EMPTY = r'[ \t,;|"]*'
UNIT = (
    r"[\[(].*[\])]|.*[/^].*|-+|(?i:(ab|m)?mag|deg(rees?)?|rad|arc(sec|min)|mas|[munμ]?jy|[km]?pc|days?|yr|dex|nmgy)"
    r"|[dsKm]|h:m:s|d:m:s|%"
)


@dataclass
class Dialect:
    separator: str
    names: list[str]
    skip: int  # lines above the first row
    header: str  # as written, so that its repeats in joined files are known
    decimal_comma: bool


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.findall(r'"[^"]*"|[^ \t]+', line)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip(PADDING) for cell in split(line, separator)]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(f"{NUMBER}|{COMMA_NUMBER}|{INFINITE}", cell.replace("\u2212", "-")))


def _is_word(cell: str) -> bool:
    return not _is_number(cell) and not re.fullmatch(BLANK, cell)


def _separator(lines: list[str]) -> tuple[str, int]:
    """The separator that cuts the most lines into equally many cells, with numbers among them."""

    def quality(separator: str) -> tuple[bool, int, int]:
        rows = [_cells(line, separator) for line in lines]
        width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
        return width > 1 and any(_is_number(cell) for row in rows[-20:] for cell in row), count, width

    found = {separator: quality(separator) for separator in SEPARATORS}
    best = max(found.values())
    if not best[0]:
        return ",", found[","][2]
    # Any table of numbers splits at its spaces and decimal commas too, so a near tie goes to the order.
    slack = len(lines) // 10
    fair = [s for s in SEPARATORS if found[s][0] and found[s][1] >= best[1] - slack]
    if fair[0] in "\t," and " " in fair and found[" "][1:] > found[fair[0]][1:] and _ragged(lines[-1], fair[0]):
        return " ", found[" "][2]
    return fair[0], found[fair[0]][2]


def _ragged(line: str, separator: str) -> bool:
    """Whether the separator leaves cells that hold several numbers."""
    return any(" " in cell and all(map(_is_number, cell.split())) for cell in _cells(line, separator))


def _trim(cells: list[str]) -> list[str]:
    return _trim(cells[:-1]) if cells and not cells[-1] else cells


def _is_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    units = sum(bool(re.fullmatch(UNIT, cell)) and cell.upper() not in ("N/A", "#N/A") for cell in filled)
    return not any(map(_is_number, filled)) and 2 * units > len(filled)


def sniff(path: Path, head: list[str], columns: Sequence[str] | None) -> Dialect:
    filled = [at for at, line in enumerate(head) if not re.fullmatch(EMPTY, line)]
    plain = [at for at in filled if not re.match(COMMENT, head[at])]
    if not plain:
        raise SieveError(f"{path} is an empty table: it has no rows.")
    separator, width = _separator([head[at] for at in plain[:300]])
    rows = {at: _cells(head[at], separator) for at in plain[:300]}
    body = [cells for cells in rows.values() if len(cells) == width]
    body = body[len(body) // 2 :]
    numeric = [c for c in range(width) if sum(_is_number(r[c]) - _is_word(r[c]) for r in body) > 0]
    used = max(len(_trim(cells)) for cells in body)

    def is_row(cells: list[str]) -> bool:
        under = [cells[c] for c in numeric if c < len(cells)]
        return 2 * len(_trim(cells)) > used and sum(_is_number(c) - _is_word(c) for c in under) > 0

    def names_in(cells: list[str]) -> int:
        """How many distinct names the cells give, if they are as many as the columns."""
        fits = len(_trim(cells)) >= used and len(_trim(cells)) <= width
        return len({cell for cell in cells if cell.strip("-= ")}) if fits and any(map(_is_word, cells)) else 0

    first = next((at for at, cells in rows.items() if is_row(cells)), None)
    if first is None:
        raise SieveError(f"{path} is an empty table, or has no columns of numbers.")
    above = {at: cells for at, cells in rows.items() if at < first}
    comments = {}
    for at in (at for at in filled if at < first and at not in rows):
        bare = re.sub(r'^[ \t]*("?)#+ *', r"\1", head[at])
        comments[at] = max(_cells(bare, separator), _cells(bare, " "), key=names_in)
    # The header is the line with the most names; of equals, an uncommented one, then the lowest.
    offers = above | comments
    rank = {
        at: (not _is_units(cells), at in above and 2 * names_in(cells) > used, names_in(cells), at)
        for at, cells in offers.items()
        if 2 * names_in(cells) > used
    }
    header = max(rank, key=rank.__getitem__, default=None)
    if header is not None and header in comments:
        # Prose further up may have the right number of words by chance.
        lower = [cells for at, cells in offers.items() if at > header and len(set(cells)) > used / 2]
        rivals = [cells for cells in lower if len(cells) != width and not _is_units(cells)]
        header = None if any(_is_word(cell) for cells in rivals for cell in cells) else header
    if header is None and any(_is_word(rows[first][c]) for c in numeric if c < len(rows[first])):
        header, first = first, first + 1  # names such as 3.6 and 4.5 made it look like a row
        offers[header] = rows[header]
    if header is not None:
        # What lies between the header and the first row of numbers is rows too, unless it is units or a rule.
        between = [at for at in above if at > header]
        ruled = [at for at in between if re.fullmatch(r"[-=+|,;\s]*[-=]{3}[-=+|,;\s]*", head[at])]
        first = next((a for a in between if a > max(ruled, default=0) and not _is_units(above[a])), first)

    if columns is not None:
        if not used <= len(columns) <= width:
            raise SieveError(f"`columns` gives {len(columns)} names, but {path} has {used} columns.")
        names = list(columns)
    elif header is None:
        nearest = [cells for cells in offers.values() if any(map(_is_word, cells))]
        found = f"a header of {len(_trim(nearest[-1]))} names over" if nearest else "no header above its"
        raise SieveError(f"{path} has {found} {used} columns. List the names under `columns:` (for init, --columns).")
    else:
        names = offers[header][:width]
    names = [name or f"column{c + 1}" for c, name in enumerate(names + [""] * (width - len(names)))]
    values = [cells[c] for at, cells in rows.items() if at >= first and len(cells) == width for c in numeric]
    commas = [cell for cell in values if re.fullmatch(COMMA_NUMBER, cell)]
    # 1,234 could be a thousand; it is a fraction if the file has any that cannot, or is the semicolon kind.
    decimal_comma = any(not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell) for cell in commas) or (
        bool(commas) and separator == ";" and not any("." in cell for cell in values)
    )
    return Dialect(separator, names, first, head[header] if header is not None else "", decimal_comma)
