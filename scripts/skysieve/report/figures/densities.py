"""Whether the champion's densities tell the truth."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from skysieve.report.gallery import Drawn, study_figure
from skysieve.report.palette import COLOURS
from skysieve.report.results import Results
from skysieve.report.style import panels
from skysieve.tasks.value_metrics import KOLMOGOROV

GUIDE: dict[str, Any] = {"color": "0.4", "linestyle": ":", "linewidth": 1}


@study_figure("pit", 72, when=lambda results: "pit" in results.details)
def pit(results: Results) -> Drawn:
    counts, levels, quantiles = (np.array(results.details["pit"][name]) for name in ("counts", "levels", "quantiles"))
    figure, (histogram, qq, miss) = panels(9.6, 3.2, 1, 3, wspace=0.38)
    chance, reach = 1.96 * np.sqrt((1 - 1 / len(counts)) / counts.mean()), KOLMOGOROV / np.sqrt(counts.sum())
    histogram.axhspan(1 - chance, 1 + chance, color="0.88")
    histogram.stairs(counts / counts.mean(), np.linspace(0, 1, len(counts) + 1), color=COLOURS[0], linewidth=1.3)
    histogram.set(xlabel="PIT", ylabel="density", xlim=(0, 1), ylim=(0, None))
    qq.plot([0, 1], [0, 1], **GUIDE)
    qq.plot(levels, quantiles, color=COLOURS[0])
    qq.set(xlabel="uniform quantile", ylabel="PIT quantile", xlim=(0, 1), ylim=(0, 1))
    miss.axhspan(-reach, reach, color="0.88")
    miss.plot(levels, quantiles - levels, color=COLOURS[0])
    miss.set(xlabel="uniform quantile", ylabel="PIT quantile less uniform", xlim=(0, 1))
    return figure, (
        "Where each test object's true value falls in its own density (the PIT). If the densities are right, the "
        "histogram is flat and the QQ curve is on the diagonal. Grey shows what chance allows, 95% of the time."
    )


def _with_errors(axes: Axes, bins: list[dict[str, float]], name: str, colour: str = COLOURS[0]) -> None:
    x, left, right, value, low, high = (
        np.array([each[key] for each in bins]) for key in ("x", "from", "to", name, f"{name}_lo", f"{name}_hi")
    )
    axes.errorbar(x, value, [value - low, high - value], [x - left, right - x], "o", color=colour, ms=3, linewidth=0.9)


@study_figure("trends", 74, when=lambda results: results.details.get("trends"))
def trends(results: Results) -> Drawn:
    found, outliers = results.details["trends"], f"outliers (beyond {results.summary['outlier_cut']:g})"
    figure, cells = panels(0.6 + 3.1 * len(found), 7.2, 4, len(found), left=0.8, hspace=0.12, wspace=0.26)
    for column, each in zip(cells.T, found, strict=True):
        for axes, name in zip(column, ("bias", "sigma_mad", "outlier_fraction", "coverage68"), strict=True):
            _with_errors(axes, each["bins"], name)
            axes.tick_params(labelbottom=name == "coverage68")
            axes.set_ylim(None if name == "bias" else 0)
        _with_errors(column[3], each["bins"], "coverage95", COLOURS[1])
        for axes, level in ((column[0], 0), (column[3], 0.68), (column[3], 0.95)):
            axes.axhline(level, **GUIDE)
        column[3].set(
            xlabel=results.label(each["name"], 28),
            ylim=(min(0.5, *(one["coverage68_lo"] for one in each["bins"])), 1.02),
        )
    for axes, label in zip(cells[:, 0], ("bias", "σ_MAD", outliers, "coverage"), strict=True):
        axes.set_ylabel(label)
    return figure, (
        "The champion on the test rows, in bins that reach from the first object to the last, with 95% intervals. "
        "Bias and σ_MAD are of (fitted - true) / (1 + true). Coverage is of the 68% and 95% intervals. It should be "
        "level against what is observed, but cannot be against the true redshift: objects at a rare redshift are "
        "rightly a surprise."
    )


@study_figure("densities", 76, when=lambda results: "single" in results.details)
def single_densities(results: Results) -> Drawn:
    found = results.details["single"]
    figure, cells = panels(9.6, 4.4, 2, 4, hspace=0.35)
    for axes in cells.flat[len(found["z"]) :]:
        axes.remove()
    for axes, z, p, true, fit in zip(cells.flat, found["z"], found["p"], found["true"], found["fit"], strict=False):
        axes.fill_between(z, p, color=COLOURS[0], alpha=0.6, linewidth=0)
        axes.axvline(true, color=COLOURS[1])
        axes.axvline(fit, color="black", linestyle=":")
        axes.set(xlabel="redshift", ylim=(0, None))
        axes.locator_params(nbins=4)
    for axes in cells[:, 0]:
        axes.set_ylabel("p(z)")
    return figure, (
        "Some test objects' p(z), from one of the narrowest to one of the widest. They were chosen without their true "
        "redshifts, which are the solid lines. The dotted ones are the fitted redshifts."
    )


@study_figure("nz", 78, when=lambda results: "stack" in results.details)
def stack(results: Results) -> Drawn:
    edges, fitted, true = (np.array(results.details["stack"][name]) for name in ("edges", "fitted", "true"))
    figure, axes = panels(6.4, 3.4)
    axes.stairs(fitted, edges, color=COLOURS[0], linewidth=1.3, label="stacked p(z)")
    axes.errorbar(
        (edges[1:] + edges[:-1]) / 2, true, np.sqrt(true), fmt="o", color="black", ms=2.5, lw=0.8, label="true"
    )
    axes.set(xlabel="redshift", ylabel="objects", xlim=(0, edges[-1]), ylim=(0, None))
    axes.legend()
    return figure, "The test objects' densities, stacked, against their true redshifts with Poisson errors."
