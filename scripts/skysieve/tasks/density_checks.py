"""What the report shows of a champion's densities on the test rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, evenly, round_edges
from skysieve.features.photometry import is_magnitude
from skysieve.stats.weighted import quantile
from skysieve.tasks.scorer import Scorer, with_intervals
from skysieve.tasks.task import Metric, Outcome

MOST_BINS, FEWEST_ROWS = 12, 25
EXAMPLES = np.array([0.05, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.998])  # ranks by width


def pit(outcome: Outcome) -> dict[str, Any]:
    values, levels = outcome.prediction.at(outcome.y)[1], np.linspace(0, 1, 101)
    weight, objects = outcome.evidence.weight, outcome.evidence.bootstrap.objects
    counts = np.histogram(values, int(np.clip(objects // 40, 5, 25)), (0, 1), weights=weight * objects / weight.sum())
    return {"counts": counts[0], "levels": levels, "quantiles": quantile(values, weight, levels)}


def _bins(values: Array, weight: Array) -> list[Array]:
    """Of equal width from the first row to the last. One with too few rows joins the next."""
    order = np.argsort(values)[: np.isfinite(values).sum()]
    edges, ends = np.linspace(values[order[0]], values[order[-1]], MOST_BINS + 1), [0]
    below = np.append(0, weight[order].cumsum())
    for end in np.searchsorted(values[order], edges[1:-1]):
        ends += [end] * bool(min(below[end] - below[ends[-1]], below[-1] - below[end]) >= FEWEST_ROWS)
    return np.split(order, ends[1:])


def trend(outcome: Outcome, name: str, values: Array, metrics: Sequence[Metric]) -> dict[str, Any]:
    evidence, found = outcome.evidence, []
    for rows in _bins(values, evidence.weight):
        groups = None if evidence.group is None else evidence.group[rows]
        scorer = Scorer(outcome.task, outcome.y[rows], evidence.weight[rows], groups)
        middle = quantile(values[rows], evidence.weight[rows], 0.5)
        place = {"from": values[rows].min(), "x": middle, "to": values[rows].max()}
        found.append(place | with_intervals(scorer.outcome(outcome.prediction[rows], outcome.chosen[rows]), metrics))
    return {"name": name, "bins": found}


def brightness(features: Mapping[str, Array]) -> str | None:
    """A magnitude that most rows have, and in the i or r band if there is one; or else the most useful feature."""
    usable = [name for name, each in features.items() if np.isfinite(each).mean() > 0.5]
    magnitudes = [
        name for name in usable if is_magnitude(name, features[name][np.isfinite(features[name])], None, False)
    ]
    usual = [name for band in "ir" for name in magnitudes if re.search(rf"(?i)(^|_|mag){band}($|_|mag)", name)]
    return next(iter(usual + magnitudes + usable), None)


def densities(outcome: Outcome) -> dict[str, Any]:
    """Some single ones, chosen without a look at the truth; and the stack of them all, beside the truth."""
    prediction, found, weight = outcome.prediction, outcome.prediction.quantiles, outcome.evidence.weight
    order = np.argsort((found["hi68"] - found["lo68"]) / (1 + outcome.chosen))
    ranks = np.unique(np.searchsorted(weight[order].cumsum(), EXAMPLES * weight.sum(), "right"))
    rows, edges = order[ranks], round_edges(1.05 * outcome.y.max(), 40)
    low, high = prediction[rows].densities.at_levels([0.003, 0.997])[0].T
    grids = np.linspace(np.minimum(low, outcome.y[rows]).clip(0), np.maximum(high, outcome.y[rows]), 300, axis=1)
    single = {
        "z": grids,
        "p": prediction[rows].densities.pdf(grids),
        "true": outcome.y[rows],
        "fit": outcome.chosen[rows],
    }
    some = evenly(len(order), 50_000)
    stack = np.diff(weight[some] @ prediction[some].densities.cdf(edges))
    true = np.histogram(outcome.y[some].clip(0), edges, weights=weight[some])[0]
    return {"single": single, "stack": {"edges": edges, "fitted": stack, "true": true}}
