"""Work out a delimited file's separator, header and first row from its opening lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skysieve.catalogues.cells import BLANK, INFINITE, NUMBER, PADDING
from skysieve.catalogues.source import cut_short
from skysieve.core.errors import SieveError

SEPARATORS = ("\t", ";", "|", ",", " ")  # in order of preference when two fit equally
COMMA_NUMBER = r"[+-]?\d*,\d+([eE][+-]?\d+)?"
COMMENT = r'[ \t]*"?#(?!N/A|DIV/0!|VALUE!|NUM!|REF!)'
RULE = r"[-=+|,;\s]*[-=]{3}[-=+|,;\s]*|\d*[NS](\t\d*[NS])+"  # dashes, or an RDB table's line of types
CUT_SHORT = r"(?i)QUERY_STATUS\W+OVERFLOW|truncated result"  # as TAP services and VizieR put it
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
    numeric: list[int]  # the columns that hold numbers
    units: dict[str, str]

    def is_row(self, line: str) -> bool:
        """Whether the line has a cell for each column, and no words where the numbers go, its first cell apart."""
        cells = _cells(line, self.separator)
        under = [cells[c] for c in self.numeric if 0 < c < len(cells)]
        return len(cells) == len(self.names) and any(cells[1:]) and not any(map(_is_word, under))


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.findall(r'"(?:[^"]|"")*"|[^ \t]+', line)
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
    if not best[0]:  # one column, or no numbers, as in a tile that has its header and no rows
        offered = SEPARATORS if len(lines) == 1 else SEPARATORS[:-1]
        return next(((s, found[s][2]) for s in offered if found[s][2] > 1), (",", found[","][2]))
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
    """Dashes stand for "no unit" too, but they may also be the gaps in an object's row, above all as --."""
    filled = [cell for cell in cells if cell]
    if set(filled) == {"-"}:
        return True
    units = [cell for cell in filled if re.fullmatch(UNIT, cell) and cell.upper() not in ("N/A", "#N/A")]
    return not any(map(_is_number, filled)) and 2 * len(units) > len(filled) and any(map(_is_word, units))


def _uncommented(line: str) -> str:
    return re.sub(r'^[ \t]*("?)#+ *', r"\1", line)


