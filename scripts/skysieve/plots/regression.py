"""Fitted against true values."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skysieve.arrays import Array, evenly
from skysieve.fitting.results import arrays
from skysieve.plots.grids import over_features
from skysieve.plots.palette import COLOURS
from skysieve.plots.study import Study
from skysieve.plots.style import line, panels, short, span_rows
from skysieve.stats.metrics import redshift_error


def _against_truth(axes: Axes, study: Study, fit: Array, title: str, metrics: dict[str, float]) -> None:
    y, target = study.data.test.y, short(study.summary["target"])
    shown = evenly(len(y), 8000)
    low, high = np.quantile(y, [0.001, 0.999])
    limits = low - 0.1 * (high - low or 1), high + 0.1 * (high - low or 1)
    axes.plot(y[shown], fit[shown], ".", ms=2, mew=0, color=COLOURS[0], rasterized=True)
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


def _beside(study: Study, fit: Array, title: str, metrics: dict[str, float], right: float) -> tuple[Figure, Array]:
    figure, cells = panels(7.2 + right, 3.9, 2, 2, right=right, wspace=0.35, hspace=0.12)
    _against_truth(span_rows(cells), study, fit, title, metrics)
    return figure, cells[:, 1]


def model_figure(study: Study, model: str) -> Figure:
    row = study.best(model)
    figure, cells = _beside(study, arrays(row)["test"], row["name"], row["metrics"], 1.9)
    over_features(list(cells), study.models[model], ("rms", "mae"))
    return figure


def residuals_figure(study: Study) -> Figure:
    champion, y = study.summary["champion"], study.data.test.y
    fit = np.load(study.folder.evaluation / "test_scores.npy")
    figure, cells = _beside(study, fit, champion["name"], champion["test"], 0.2)
    redshift = "bias" in champion["test"]
    error = redshift_error(y, fit) if redshift else fit - y
    bins = np.array_split(np.argsort(y), int(np.clip(len(y) // 50, 1, 10)))
    x, bias = ([np.median(values[rows]) for rows in bins] for values in (y, error))
    scatter = [1.4826 * np.median(np.abs(error[rows] - middle)) for rows, middle in zip(bins, bias, strict=True)]
    cells[0].axhline(0, color="0.6", linestyle=":")
    cells[0].set_title("(fitted - true) / (1 + true)" if redshift else "fitted - true", loc="left")
    for axes, values, name in zip(cells, (bias, scatter), ("bias", "scatter (σ_MAD)"), strict=True):
        axes.plot(x, values, **line(0))
        axes.set_ylabel(name)
    cells[0].tick_params(labelbottom=False)
    cells[1].set_xlabel(f"true {short(study.summary['target'])}")
    return figure
