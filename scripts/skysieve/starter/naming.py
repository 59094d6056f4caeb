"""Names that are made from those of files."""

import re
from pathlib import Path

from skysieve.core.layout import RULES


def plain_name(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", path.name.split(".")[0]).strip("_").lower()[:40]


def study_name(path: Path) -> str:
    name = plain_name(path) or "study"
    return f"{name}_study" if name in RULES else name
