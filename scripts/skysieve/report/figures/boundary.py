"""Where a classifier's decisions fall among the features."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.lines import Line2D

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.plane import PIXELS, ticks_of
from skysieve.core.arrays import Array
from skysieve.report.figures.grids import has_feature_counts, over_features
from skysieve.report.gallery import Drawn, model_figure, study_figure
from skysieve.report.palette import COLOURS, MARKERS
from skysieve.report.results import Results
from skysieve.report.scatter import Frame
from skysieve.report.style import legend_beside, panels, short, span_rows, stretch_axis
from skysieve.samples.dataset import Samples
from skysieve.stats.stretch import Stretch

SHADING = LinearSegmentedColormap.from_list("score", ["#FFFFFF", "#F6C89A"])
MOST_NAMED = 12  # classes in a legend


def drawn_candidate(results: Results, model: str) -> Candidate | None:
    if not any(row.n_features == 2 for row in results.models[model]):
        return None
    row = results.best(model, 2)
    return row if "plane" in row.arrays() else None


def _dot(rows: int) -> dict[str, Any]:
    return {"ms": float(np.clip(90 / np.sqrt(rows + 1), 1.8, 4)), "mew": 0}


def _by_class(frame: Frame, rows: Samples, named: bool = True, **style: Any) -> None:
    counts = np.bincount(rows.y)
    for rank, label in enumerate(np.argsort(-counts, kind="stable")):  # the rare classes go on top
        name = short(frame.results.classes[label], 16) if named and rank < MOST_NAMED else None
        own = {"color": COLOURS[label % len(COLOURS)], "marker": MARKERS[label // len(COLOURS) % len(MARKERS)]}
        frame.points(rows.X[rows.y == label], name, **own | _dot(len(rows)) | style)


def _plane(frame: Frame, row: Candidate, contours: bool = False) -> None:
    axes, results = frame.axes, frame.results
    prediction: Any = results.task.prediction(row.arrays()["plane"])
    scores = np.column_stack(list(prediction.sought().values())).reshape(PIXELS, PIXELS, -1)
    x, y = ticks_of(results.data.train, 1), ticks_of(results.data.train, 0)
    # The grid is even on the page, whatever the axes' scales.
    page: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none", "transform": axes.transAxes}
    axes.set_autoscale_on(False)
    if results.task.has_threshold:
        axes.imshow(scores[..., 0], cmap=SHADING, vmin=0, vmax=1, extent=(0, 1, 0, 1), **page)
        leads = [scores[..., 0] - 0.5]
        if contours and np.ptp(scores) > 0.2:
            lines = axes.contour(x, y, scores[..., 0], [0.1, 0.3, 0.7, 0.9], colors="0.25", linewidths=0.6)
            axes.clabel(lines, fontsize=7)
    else:
        tints = np.array([to_rgb(COLOURS[k % len(COLOURS)]) for k in range(scores.shape[2])])
        axes.imshow(np.clip(0.75 + 0.25 * scores @ tints, 0, 1), extent=(0, 1, 0, 1), **page)
        leads = [scores[..., k] - np.delete(scores, k, 2).max(axis=2) for k in np.unique(scores.argmax(axis=2))]
    for lead in leads:
        if lead.min() < 0 < lead.max():
            axes.contour(x, y, lead, [0], colors="black", linewidths=1.2, zorder=4)
    frame.set_limits()


def _histograms(axes: Axes, results: Results, column: int) -> str:
    train, name = results.data.train, results.feature(column)
    edges = ticks_of(train, column, 41)
    for label, each in enumerate(results.classes[: len(COLOURS)]):
        counts = np.histogram(train.X[train.y == label, column], edges)[0]
        axes.stairs(counts / (counts.sum() or 1), edges, color=COLOURS[label], label=short(each, 20))
    stretch_axis(axes, "x", Stretch.of(train.X[:, column]))
    axes.set(xlabel=results.label(name), ylabel="share of the class")
    return f"The training rows of each class along {results.names.of_column(name)}."


def _decisions(axes: Axes, results: Results, chosen: Array, who: str) -> str:
    """Returns the caption. No boundary is drawn: a cut through more dimensions would misplace the rows."""
    test, columns = results.data.test, results.leading_columns
    if len(columns) < 2:
        return _histograms(axes, results, columns[0])
    frame, right = Frame(axes, results, *columns[:2]), chosen == test.y
    cross = {"marker": "x", "ms": 3.5, "mew": 0.8, "color": "black"}
    if results.task.has_threshold:
        rejected, found = right & (test.y == 0), right & (test.y == 1)
        frame.points(test.X[rejected], "rightly rejected", marker="o", color="0.72", **_dot(rejected.sum()))
        frame.points(test.X[found], "found", marker="o", color=COLOURS[1], **_dot(found.sum()))
        frame.points(test.X[~right & (test.y == 1)], "missed", marker="o", ms=4, mew=0.8, mfc="none", color=COLOURS[0])
        frame.points(test.X[~right & (test.y == 0)], "contaminants", **cross)
        shown = f"The search for {results.classes[1]} by {who}, among all {len(test):,} test rows"
    else:
        _by_class(frame, test)
        left_out = frame.left_out
        frame.points(test.X[~right], "wrongly classed", **cross)
        frame.left_out = left_out  # these rows were counted with their classes
        shown = f"All {len(test):,} test rows by their true class, with the mistakes of {who} crossed"
    which = "the two features that matter most to the champion" if results.details else "the first two features"
    return f"{shown}, on {which}.{frame.note}"


def _key(axes: Axes) -> dict[str, Any]:
    """The points of a large class are too small to be told apart in a legend."""
    handles, labels = axes.get_legend_handles_labels()
    for place, each in enumerate(handles):
        if isinstance(each, Line2D):
            handles[place] = larger = Line2D([], [])
            larger.update_from(each)
            larger.set_markersize(4.5)
    return {"handles": handles, "labels": labels}


@study_figure("decisions", 35, when=lambda results: results.task.classifying and results.details)
def champions_decisions(results: Results) -> Drawn:
    figure, axes = panels(6.8, 4.4, left=0.85, right=1.8)
    caption = _decisions(axes, results, np.load(results.folder.evaluation / "test_chosen.npy"), "the champion")
    legend_beside(axes, **_key(axes))
    return figure, caption


@model_figure("model", 100, when=lambda results, model: results.task.classifying)
def decisions(results: Results, model: str) -> Drawn:
    beside = has_feature_counts(results.models[model])
    if beside:
        figure, cells = panels(9.2, 4, 2, 2, left=0.85, right=1.9, wspace=0.28, hspace=0.12)
        over_features(cells[:, 1], results.models[model], ("completeness", "contamination"))
        axes = span_rows(cells)
    else:
        figure, axes = panels(6.8, 4.4, left=0.85, right=1.8)
    if row := drawn_candidate(results, model):
        frame = Frame(axes, results, 0, 1)
        _by_class(frame, results.data.train)
        _plane(frame, row)
        rows = f"all {len(results.data.train):,} training rows, the rarer classes on top"
        caption = f"The boundary and score of {row.name}, which sees only these two features, with {rows}.{frame.note}"
    else:
        row = results.best(model)
        chosen = results.task.prediction(row.arrays()["test"]).chosen()
        caption = _decisions(axes, results, chosen, f"{row.name} at its own rule")
    axes.set_title(short(row.name, 60), loc="left")
    if not beside:
        legend_beside(axes, **_key(axes))
        return figure, caption
    figure.legend(loc="lower left", bbox_to_anchor=(0.795, 0.1), **_key(axes))
    return figure, f"{caption} Right: the test rates of {model}. Where nothing is selected there is no contamination."


@model_figure(
    "boundary",
    110,
    when=lambda results, model: len(results.summary["features"]) == 2 and drawn_candidate(results, model),
)
def boundary(results: Results, model: str) -> Drawn:
    row = drawn_candidate(results, model)
    assert row
    figure, axes = panels(7.4, 4.8, left=0.85, right=2)
    frame = Frame(axes, results, 0, 1)
    _by_class(frame, results.data.train, alpha=0.6)
    _by_class(frame, results.data.test, named=False, marker="s", ms=2.5, mew=0.4, mfc="none")
    _plane(frame, row, contours=True)
    for name, part, marker, face in (("training", "train_", "o", "0.3"), ("test", "", "s", "none")):
        label = f"{name}, accuracy {row.metrics[f'{part}accuracy']:.4f}"
        axes.plot([], [], ls="", marker=marker, color="0.3", mfc=face, label=label)
    axes.set_title(short(row.name, 60), loc="left")
    legend_beside(axes, **_key(axes))
    rows = "all of the training (circles) and test (squares) rows"
    return figure, f"The boundary of {row.name}, with contours of its probability, over {rows}.{frame.note}"
