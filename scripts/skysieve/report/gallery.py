"""How a figure gets into a study. To add one, write its function in report/figures/ under one of these decorators."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from skysieve.config.models import ENSEMBLE
from skysieve.report.results import Results

Drawn = tuple[Figure, str]  # with its caption
Draw = Callable[..., Drawn]


@dataclass
class Entry:
    name: str  # of its files. That of a model's figure is the kind, a hyphen and the model.
    place: int  # in the report, lowest first
    when: Callable[..., Any]
    draw: Draw
    for_each_model: bool = False


_ENTRIES: list[Entry] = []


def _entered(for_each_model: bool, name: str, place: int, when: Callable[..., Any]) -> Callable[[Draw], Draw]:
    def enter(draw: Draw) -> Draw:
        _ENTRIES.append(Entry(name, place, when, draw, for_each_model))
        return draw

    return enter


study_figure = partial(_entered, False)  # `when` and the function take the results
model_figure = partial(_entered, True)  # they also take the model's name


def figures_of(results: Results) -> Iterator[Entry]:
    """In the report's order, each ready to draw."""
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("figures"))]):
        importlib.import_module(f"{__package__}.figures.{module.name}")
    models = [(each,) for each in results.models if each != ENSEMBLE]
    for entry in sorted(_ENTRIES, key=lambda each: each.place):
        for model in models if entry.for_each_model else [()]:
            if entry.when(results, *model):
                name = "-".join([entry.name, *model])
                yield Entry(name, entry.place, entry.when, partial(entry.draw, results, *model))