class _Opening:
    """A file's first lines by their numbers, cut into cells."""

    def __init__(self, head: list[str], filled: list[int], plain: list[int]) -> None:
        self.head, self.filled = head, filled
        self.separator, self.width = _separator([head[at] for at in plain])
        self.rows = {at: _cells(head[at], self.separator) for at in plain}
        body = [cells for cells in self.rows.values() if len(cells) == self.width]
        body = body[len(body) // 2 :]
        self.numeric = [c for c in range(self.width) if sum(_is_number(r[c]) - _is_word(r[c]) for r in body) > 0]
        self.used = max(len(_trim(cells)) for cells in body)

    def under_numbers(self, cells: list[str]) -> list[str]:
        return [cells[c] for c in self.numeric if c < len(cells)]

    def first_numbers(self) -> int | None:
        for at, cells in self.rows.items():
            if (
                2 * len(_trim(cells)) > self.used
                and sum(_is_number(c) - _is_word(c) for c in self.under_numbers(cells)) > 0
            ):
                return at
        return None

    def names_in(self, cells: list[str]) -> int:
        """How many distinct names the cells give, if they are as many as the columns."""
        fits = self.used <= len(_trim(cells)) <= self.width
        named = any(map(_is_word, self.under_numbers(cells) or cells))
        return len({cell for cell in cells if cell.strip("-= ") and not re.fullmatch(BLANK, cell)}) * (fits and named)

    def offers(self, first: int) -> dict[int, list[str]]:
        """The lines above the first row of numbers, comments included, each of which may be the header."""
        found = {}
        for at in (at for at in self.filled if at < first):
            bare = _uncommented(self.head[at])
            found[at] = self.rows.get(at) or max(_cells(bare, self.separator), _cells(bare, " "), key=self.names_in)
        return found

    def header(self, offers: dict[int, list[str]]) -> int | None:
        """The line with the most names; of equals, an uncommented one, then the lowest."""
        rank = {
            at: (not _is_units(cells), at in self.rows, self.names_in(cells), at)
            for at, cells in offers.items()
            if 2 * self.names_in(cells) > self.used
        }
        header = max(rank, key=rank.__getitem__, default=None)
        if header is not None and header not in self.rows:
            # Prose further up may have the right number of words by chance.
            lower = [cells for at, cells in offers.items() if at > header and len(set(cells)) > self.used / 2]
            rivals = [cells for cells in lower if len(cells) != self.width and not _is_units(cells)]
            return None if any(_is_word(cell) for cells in rivals for cell in cells) else header
        return header

    def last_before_rows(self, header: int, first: int) -> tuple[int, list[str]]:
        """Units and a rule may follow the header; all else is rows. Returns the last such line, and the units."""
        between = [at for at in self.rows if header < at < first]
        rule = max((at for at in between[:3] if re.fullmatch(RULE, self.head[at])), default=header)
        last, units = rule, []
        for at in between:
            if _is_units(self.rows[at]) and _is_units(self.under_numbers(self.rows[at]) or self.rows[at]):
                last, units = max(at, last), self.rows[at]
            elif at > rule:
                break
        # In VizieR's tables, which have the rule, brackets mean a logarithm.
        return last, units if rule > header else [re.sub(r"^[\[(](.*)[\])]$", r"\1", unit) for unit in units]

    def first_row(self, first: int) -> int:
        """In a file with no header, rows of gaps may come before the `first` row of numbers."""
        whole = {at: cells for at, cells in self.rows.items() if at < first and len(cells) == self.width}
        gaps = (at for at, cells in whole.items() if not any(map(_is_word, self.under_numbers(cells))))
        return next((at for at in gaps if not re.fullmatch(RULE, self.head[at])), first)

    def decimal_comma(self, skip: int) -> bool:
        values = [cell for at, cells in self.rows.items() if at >= skip for cell in self.under_numbers(cells)]
        commas = [cell for cell in values if re.fullmatch(COMMA_NUMBER, cell)]
        # 1,234 could be a thousand; it is a fraction if the file has any that cannot, or is the semicolon kind.
        return any(not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell) for cell in commas) or (
            bool(commas) and self.separator == ";" and not any("." in cell for cell in values)
        )


def _opening(path: Path, head: list[str]) -> _Opening:
    filled = [at for at, line in enumerate(head) if not re.fullmatch(EMPTY, line)]
    if not filled:
        raise SieveError(f"{path} is an empty table: it has no rows and no header.")
    if any(re.match(COMMENT, head[at]) and re.search(CUT_SHORT, head[at]) for at in filled):
        raise cut_short(path)
    plain = [at for at in filled if not re.match(COMMENT, head[at])]
    if len(plain) == 1:  # the header, perhaps over rows whose ids all start with #
        plain += [at for at in filled if at > plain[0] and re.match(r'"?#\S', head[at])]
    return _Opening(head, filled, plain[:300] or filled[-1:])


def sniff(path: Path, head: list[str], columns: Sequence[str] | None) -> Dialect:
    opening = _opening(path, head)
    rows, width, used = opening.rows, opening.width, opening.used
    if (first := opening.first_numbers()) is None:  # no rows, or only gaps and text
        first, top = len(head), next(at for at, cells in rows.items() if len(cells) == width)
        offers = {top: _cells(_uncommented(head[top]), opening.separator)}
        header = top if columns is None or all(map(_is_word, offers[top])) else None
    else:
        header = opening.header(offers := opening.offers(first))
        if header is None and any(map(_is_word, opening.under_numbers(rows[first]))):
            header, first = first, first + 1  # names such as 3.6 and 4.5 made it look like a row
            offers[header] = rows[header]
    last, units = (opening.first_row(first) - 1, []) if header is None else opening.last_before_rows(header, first)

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
    return Dialect(
        separator=opening.separator,
        names=names,
        skip=last + 1,
        header="" if header is None else head[header],
        decimal_comma=opening.decimal_comma(last + 1),
        numeric=opening.numeric,
        units={name: unit for name, unit in zip(names, units, strict=False) if _is_word(unit)},
    )
