"""An estimator that a study names by its import path: the user's modules behind it, and the libraries they need."""

import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from skysieve.core.imports import files_of, imported_by, with_imports

# Looking a library up by its module means reading every installed library's list of files.
KNOWN = {"skysieve": [], "sklearn": ["scikit-learn"], "lightgbm": ["lightgbm"], "numpy": ["numpy"], "scipy": ["scipy"]}
KNOWN_LIBRARIES = ("sklearn.", "lightgbm.", "skysieve.")  # how their estimators' import paths start
_installed = cache(metadata.packages_distributions)


def make_importable() -> None:
    """A user's estimator lives beside the config."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def modules(estimator: str) -> list[Path]:
    """Relative to the working folder. A package is taken whole, since it may import its parts by name."""
    top, root = estimator.split(".")[0], Path.cwd()
    if top in KNOWN or not (files := files_of(estimator, root)):
        return []
    return sorted(file.relative_to(root) for file in with_imports([*files, *(root / top).rglob("*.py")], root))


def distributions(estimator: str) -> set[str]:
    root = Path.cwd()
    names = {estimator}.union(*(imported_by(root / file, root) for file in modules(estimator)))
    tops = {name.split(".")[0] for name in names} - sys.stdlib_module_names
    tops -= {file.parts[0].removesuffix(".py") for file in modules(estimator)}
    return {each for top in tops for each in (KNOWN[top] if top in KNOWN else _installed().get(top, ()))}
