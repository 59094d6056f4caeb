"""ROC curves, and completeness against efficiency."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skysieve.arrays import Array
from skysieve.plots.study import Study
from skysieve.plots.style import legend_beside, line, log_x, panels, short
from skysieve.stats.tracing import traced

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


def models_figure(study: Study, kind: str) -> Figure:
    figure, axes = panels(6.8, 4.4, right=1.6)
    draw = _draw_roc if kind == "roc" else _draw_efficiency
    draw(axes, {model: study.best(model)["roc"] for model in study.models})
    title = "mean over the classes" if len(study.classes) > 2 else study.classes[1]
    axes.set_title(short(title, 40) + ("" if study.details else "; the middle of each grid"), loc="left")
    legend_beside(axes)
    return figure


def classes_figure(study: Study) -> Figure:
    figure, (left, right) = panels(9, 4, 1, 2, right=1.6)
    pairs = zip(study.classes, study.details["roc"], strict=True)
    curves = {name: [curve] for name, curve in pairs if curve["members"][-1]}
    _draw_roc(left, curves)
    _draw_efficiency(right, curves)
    legend_beside(right)
    return figure
