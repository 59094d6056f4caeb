"""
Put a stage's finished results where users find them. They are no outputs of its rule, because Snakemake deletes
those before a job starts: a failed rerun would leave nothing, and a user's file in `figures/` would go too.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path

from skysieve.core.files import read_json, replacing, write_json
from skysieve.core.layout import Folder

LISTING = ".delivered.json"  # the files of a folder that are ours
UNLISTED = ("data/champion.pkl", "data/format.json", "code/skysieve/")  # ours in a model that 0.2.0 left


def _files_in(folder: Path) -> list[str]:
    found = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(str(file) for file in found if "__pycache__" not in file.parts)


def _delivered(folder: Path) -> list[str]:
    if (folder / LISTING).exists():
        return read_json(folder / LISTING)
    return [name for name in _files_in(folder) if name.startswith(UNLISTED)]


def _remove_leftovers(folder: Path, current: list[str]) -> None:
    for name in set(_delivered(folder)) - set(current):
        (folder / name).unlink(missing_ok=True)
    write_json(folder / LISTING, current)


def deliver(folder: Folder, rule: str) -> None:
    copies, listings = dict[Path, Path](), dict[Path, list[str]]()
    for result in folder.results[rule]:
        if (draft := folder.draft(result)).is_dir():
            listings[result] = _files_in(draft)
            copies |= {draft / name: result / name for name in listings[result]}
        else:
            copies[draft] = result
    with ExitStack() as renames:  # nothing is replaced until all is written
        for draft, result in copies.items():
            shutil.copyfile(draft, renames.enter_context(replacing(result)))
    for result, names in listings.items():
        _remove_leftovers(result, names)
