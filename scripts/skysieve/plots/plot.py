"""The plot stage. To add a figure, yield it from `_figures` and give its kind a caption."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from skysieve.files import write_json
from skysieve.layout import Folder
from skysieve.models.table import ENSEMBLE
from skysieve.parallel import ordered_map
from skysieve.plots import boundary, champion, curves, grids, regression
from skysieve.plots.study import Study
from skysieve.plots.style import save
from skysieve.plots.tree import tree_figure
from skysieve.tracking import journal


def _figures(study: Study) -> Iterator[tuple[str, Callable[[], Figure]]]:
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
    for model, rows in study.models.items():
        if model == ENSEMBLE:
            continue
        yield (
            f"model-{model}",
            partial((boundary if study.classes else regression).model_figure, study, model),
        )
        if study.classes and len(study.features) == 2 and (row := boundary.drawn_candidate(study, model)):
            yield f"boundary-{model}", partial(boundary.boundary_figure, study, row)
        if key := grids.walked_key(rows):
            yield f"validation-{model}", partial(grids.validation_figure, study, model, key)
        if "tree" in study.best(model):
            yield f"tree-{model}", partial(tree_figure, study, study.best(model))


def plot(spec: dict[str, Any], folder: Folder, workers: int) -> None:
    study = Study(folder)
    figures = dict(_figures(study))
    folder.figures.mkdir(parents=True, exist_ok=True)

    def draw(name: str) -> None:
        save(figures[name](), folder.figures / name, study.summary["simulated"])

    list(ordered_map(draw, figures, workers))
    write_json(folder.plotted / "figures.json", list(figures))
    pictures = [folder.figures / f"{name}.png" for name in figures]
    journal.write(folder.plotted, "plot", [journal.run("plot", {}, {"figures": len(figures)}, pictures)], spec)
