"""CDS and AAS tables, whose columns are described byte by byte, in the file or in a ReadMe beside it."""

import re
from pathlib import Path

import numpy as np

from skysieve.catalogues.cells import NUMBER
from skysieve.catalogues.described import from_table, lines_of
from skysieve.catalogues.source import Source

# Bytes, format, units and label; then the explanation may open with a note's star, limits and the null.
COLUMN = r"(?P<start>\s*(\d+\s*-\s*)?\d+\s+[AIFE][\d.]+\s+\S+\s+(?P<label>\S+)\s+)\*? ?"
NULL = rf"{COLUMN}([\[\]]\S*[\[\]])?\?=(?P<null>{NUMBER})"


def open_cds(path: Path, description: str = "") -> list[Source]:
    from astropy.io import ascii

    lines = description.splitlines() + lines_of(path)
    body = max((at for at, line in enumerate(lines) if line.startswith(("------", "======="))), default=0)
    # astropy misses a null that follows a star, and compares it with the cells as text, so that 0 is not 0.00.
    header = [re.sub(f"^{COLUMN}", r"\g<start>", line) for line in lines[:body]]
    table = ascii.read(header + lines[body:], format="cds", guess=False)
    for found in filter(None, (re.match(NULL, line) for line in header)):
        if (name := found["label"]) in table.colnames and table[name].dtype.kind in "if":
            table[name] = np.ma.masked_equal(table[name], float(found["null"]))
    return [from_table(path, table)]
