"""Recognise a catalogue's format by its content. To add a format, add a line to FORMATS."""

import codecs
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from skysieve.catalogues import binary, described, readme
from skysieve.catalogues.cds import open_cds
from skysieve.catalogues.cells import NUMBER
from skysieve.catalogues.delimited import open_delimited
from skysieve.catalogues.ecsv import open_ecsv
from skysieve.catalogues.fits import open_fits
from skysieve.catalogues.hdf5 import open_hdf5
from skysieve.catalogues.masks import with_side_masks
from skysieve.catalogues.source import READ_ERRORS, Source, open_bytes, unreadable
from skysieve.catalogues.tables import Needs, choose
from skysieve.core.errors import SieveError


def _refuse(kind: str, path: Path) -> list[Source]:
    raise SieveError(f"{path} is {kind}, which skysieve does not read. Save it as UTF-8 CSV, FITS or Parquet.")


# Patterns that match the start of the file. Whatever matches none is delimited text.
FORMATS: list[tuple[bytes, Callable[[Path], list[Source]]]] = [
    (rb"PAR1", binary.open_parquet),
    (rb"SIMPLE  =", open_fits),
    (rb"\x93NUMPY", binary.open_npy),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", partial(_refuse, "a spreadsheet workbook, or an archive not named .zip")),
    (rb"\x89HDF", open_hdf5),
    (rb"\x80[\x02-\x05]", partial(_refuse, "a pickle")),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ", partial(_refuse, "compressed under a name that lacks .gz, .bz2 or .xz")),
    (rb"\xff\xfe|\xfe\xff|[^\0]{0,999}\0", partial(_refuse, "UTF-16 text or an unknown binary format")),
    (rb"(?is)\s*<.*<(\w+:)?VOTABLE|\s*<(\w+:)?VOTABLE", described.open_votable),
    (rb"(?i)\s*<(!doctype )?html", partial(_refuse, "a web page")),
    (rb"\s*# %ECSV", open_ecsv),
    (rb"(?is)(?!#)(.*?[\r\n])?Byte-by-byte Description", open_cds),
    (
        rb"(\\[^\r\n]*+|\s++)*+\|[^\r\n]*\|\s*[\r\n](\|[^\r\n]*\s*[\r\n]){0,3}( |\Z)",
        partial(described.open_ascii, "ipac"),
    ),
]


def _is_sextractor(head: bytes) -> bool:
    """Numbered comments name the columns, unless a line of names follows them: then they are notes."""
    numbered = rb"# +\d+ +\w[^\n]*\n"
    found = re.match(rb"(?=# +1 )(?:%b){2,}+(?:#+([^\n]*)\n|\s*\n)*+([^\n]*)" % numbered, head)
    if not found:
        return False
    last_comment, row = (found[1] or b"").split(), found[2].split()
    named = len(last_comment) == len(row) and not last_comment[0].isdigit() if row else False
    numbers = sum(bool(re.fullmatch(NUMBER.encode(), cell)) for cell in row)
    return not named and (not row or 2 * numbers >= len(row))


def _tables(path: Path, columns: Sequence[str] | None) -> list[Source]:
    with open_bytes(path) as stream:
        head = stream.read(2**18).removeprefix(codecs.BOM_UTF8)
    for pattern, opener in FORMATS:
        if re.match(pattern, head):
            return opener(path)
    if _is_sextractor(head):
        return described.open_ascii("sextractor", path)
    if columns is None and (description := readme.description(path)):
        return open_cds(path, description)
    return [open_delimited(path, columns)]


def tables_in(path: Path, columns: Sequence[str] | None) -> list[Source]:
    try:
        return [with_side_masks(each) for each in _tables(path, columns)]
    except READ_ERRORS as error:
        raise unreadable(path, error) from error


def open_catalogue(
    path: Path, columns: Sequence[str] | None = None, table: str | int | None = None, needs: Needs = bool
) -> Source:
    """
    `columns` names the columns of a text file whose header is missing or wrong. In a file of several tables,
    `table` names one; otherwise it is the one that meets `needs`.
    """
    return choose(tables_in(path, columns), table, needs)
