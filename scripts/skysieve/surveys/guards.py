"""What the names of a survey's files show to be wrong, before any is read."""

import os
from collections import Counter
from pathlib import Path

from skysieve.config.specs import CatalogueFile
from skysieve.core.errors import SieveError


def refuse_repeats(files: list[CatalogueFile]) -> None:
    (path, _), count = Counter((str(file.path), file.table) for file in files).most_common(1)[0]
    if count > 1:
        raise SieveError(f"The survey lists {path} twice.")


def refuse_overwriting(files: list[CatalogueFile], outputs: list[Path]) -> None:
    """By whatever name or link an input is reached."""
    made = [each for path in outputs for each in (path.iterdir() if path.is_dir() else [path]) if each.exists()]
    by_identity = {_identity(each): each for each in made}
    for file in files if made else ():
        if file.path.exists() and (own := by_identity.get(_identity(file.path))):
            raise SieveError(f"Scoring would overwrite its own input, {own}. Give the output another name.")


def _identity(path: Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
