"""The look of every figure, and saving it."""

from math import ceil, log10
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, FuncFormatter, LogLocator, NullLocator, SymmetricalLogLocator

from skysieve.report.palette import COLOURS, DASHES, MARKERS
from skysieve.stats.stretch import Stretch

FORMS: dict[str, Any] = {"png": {"pil_kwargs": {"compress_level": 3}}, "pdf": {"metadata": {"CreationDate": None}}}

matplotlib.rcdefaults()  # a user's matplotlibrc may turn LaTeX on
matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a $ in a column name is a dollar sign
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.titley": 1.0,
        "legend.fontsize": 7.5,
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        "savefig.dpi": 150,
    }
)


def line(index: int, marked: bool = True) -> dict[str, Any]:
    """Lines differ in dashes too, once the colours run out."""
    style = {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index // len(COLOURS) % len(DASHES)]}
    return style | {"marker": MARKERS[index % len(MARKERS)]} if marked else style


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def panels(width: float, height: float, rows: int = 1, columns: int = 1, **room: float) -> tuple[Figure, Any]:
    """Margins are fixed, in inches: automatic layout draws every figure a second time."""
    room = {"left": 0.7, "right": 0.15, "bottom": 0.55, "top": 0.35, "wspace": 0.3, "hspace": 0.3} | room
    figure = Figure((width, height))
    edges = {"left": room["left"] / width, "right": 1 - room["right"] / width}
    edges |= {"bottom": room["bottom"] / height, "top": 1 - room["top"] / height}
    return figure, figure.subplots(rows, columns, gridspec_kw=room | edges)


def span_rows(cells: Any) -> Axes:
    """Turn the left column of a 2 x 2 grid into one tall panel."""
    cells[1, 0].remove()
    cells[0, 0].set_subplotspec(cells[0, 0].get_gridspec()[:, 0])
    return cells[0, 0]


def log_x(axes: Axes) -> None:
    stretch_axis(axes, "x", Stretch("log"))


def stretch_axis(axes: Axes, which: str, stretch: Stretch) -> None:
    """The ticks are plain text, because mathematics is turned off."""
    if stretch.kind == "linear":
        return
    axis, set_scale = (axes.xaxis, axes.set_xscale) if which == "x" else (axes.yaxis, axes.set_yscale)
    if stretch.kind == "log":
        set_scale("log")
        axis.set_major_locator(LogLocator(numticks=6))
    else:
        set_scale("asinh", linear_width=stretch.width)
        decades = SymmetricalLogLocator(base=10, linthresh=10 ** ceil(log10(2 * stretch.width)))
        decades.set_params(numticks=6)
        axis.set_major_locator(decades)
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−")))
    axis.set_minor_locator(NullLocator())


def few_ticks(axes: Axes, count: int) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        if type(locator := axis.get_major_locator()) is AutoLocator:
            locator.set_params(nbins=count)
        elif isinstance(locator, LogLocator | SymmetricalLogLocator):
            locator.set_params(numticks=count)


def legend_beside(axes: Axes, **options: Any) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1.02), **options)


def save(figure: Figure, stem: Path, simulated: bool) -> None:
    for axes in figure.axes:
        axes.yaxis.get_offset_text().set_horizontalalignment("right")  # a factor such as 1e42 would cover the title
    if simulated:
        figure.text(0.995, 0.995, "simulated data", ha="right", va="top", color=COLOURS[1], size=9)
    for form, options in FORMS.items():
        figure.savefig(f"{stem}.{form}", **options)
