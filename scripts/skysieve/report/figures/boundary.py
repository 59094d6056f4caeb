"""A classifier's decision boundary over the first two features, and its rates over the grid."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.plane import PIXELS, plane_features
from skysieve.core.arrays import evenly
from skysieve.report.figures.grids import over_features
from skysieve.report.gallery import model_figure
from skysieve.report.palette import COLOURS
from skysieve.report.results import Results
from skysieve.report.style import legend_beside, panels, short, span_rows
from skysieve.samples.dataset import Samples

SHADING = LinearSegmentedColormap.from_list("score", ["#FFFFFF", "#F6C89A"])


def drawn_candidate(results: Results, model: str) -> Candidate | None:
    n_features = plane_features(row.n_features for row in results.models[model])
    row = results.best(model, n_features)
    return row if "plane" in row.arrays() else None


def _points(axes: Axes, results: Results, rows: Samples, most: int, **style: Any) -> None:
    counts = np.bincount(rows.y, minlength=len(results.classes))
    for label in np.argsort(-counts, kind="stable"):  # the rare classes go on top
        X = rows.X[rows.y == label]
        X = X[~np.isnan(X[:, :2]).any(axis=1)]
        X = X[evenly(len(X), most)]
        # The first colour goes up and the second across, as in the textbook's colour-colour diagrams.
        axes.plot(X[:, 1], X[:, 0], ls="", color=COLOURS[label % len(COLOURS)], rasterized=True, **style)


def _plane(axes: Axes, results: Results, row: Candidate, contours: bool = False) -> list[Line2D]:
    saved = row.arrays()
    (bottom, top), (left, right) = saved["limits"]
    prediction: Any = results.task.prediction(saved["plane"])
    scores = np.column_stack(list(prediction.sought().values())).reshape(PIXELS, PIXELS, -1)
    x, y = np.linspace(left, right, PIXELS), np.linspace(bottom, top, PIXELS)
    frame: dict[str, Any] = {"origin": "lower", "aspect": "auto", "extent": (left, right, bottom, top)}
    if results.task.has_threshold:
        axes.imshow(scores[..., 0], cmap=SHADING, vmin=0, vmax=1, interpolation="none", **frame)
        leads = [scores[..., 0] - 0.5]
        if contours and np.ptp(scores) > 0.2:
            lines = axes.contour(x, y, scores[..., 0], [0.1, 0.3, 0.7, 0.9], colors="0.25", linewidths=0.6)
            axes.clabel(lines, fontsize=7)
    else:
        tints = np.array([to_rgb(COLOURS[k % len(COLOURS)]) for k in range(scores.shape[2])])
        axes.imshow(np.clip(0.75 + 0.25 * scores @ tints, 0, 1), interpolation="none", **frame)
        leads = [scores[..., k] - np.delete(scores, k, 2).max(axis=2) for k in np.unique(scores.argmax(axis=2))]
    for lead in leads:
        if lead.min() < 0 < lead.max():
            axes.contour(x, y, lead, [0], colors="black", linewidths=1.2, zorder=4)
    axes.set(
        xlim=(left, right),
        ylim=(bottom, top),
        xlabel=short(results.features[1]),
        ylabel=short(results.features[0]),
    )
    axes.set_title(short(row.name, 60), loc="left")
    return [
        Line2D([], [], ls="", marker="o", color=COLOURS[k % len(COLOURS)], label=short(name, 20))
        for k, name in enumerate(results.classes[: len(COLOURS)])
    ]


@model_figure(
    "model",
    100,
    "A model's decision boundary and score over the first two features, beside its test rates for each grid point.",
    when=lambda results, model: results.task.classifying,
)
def decisions(results: Results, model: str) -> Figure:
    figure, cells = panels(9.2, 4, 2, 2, right=1.9, wspace=0.28, hspace=0.12)
    over_features(cells[:, 1], results.models[model], ("completeness", "contamination"))
    axes = span_rows(cells)
    if len(results.features) > 1 and (row := drawn_candidate(results, model)):
        _points(axes, results, results.data.train, 6000, marker=".", ms=2.5, mew=0)
        figure.legend(handles=_plane(axes, results, row), loc="lower left", bbox_to_anchor=(0.795, 0.1))
    else:
        for label, name in enumerate(results.classes[: len(COLOURS)]):
            values = results.data.train.X[results.data.train.y == label, 0]
            axes.hist(
                values[~np.isnan(values)], 40, density=True, histtype="step", color=COLOURS[label], label=short(name)
            )
        axes.set(xlabel=short(results.features[0]), ylabel="density", title=model)
        axes.legend()
    return figure


@model_figure(
    "boundary",
    110,
    "A model's boundary with contours of its probability, over training (circles) and test (squares) rows.",
    when=lambda results, model: len(results.features) == 2 and drawn_candidate(results, model),
)
def boundary(results: Results, model: str) -> Figure:
    row = drawn_candidate(results, model)
    assert row
    figure, axes = panels(7.4, 4.8, right=2)
    _points(axes, results, results.data.train, 600, marker="o", ms=2.5, mew=0, alpha=0.6)
    _points(axes, results, results.data.test, 200, marker="s", ms=3.5, mew=0.6, mfc="none")
    handles = _plane(axes, results, row, contours=True)
    for name, part, marker, face in (("training", "train_", "o", "0.3"), ("test", "", "s", "none")):
        label = f"{name}, accuracy {row.metrics[f'{part}accuracy']:.4f}"
        handles.append(Line2D([], [], ls="", marker=marker, color="0.3", mfc=face, label=label))
    legend_beside(axes, handles=handles)
    return figure
