"""Every task, found among this folder's modules."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any

from skysieve.core.declared import KINDS
from skysieve.core.errors import SieveError, suggest
from skysieve.tasks.task import Task


@cache
def _load_modules() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")


def every_task() -> list[type[Task]]:
    _load_modules()
    return [each for each in KINDS.values() if issubclass(each, Task)]


def tasks_of(key: str) -> list[type[Task]]:
    """Which of them a study has depends on its classes."""
    if not (found := [each for each in every_task() if each.key == key]):
        raise SieveError(f"task cannot be '{key}'. {suggest(key, sorted({each.key for each in every_task()}))}")
    return found


def task_for(key: str, class_names: list[str], outlier_cut: float | None = None) -> Task:
    kind: Any = next(each for each in tasks_of(key) if each.suits(class_names))
    return kind(class_names, outlier_cut) if outlier_cut else kind(class_names)
