"""Copies of the figures that show one model, so that an edit to another model does not redraw them."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from skysieve.files import sha256, text_digest
from skysieve.plots.study import Study
from skysieve.plots.style import FORMS
from skysieve.tracking import journal


def key_of(study: Study, model: str, spec: dict[str, Any]) -> str:
    """A journal holds the time of its fit, so it differs after any new fit, and new rows bring a new fit."""
    fits = sorted(sha256(Path(each) / journal.NAME) for each in {row["folder"] for row in study.models[model]})
    return text_digest([spec, fits, study.metric, study.summary["simulated"]])


def reuse(kept: Path, stem: Path, draw: Callable[[], None]) -> None:
    copies = {Path(f"{stem}.{form}"): kept / f"{stem.name}.{form}" for form in FORMS}
    if all(copy.exists() for copy in copies.values()):
        for figure, copy in copies.items():
            shutil.copyfile(copy, figure)
        return
    draw()
    kept.mkdir(parents=True, exist_ok=True)
    for figure, copy in copies.items():
        shutil.copyfile(figure, copy.with_name(f".{copy.name}")).replace(copy)  # whole or not at all


def prune(drawn: Path, keys: set[str]) -> None:
    for kept in drawn.glob("*"):
        if kept.name not in keys:
            shutil.rmtree(kept)
