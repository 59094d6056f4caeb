"""Figures that examine the champion."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from skysieve.report.gallery import Drawn, study_figure
from skysieve.report.palette import COLOURS
from skysieve.report.results import Results
from skysieve.report.style import few_ticks, legend_beside, line, panels, short, stretch_axis
from skysieve.stats.stretch import Stretch


def _rates(axes: Axes, x: list[Any], rate: dict[str, Any], index: int, label: str) -> None:
    value, low, high = (np.array(rate[part], float) for part in ("value", "lo", "hi"))
    errors = np.abs([value - low, high - value])
    axes.errorbar(np.array(x, float), value, errors, label=short(label, 18), elinewidth=0.7, **line(index))


@study_figure("confusion", 40, when=lambda results: "confusion" in (results.summary["champion"] or ()))
def confusion(results: Results) -> Drawn:
    matrix, names = (
        np.array(results.summary["champion"]["confusion"]),
        [short(name, 18) for name in results.classes],
    )
    side, many = min(2.4 + 0.4 * len(names), 12), len(names) > 3
    figure, axes = panels(side + 1.5, side + 1.1, left=1.4, bottom=1.2 if many else 0.6)
    share = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.imshow(share, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (true, chosen), count in np.ndenumerate(matrix) if len(names) <= 20 else ():
        colour = "white" if share[true, chosen] > 0.6 else "black"
        axes.text(chosen, true, f"{count:,}", ha="center", va="center", color=colour)
    size = 9 if len(names) <= 40 else 6
    axes.set_xticks(range(len(names)), names, rotation=45 * many, ha="right" if many else "center", size=size)
    axes.set_yticks(range(len(names)), names, size=size)
    axes.set(xlabel="chosen class", ylabel="true class")
    return figure, "The champion's decisions on the test rows, shaded by their share of the true class."


@study_figure("reliability", 50, when=lambda results: "reliability" in results.details)
def reliability(results: Results) -> Drawn:
    figure, axes = panels(5.6, 4, right=1.4)
    axes.plot([0, 1], [0, 1], color="0.6", linestyle=":", label="ideal")
    for index, curve in enumerate(results.details["reliability"][:14]):
        _rates(axes, curve["x"], curve, index, results.classes[curve["class"]])
    axes.set(xlabel="stated probability", ylabel="share that are of the class")
    legend_beside(axes)
    return figure, (
        "How often test objects really are of the class, against the champion's calibrated probability, with 95% "
        "intervals."
    )


@study_figure("selection", 60, when=lambda results: results.details.get("selection_function"))
def selection(results: Results) -> Drawn:
    entries = results.details["selection_function"]
    features = list(dict.fromkeys(entry["feature"] for entry in entries))
    classes = sorted({entry["class"] for entry in entries})
    drawn = classes[: len(COLOURS)]
    columns, bands = min(len(features), 4), -(-len(features) // 4)
    figure, cells = panels(2 + 2 * columns, 0.6 + 3.4 * bands, 2 * bands, columns, right=1.3, wspace=0.25, hspace=0.45)
    cells = cells.reshape(bands, 2, columns).transpose(0, 2, 1).reshape(-1, 2)
    for place, (feature, pair) in enumerate(zip(features, cells, strict=False)):
        for axes, metric in zip(pair, ("completeness", "contamination"), strict=True):
            for entry in (each for each in entries if each["feature"] == feature and each["class"] in drawn):
                label = entry["class"]
                _rates(axes, entry["x"], entry[metric], drawn.index(label), results.classes[label])
            axes.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1], ylabel="" if place % 4 else metric)
            stretch_axis(axes, "x", Stretch(**next(each["stretch"] for each in entries if each["feature"] == feature)))
            few_ticks(axes, 3)
        pair[1].set_xlabel(results.label(feature, 28))
    for axes in cells[len(features) :].ravel():
        axes.remove()
    keys = [Line2D([], [], label=short(results.classes[label], 18), **line(at)) for at, label in enumerate(drawn)]
    title = f"{len(drawn)} of {len(classes)} classes" if drawn != classes else None
    legend_beside(cells[columns - 1, 0], handles=keys, title=title)
    return figure, (
        "The selection function: the champion's completeness and contamination on the test rows in bins of each "
        "feature, with 95% intervals."
    )


@study_figure("importance", 80, when=lambda results: results.details)
def importance(results: Results) -> Drawn:
    entries = [each for each in results.details["importance"] if "lo" in each][::-1]
    figure, axes = panels(5.6, 1.2 + 0.28 * len(entries), left=1.7)
    loss, low, high = (np.array([entry[part] for entry in entries]) for part in ("loss", "lo", "hi"))
    axes.barh(range(len(entries)), loss, color=COLOURS[5], xerr=[loss - low, high - loss], error_kw={"linewidth": 0.9})
    axes.axvline(0, color="0.4", linewidth=0.6)
    axes.set_yticks(range(len(entries)), [short(results.names.of_column(entry["feature"]), 22) for entry in entries])
    axes.set_xlabel(f"{results.metric.spoken} worsens by")
    axes.locator_params("x", nbins=5)
    return figure, (
        "What the champion's test score loses when one feature is shuffled, with 95% intervals. Correlated features "
        "can stand in for each other, or look more vital than they are."
    )
