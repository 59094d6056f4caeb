"""The ReadMe that describes a CDS table beside it. Nothing heavy is imported here: the Snakefile reads it."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

# Its title, then three rules: above and below the headings, and at the end.
DESCRIPTION = r"(?ims)^Byte-by-byte Description of file: *([^\n]*)\n(?:.*?^-{6}[^\n]*\n){3}"


def beside(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / "ReadMe", folder / "ReadMe.txt")), None)


def description(path: Path) -> str:
    """The part of the ReadMe that gives this file's columns, or nothing."""
    readme = beside(path.parent)
    name = re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", path.name)
    for found in re.finditer(DESCRIPTION, readme.read_text("utf-8", "replace") + "\n" if readme else ""):
        if any(fnmatchcase(name, pattern) for pattern in re.split(r"[, ]+", found[1])):
            return found[0]
    return ""
