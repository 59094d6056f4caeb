"""Fitted against true values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skysieve.core.arrays import Array
from skysieve.report.figures.grids import has_feature_counts, over_features
from skysieve.report.gallery import Drawn, model_figure, study_figure
from skysieve.report.palette import COLOURS
from skysieve.report.results import Results
from skysieve.report.style import line, panels, short, span_rows, stretch_axis
from skysieve.stats.stretch import Stretch
from skysieve.tasks.value_metrics import redshift_error


def _against_truth(axes: Axes, results: Results, fit: Array, title: str, metrics: dict[str, float]) -> None:
    y, target = results.data.test.y, results.label(results.summary["target"])
    stretch = Stretch.of(y)
    low, high = np.quantile(stretch.forward(y), [0.001, 0.999])
    limits = stretch.steps(low - 0.1 * (high - low or 1), high + 0.1 * (high - low or 1), 2)
    for which in "xy":
        stretch_axis(axes, which, stretch)
    axes.plot(y, fit, ".", ms=2, mew=0, color=COLOURS[0], rasterized=True)
    axes.plot(limits, limits, color="black", linestyle=":")
    axes.set(xlim=limits, ylim=limits, xlabel=f"true {target}", ylabel=f"fitted {target}")
    axes.set_title(short(title, 60), loc="left")
    axes.text(
        0.04,
        0.96,
        f"rms {metrics['rms']:#.3g}\nmae {metrics['mae']:#.3g}",
        transform=axes.transAxes,
        va="top",
    )


def _beside(results: Results, fit: Array, title: str, metrics: dict[str, float], right: float) -> tuple[Figure, Array]:
    figure, cells = panels(7.2 + right, 3.9, 2, 2, right=right, wspace=0.35, hspace=0.12)
    _against_truth(span_rows(cells), results, fit, title, metrics)
    return figure, cells[:, 1]


@model_figure("model", 100, when=lambda results, model: not results.task.classifying)
def fitted_values(results: Results, model: str) -> Drawn:
    row = results.best(model)
    fit = results.task.prediction(row.arrays()["test"]).chosen()
    caption = f"Fitted against true values on the {len(fit):,} test rows, for {row.name}."
    if not has_feature_counts(results.models[model]):
        figure, axes = panels(4.6, 4.2, left=0.8)
        _against_truth(axes, results, fit, row.name, row.metrics)
        return figure, caption
    figure, cells = _beside(results, fit, row.name, row.metrics, 1.9)
    over_features(list(cells), results.models[model], ("rms", "mae"))
    return figure, f"{caption} Right: the test errors of {model} for each grid point."


@study_figure("residuals", 70, when=lambda results: results.details and not results.task.classifying)
def residuals(results: Results) -> Drawn:
    champion, y = results.summary["champion"], results.data.test.y
    fit = results.task.prediction(np.load(results.folder.evaluation / "test_scores.npy")).chosen()
    figure, cells = _beside(results, fit, champion["name"], champion["test"], 0.2)
    redshift = "trends" in results.details
    error = redshift_error(y, fit) if redshift else fit - y
    bins = np.array_split(np.argsort(y), int(np.clip(len(y) // 50, 1, 10)))
    x, bias = ([np.median(values[rows]) for rows in bins] for values in (y, error))
    scatter = [1.4826 * np.median(np.abs(error[rows] - middle)) for rows, middle in zip(bins, bias, strict=True)]
    cells[0].axhline(0, color="0.6", linestyle=":")
    cells[0].set_title("(fitted - true) / (1 + true)" if redshift else "fitted - true", loc="left")
    for axes, values, name in zip(cells, (bias, scatter), ("bias", "robust scatter"), strict=True):
        axes.plot(x, values, **line(0))
        axes.set_ylabel(name)
        stretch_axis(axes, "x", Stretch.of(y))
    cells[0].tick_params(labelbottom=False)
    cells[1].set_xlabel(f"true {results.label(results.summary['target'])}")
    return figure, (
        "The champion's fitted against true values on the test rows, with its bias and scatter in bins of the true "
        "value."
    )
