"""Recognise a catalogue's format by its content. To add a format, add a line to FORMATS."""

import codecs
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from skysieve.errors import SieveError
from skysieve.readers import binary, described
from skysieve.readers.delimited import open_delimited
from skysieve.readers.source import Source, open_bytes, unreadable


def _refuse(kind: str, path: Path) -> Source:
    raise SieveError(f"{path} is {kind}, which skysieve does not read. Save it as UTF-8 CSV, FITS or Parquet.")


# Patterns that match the start of the file. Whatever matches none is delimited text.
FORMATS: list[tuple[bytes, Callable[[Path], Source]]] = [
    (rb"PAR1", binary.open_parquet),
    (rb"SIMPLE  =", binary.open_fits),
    (rb"\x93NUMPY", binary.open_npy),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", partial(_refuse, "a spreadsheet workbook or a zip archive")),
    (rb"\x89HDF", partial(_refuse, "an HDF5 file")),
    (rb"\x80[\x02-\x05]", partial(_refuse, "a pickle")),
    (rb"\x1f\x8b", partial(_refuse, "gzipped under a name that does not end in .gz")),
    (rb"\xff\xfe|\xfe\xff|[^\0]{0,999}\0", partial(_refuse, "UTF-16 text or an unknown binary format")),
    (rb"(?is)\s*<.*<(\w+:)?VOTABLE|\s*<(\w+:)?VOTABLE", described.open_votable),
    (rb"(?i)\s*<(!doctype )?html", partial(_refuse, "a web page")),
    (rb"\s*# %ECSV", partial(described.open_ascii, "ecsv")),
    (rb"(?is)(?!#).*?[\r\n]Byte-by-byte Description", partial(described.open_ascii, "cds")),
    (
        rb"(\\[^\r\n]*+|\s++)*+\|[^\r\n]*\|\s*[\r\n](\|[^\r\n]*\s*[\r\n])* ",
        partial(described.open_ascii, "ipac"),
    ),
    (rb"# +1 +\w+[^\n]*\n# +\d+ +\w+", partial(described.open_ascii, "sextractor")),
]


def open_catalogue(path: Path, columns: Sequence[str] | None = None) -> Source:
    """`columns` names the columns of a text file whose header is missing or wrong."""
    try:
        with open_bytes(path) as stream:
            head = stream.read(2**18).removeprefix(codecs.BOM_UTF8)
        for pattern, opener in FORMATS:
            if re.match(pattern, head):
                return opener(path)
        return open_delimited(path, columns)
    except (ValueError, OSError, EOFError) as error:
        raise unreadable(path, error) from error
