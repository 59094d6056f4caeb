"""ROC curves, and completeness against efficiency."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from skysieve.core.arrays import Array
from skysieve.report.gallery import Drawn, study_figure
from skysieve.report.results import Results
from skysieve.report.style import legend_beside, line, log_x, panels, short
from skysieve.stats.curves import traced

Curve = dict[str, Any]
MOST_CURVES = 28
RIVALS = 3


class Line(NamedTuple):
    label: str | None
    curves: list[Curve]  # several are averaged
    style: dict[str, Any]


def _roc(curve: dict[str, Any]) -> tuple[Array, Array]:
    members, others = traced(curve)
    return others / max(others[-1], 1), members / max(members[-1], 1)


def _efficiency(curve: dict[str, Any]) -> tuple[Array, Array]:
    members, others = (each[1:] for each in traced(curve))
    return members / (members + others), members / max(members[-1], 1)


def _draw_roc(axes: Axes, lines: list[Line]) -> None:
    least = min(0.01, 1 / max(curve["others"][-1] + 1 for each in lines for curve in each.curves))
    # A straight line between two cuts is a curve on this axis, so it is drawn through many points.
    x = np.geomspace(least, 1, 200)
    for label, curves, style in lines:
        axes.plot(x, np.mean([np.interp(x, *_roc(curve)) for curve in curves], axis=0), label=label, **style)
    log_x(axes)
    axes.set(xlim=(least, 1), ylim=(0, 1.02), xlabel="false positive rate", ylabel="true positive rate (completeness)")
    axes.grid(color="0.92")


def _draw_efficiency(axes: Axes, lines: list[Line]) -> None:
    for label, curves, style in lines:
        x, y = _efficiency(curves[0])
        if len(curves) > 1:
            y = np.linspace(0.01, 1, 100)
            x = np.mean([np.interp(y, *_efficiency(curve)[::-1]) for curve in curves], axis=0)
        axes.plot(x[y > 0], y[y > 0], label=label, **style)
    axes.set(xlim=(0, 1.01), ylim=(0, 1.02), xlabel="efficiency (1 − contamination)", ylabel="completeness")
    axes.grid(color="0.92")


def _mark(axes: Axes, results: Results, k: int, **style: Any) -> None:
    """Where the champion's decisions put class `k`, on either kind of axes."""
    matrix = np.array(results.summary["champion"]["confusion"])
    hits, members, selected = matrix[k, k], matrix[k].sum(), matrix[:, k].sum()
    if selected:
        false_rate = max((selected - hits) / (matrix.sum() - members), axes.get_xlim()[0])
        x = false_rate if axes.get_xscale() == "log" else hits / selected
        axes.plot(x, hits / members, "o", ms=7, mew=1.5, mfc="white", zorder=6, clip_on=False, **style)


def _lines_of_models(results: Results, score: str) -> list[Line]:
    """The champion and its rivals by cross-validation stand out. With no champion, none does."""
    leaders = sorted(map(results.best, results.models), key=lambda each: each.standing(results.metric))
    leaders = [each for each in leaders if not each.champion]
    named = RIVALS if results.details else MOST_CURVES
    lines = [
        Line(f"{short(each.model, 18)}: {each.metrics[score]:.3f}", each.roc, line(index, False) | {"zorder": 3})
        for index, each in enumerate(leaders[:named])
    ]
    rest, faint = leaders[named:], {"color": "0.78", "linewidth": 0.6}
    lines += [Line(None if at else f"the other {len(rest)}", each.roc, faint) for at, each in enumerate(rest)]
    if champion := results.summary["champion"]:
        curves = [each for each in results.details["roc"] if each["members"][-1]]
        label = f"champion: {champion['test'][score]:.3f}"
        lines.insert(0, Line(label, curves, {"color": "black", "linewidth": 2, "zorder": 5}))
    return lines


def _of_models(results: Results, draw: Callable[[Axes, list[Line]], None], score: str, what: str) -> Drawn:
    figure, axes = panels(6.8, 4.4, right=1.8)
    draw(axes, _lines_of_models(results, score))
    subject = results.classes[1] if results.task.has_threshold else "mean over the classes"
    axes.set_title(short(subject, 40), loc="left")
    if results.details and results.task.has_threshold:
        _mark(axes, results, 1, color="black", label="operating point")
    spoken = results.task.metric(score).spoken
    legend_beside(axes, title=spoken, title_fontsize=8, alignment="left")
    whose = "the middle of each model's grid"
    if champion := results.summary["champion"]:
        whose = f"the champion ({champion['name']}) and each other model's best candidate by cross-validation"
    return figure, f"{what} on the test rows ({subject}), with the {spoken}, for {whose}."


def _has_curves(results: Results) -> Any:
    return results.task.classifying and results.models


@study_figure("roc", 10, when=_has_curves)
def roc(results: Results) -> Drawn:
    figure, caption = _of_models(results, _draw_roc, "roc_auc", "ROC curves")
    return figure, f"{caption} The axis is logarithmic because a rare class needs small false positive rates."


@study_figure("efficiency", 20, when=_has_curves)
def efficiency(results: Results) -> Drawn:
    return _of_models(results, _draw_efficiency, "average_precision", "Completeness against efficiency")


@study_figure("classes", 30, when=lambda results: results.details.get("roc", [])[1:])
def classes(results: Results) -> Drawn:
    figure, (left, right) = panels(9, 4, 1, 2, right=1.6)
    curves = [each for each in results.details["roc"] if each["members"][-1]][:MOST_CURVES]
    lines = [Line(short(results.classes[each["class"]], 22), [each], line(each["class"], False)) for each in curves]
    for axes, draw in ((left, _draw_roc), (right, _draw_efficiency)):
        draw(axes, lines)
        for each in curves:
            _mark(axes, results, each["class"], color=line(each["class"])["color"])
    legend_beside(right)
    caption = "The champion's curves for each class against the rest, on the test rows."
    return figure, f"{caption} A circle marks the sample that choosing the likeliest class gives."
