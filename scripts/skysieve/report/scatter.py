"""Rows as points on the plane of two features. Every row inside the frame is drawn."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from skysieve.candidates.plane import ticks_of
from skysieve.core.arrays import Array
from skysieve.report.results import Results
from skysieve.report.style import stretch_axis
from skysieve.stats.stretch import Stretch

GRAIN = 400  # cells along an axis; points within one would cover each other


class Frame:
    """The first column goes up and the second across, as in the textbook's colour-colour diagrams."""

    def __init__(self, axes: Axes, results: Results, up: int, across: int) -> None:
        self.axes, self.results, self.columns, self.left_out = axes, results, [across, up], 0
        self.edges = [ticks_of(results.data.train, column, GRAIN) for column in self.columns]
        for which, column in zip("xy", self.columns, strict=True):
            stretch_axis(axes, which, Stretch.of(results.data.train.X[:, column]))
            axes.set(**{f"{which}label": results.label(results.feature(column))})
        self.set_limits()

    def set_limits(self) -> None:
        self.axes.set(xlim=self.edges[0][[0, -1]], ylim=self.edges[1][[0, -1]])

    def points(self, X: Array, label: str | None = None, **style: Any) -> None:
        x, y = X[:, self.columns].T
        across, up = np.searchsorted(self.edges[0], x), np.searchsorted(self.edges[1], y)  # a gap sorts last
        inside = np.flatnonzero((across % GRAIN > 0) & (up % GRAIN > 0))
        self.left_out += len(X) - len(inside)
        apart = inside[np.unique(across[inside] * GRAIN + up[inside], return_index=True)[1]]
        label = label and f"{label} ({len(X):,})".lstrip("_")  # matplotlib hides a label that starts so
        self.axes.plot(x[apart], y[apart], ls="", rasterized=True, label=label, **style)

    @property
    def note(self) -> str:
        """For the caption."""
        return f" Not drawn, for a gap or a value outside the frame: {self.left_out:,}." if self.left_out else ""
