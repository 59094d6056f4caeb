"""ROC curves, and completeness against efficiency."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skysieve.core.arrays import Array
from skysieve.report.gallery import study_figure
from skysieve.report.results import Results
from skysieve.report.style import legend_beside, line, log_x, panels, short
from skysieve.stats.curves import traced

Curves = dict[str, list[dict[str, Any]]]  # by label; several under one label are averaged
MOST_CURVES = 28


def _roc(curve: dict[str, Any]) -> tuple[Array, Array]:
    members, others = traced(curve)
    return others / max(others[-1], 1), members / max(members[-1], 1)


def _efficiency(curve: dict[str, Any]) -> tuple[Array, Array]:
    members, others = (each[1:] for each in traced(curve))
    return members / (members + others), members / max(members[-1], 1)


def _draw_roc(axes: Axes, curves: Curves) -> None:
    least = min(0.01, 1 / max(curve["others"][-1] + 1 for each in curves.values() for curve in each))
    for index, (label, each) in enumerate(list(curves.items())[:MOST_CURVES]):
        # A straight line between two cuts is a curve on this axis, so it is drawn through many points.
        x = np.geomspace(least, 1, 200)
        axes.plot(
            x,
            np.mean([np.interp(x, *_roc(curve)) for curve in each], axis=0),
            label=short(label, 22),
            **line(index, False),
        )
    log_x(axes)
    axes.set(
        xlim=(least, 1),
        ylim=(0, 1.02),
        xlabel="false positive rate",
        ylabel="true positive rate (completeness)",
    )


def _draw_efficiency(axes: Axes, curves: Curves) -> None:
    for index, (label, each) in enumerate(list(curves.items())[:MOST_CURVES]):
        x, y = _efficiency(each[0])
        if len(each) > 1:
            y = np.linspace(0.01, 1, 100)
            x = np.mean([np.interp(y, *_efficiency(curve)[::-1]) for curve in each], axis=0)
        axes.plot(x[y > 0], y[y > 0], label=short(label, 22), **line(index, False))
    axes.set(xlim=(0, 1.01), ylim=(0, 1.02), xlabel="efficiency (1 - contamination)", ylabel="completeness")


def _of_models(results: Results, draw: Callable[[Axes, Curves], None]) -> Figure:
    figure, axes = panels(6.8, 4.4, right=1.6)
    draw(axes, curves := {model: results.best(model).roc for model in results.models})
    first, *more = next(iter(curves.values()))
    title = "mean over the classes" if more else results.classes[first["class"]]
    axes.set_title(short(title, 40) + ("" if results.details else "; the middle of each grid"), loc="left")
    legend_beside(axes)
    return figure


@study_figure(
    "roc",
    10,
    "ROC curves on the test rows, for each model's best candidate. The axis is logarithmic because a rare "
    "class needs small false positive rates.",
    when=lambda results: results.task.classifying and results.models,
)
def roc(results: Results) -> Figure:
    return _of_models(results, _draw_roc)


@study_figure(
    "efficiency",
    20,
    "Completeness against efficiency (1 - contamination) on the test rows, for each model's best candidate.",
    when=lambda results: results.task.classifying and results.models,
)
def efficiency(results: Results) -> Figure:
    return _of_models(results, _draw_efficiency)


@study_figure(
    "classes",
    30,
    "The champion's curves for each class against the rest, on the test rows.",
    when=lambda results: results.details.get("roc", [])[1:],
)
def classes(results: Results) -> Figure:
    figure, (left, right) = panels(9, 4, 1, 2, right=1.6)
    pairs = zip(results.classes, results.details["roc"], strict=True)
    curves = {name: [curve] for name, curve in pairs if curve["members"][-1]}
    _draw_roc(left, curves)
    _draw_efficiency(right, curves)
    legend_beside(right)
    return figure
