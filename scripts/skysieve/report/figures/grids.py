"""A model's scores over its grid."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from skysieve.candidates.candidate import Candidate
from skysieve.config.grid import describe, varying
from skysieve.core.files import canonical
from skysieve.report.gallery import Drawn, model_figure
from skysieve.report.results import Results
from skysieve.report.style import legend_beside, line, log_x, panels, short

MOST_LINES = 14
FEWEST_STEPS = 4


def has_feature_counts(rows: list[Candidate]) -> bool:
    """Otherwise a panel over them would have one tick."""
    return len({row.n_features for row in rows}) > 1


def over_features(cells: Sequence[Axes], rows: list[Candidate], metrics: Sequence[str]) -> None:
    """A line for each grid point. Rows come best first, so a large grid shows its best points."""
    keys, lines = varying([row.params for row in rows]), dict[str, list[Candidate]]()
    for row in rows:
        lines.setdefault(canonical(row.params), []).append(row)
    shown = sorted(list(lines.values())[:MOST_LINES], key=lambda each: min(row.place for row in each))
    counts = sorted({row.n_features for row in rows})
    for axes, metric in zip(cells, metrics, strict=True):
        for index, points in enumerate(shown):
            points.sort(key=lambda row: row.n_features)
            label = textwrap.fill(short(describe({key: points[0].params[key] for key in keys}), 72), 24)
            values = np.array([row.shown[metric] for row in points], float)
            axes.plot([row.n_features for row in points], values, label=label, **line(index))
        axes.set(ylabel=metric, xlim=(counts[0] - 0.45, counts[-1] + 0.45))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, nbins=6))
        axes.grid(axis="y", color="0.9")
        if metric in ("completeness", "contamination"):
            axes.set(ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
        else:
            axes.locator_params("y", nbins=4)
    cells[0].tick_params(labelbottom=False)
    cells[-1].set_xlabel("number of features")
    if keys:
        legend_beside(cells[0])


def walked_key(rows: list[Candidate]) -> str | None:
    """The numeric parameter with the most values, if it has enough for a curve."""
    steps = {
        key: len({row.params[key] for row in rows})
        for key in rows[0].params
        if all(type(row.params[key]) in (int, float) for row in rows)
    }
    return max((key for key in steps if steps[key] >= FEWEST_STEPS), key=steps.__getitem__, default=None)


@model_figure("validation", 120, when=lambda results, model: walked_key(results.models[model]))
def validation(results: Results, model: str) -> Drawn:
    key = str(walked_key(results.models[model]))
    figure, axes = panels(5, 3.5, left=0.8)
    leader = results.best(model)

    def rest(row: Candidate) -> tuple[int, dict[str, Any]]:
        return row.n_features, row.params | {key: None}

    rows = sorted((row for row in results.models[model] if rest(row) == rest(leader)), key=lambda row: row.params[key])
    x = [row.params[key] for row in rows]
    for index, (name, prefix) in enumerate((("training", "train_"), ("cross-validation", "cv_"), ("test", ""))):
        if prefix + results.metric.name in leader.metrics:
            axes.plot(x, [row.metrics[prefix + results.metric.name] for row in rows], label=name, **line(index))
    if x[0] > 0 and x[-1] / x[0] >= 100:
        log_x(axes)
    elif all(isinstance(each, int) for each in x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=key, ylabel=results.metric.spoken)
    axes.set_title(model, loc="left")
    axes.legend()
    return figure, f"The {results.metric.spoken} of {model} along {key}, with the rest as in {leader.name}."
