"""The plot stage. To add a figure, yield it from `_of_study` or `_of_model`, and give its kind a caption."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from skysieve.delivery import deliver
from skysieve.files import write_json
from skysieve.layout import Folder
from skysieve.models.table import ENSEMBLE
from skysieve.parallel import ordered_map
from skysieve.plots import boundary, champion, curves, grids, redraw, regression
from skysieve.plots.study import Study
from skysieve.plots.style import save
from skysieve.plots.tree import tree_figure
from skysieve.tracking import journal

Figures = Iterator[tuple[str, Callable[[], Figure]]]


def _of_study(study: Study) -> Figures:
    if study.classes:
        yield from ((kind, partial(curves.models_figure, study, kind)) for kind in ("roc", "efficiency"))
    if study.details:
        yield "importance", partial(champion.importance_figure, study)
        if study.classes:
            yield "selection", partial(champion.selection_figure, study)
            yield "confusion", partial(champion.confusion_figure, study)
            yield "reliability", partial(champion.reliability_figure, study)
        else:
            yield "residuals", partial(regression.residuals_figure, study)
        if len(study.classes) > 2:
            yield "classes", partial(curves.classes_figure, study)


def _of_model(study: Study, model: str) -> Figures:
    """These are drawn again only after a new fit, so they must show nothing of the other models."""
    yield f"model-{model}", partial((boundary if study.classes else regression).model_figure, study, model)
    if study.classes and len(study.features) == 2 and (row := boundary.drawn_candidate(study, model)):
        yield f"boundary-{model}", partial(boundary.boundary_figure, study, row)
    if key := grids.walked_key(study.models[model]):
        yield f"validation-{model}", partial(grids.validation_figure, study, model, key)
    if "tree" in study.best(model):
        yield f"tree-{model}", partial(tree_figure, study, study.best(model))


def plot(spec: dict[str, Any], folder: Folder, workers: int) -> None:
    study = Study(folder)
    figures, keys = dict(_of_study(study)), dict[str, str]()
    for model in (each for each in study.models if each != ENSEMBLE):
        figures |= (own := dict(_of_model(study, model)))
        keys |= dict.fromkeys(own, redraw.key_of(study, model, spec))
    redraw.prune(folder.drawn, set(keys.values()))
    drawn = folder.draft(folder.figures)
    drawn.mkdir(parents=True, exist_ok=True)

    def draw(name: str) -> None:
        save(figures[name](), drawn / name, study.summary["simulated"])

    def provide(name: str) -> None:
        if name in keys:
            redraw.reuse(folder.drawn / keys[name], drawn / name, partial(draw, name))
        else:
            draw(name)

    list(ordered_map(provide, figures, workers))
    write_json(folder.plotted / "figures.json", list(figures))
    pictures = [drawn / f"{name}.png" for name in figures]
    journal.write(folder.plotted, "plot", [journal.run("plot", {}, {"figures": len(figures)}, pictures)], spec)
    deliver(folder, "plot")
