"""One figure for each scored survey."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skysieve.report.palette import COLOURS
from skysieve.report.style import few_ticks, line, log_x, panels, short, stretch_axis
from skysieve.stats.stretch import Stretch
from skysieve.tasks.names import Names

CAPTIONS = {
    "purity": "its purity against the size of the sample, with the range and the threshold",
    "nz": "its stacked n(z) with the range, and as points that of the labelled rows, weighted towards the survey",
    "features": "the features that differ most from the labelled rows', once those are remixed to any class shares",
    "sky": "the sky",
    "kept": "the share that is selected, against other kept columns",
}
COLUMNS = 3


def _purity(curves: list[dict[str, Any]], axes: Axes) -> None:
    for curve in curves[: len(COLOURS)]:
        rows, value, low, high = (np.array(curve[name], float) for name in ("rows", "value", "lo", "hi"))
        style, some = line(curve["class"], marked=False), rows > 0
        axes.plot(rows[some], value[some], **style)
        if not curves[3:]:
            axes.fill_between(rows[some], low[some], high[some], color=style["color"], alpha=0.2, linewidth=0)
        axes.plot(rows[[curve["at"]]], value[[curve["at"]]], "o", color=style["color"])
    log_x(axes)
    axes.set(xlabel="objects selected", ylabel="purity", ylim=(-0.02, 1.02))


def _redshifts(edges: list[float], bins: list[dict[str, Any]], axes: Axes) -> None:
    middles = np.convolve(edges, [0.5, 0.5], "valid")
    for index, each in enumerate(own for own in bins if own["mean"] is not None):
        n, low, high, labelled = (np.array(each[f"n{end}"], float) for end in ("", "_lo", "_hi", "_labelled"))
        colour = line(index)["color"]
        axes.stairs(high, edges, baseline=low, fill=True, color=colour, alpha=0.25, linewidth=0)
        axes.stairs(n, edges, color=colour, label=each["bin"])
        axes.plot(middles, labelled, ".", ms=2.5, color=colour)
    axes.set(xlabel="redshift", ylabel="n(z)", xlim=(0, edges[-1]), ylim=(0, None))
    if 0 < len(axes.lines) <= len(COLOURS):
        axes.legend()


def _along(found: dict[str, Any], names: Names, axes: Axes) -> None:
    stretch_axis(axes, "x", Stretch(**found["stretch"]))
    axes.set_xlabel(short(names.with_unit(found["name"]), 34))
    few_ticks(axes, 4)


def _feature(found: dict[str, Any], names: Names, axes: Axes) -> None:
    axes.stairs(found["labelled"], found["edges"], fill=True, color="0.8", label="labelled")
    axes.stairs(found["survey"], found["edges"], color="black", label="survey")
    axes.set_ylabel("share of rows")
    _along(found, names, axes)
    axes.legend()


def _sky(found: dict[str, Any], axes: Axes) -> None:
    layers = [(found["all"], "0.8"), *((each["points"], line(each["class"])["color"]) for each in found["selected"])]
    for points, colour in layers:
        axes.plot(*np.array(points, float).reshape(-1, 2).T, ".", ms=2.5, mew=0, color=colour, rasterized=True)
    axes.set(xlabel=short(found["names"][0]), ylabel=short(found["names"][1]))
    axes.locator_params(nbins=4)
    axes.invert_xaxis()


def _kept(found: dict[str, Any], names: Names, axes: Axes) -> None:
    for each in found["classes"][: len(COLOURS)]:
        axes.plot(found["x"], each["share"], **line(each["class"]))
    axes.set(ylabel="share selected", ylim=(0, None))
    _along(found, names, axes)


def caption_of(details: dict[str, Any]) -> str:
    return f"From a sample of the survey: {'; '.join(text for name, text in CAPTIONS.items() if details.get(name))}."


def survey_figure(details: dict[str, Any], names: Names) -> Figure | None:
    draws: list[Callable[[Axes], None]] = [partial(_purity, details["purity"])] if details.get("purity") else []
    if nz := details.get("nz"):
        draws += [partial(_redshifts, nz["edges"], bins) for bins in (nz["bins"][:1], nz["bins"][1:]) if bins]
    draws += [partial(_feature, each, names) for each in details.get("features", ())]
    draws += [partial(_sky, details["sky"])] if details.get("sky") else []
    draws += [partial(_kept, each, names) for each in details.get("kept", ())]
    if not draws:
        return None
    columns = 2 if len(draws) == 4 else min(len(draws), COLUMNS)
    rows = -(-len(draws) // columns)
    figure, cells = panels(1.6 + 2.9 * columns, 0.4 + 2.5 * rows, rows, columns, right=1.3, wspace=0.35, hspace=0.35)
    for place, axes in enumerate(np.ravel(cells)):
        draws[place](axes) if place < len(draws) else axes.remove()
    labels = [each["class"] for each in details["purity"][: len(COLOURS)]]
    figure.legend(
        handles=[Line2D([], [], label=short(names.classes[k], 16), **line(k)) for k in labels], loc="center right"
    )
    return figure
