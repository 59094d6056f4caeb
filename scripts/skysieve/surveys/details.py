"""What a survey's section of the report is drawn from."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.core.arrays import Array, evenly
from skysieve.features.measurements import besides_position, position
from skysieve.stats.resampling import TAIL
from skysieve.stats.stretch import Stretch
from skysieve.surveys.decisions import Decided, Decisions
from skysieve.surveys.estimate import Estimate

FEATURES, KEPT, POINTS, TOP = 3, 3, 4000, 10


def _histograms(estimate: Estimate, column: int) -> dict[str, Any] | None:
    own, other = (
        each[~np.isnan(each)] for each in (estimate.reference.X[estimate.alike, column], estimate.X[:, column])
    )
    stretch = Stretch.of(np.concatenate([own, other]))
    ends = [np.quantile(stretch.forward(each), [0.005, 0.995]) for each in (own, other) if len(each)]
    if not ends or not np.ptp(ends):
        return None
    edges = stretch.steps(np.min(ends), np.max(ends), 31)
    return {
        "name": estimate.champion.recipe.names[column],
        "stretch": asdict(stretch),
        "edges": edges,
        "labelled": np.histogram(own, edges)[0] / max(len(estimate.alike), 1),
        "survey": np.histogram(other, edges)[0] / len(estimate.X),
    }


def _selected_share(name: str, values: Array, selected: dict[int, Array]) -> dict[str, Any]:
    known = np.flatnonzero(~np.isnan(values))
    bins = np.array_split(known[np.argsort(values[known])], int(np.clip(len(known) // 100, 1, 15)))
    shares = [{"class": label, "share": [each[rows].mean() for rows in bins]} for label, each in selected.items()]
    x = [np.median(values[rows]) for rows in bins]
    return {"name": name, "stretch": asdict(Stretch.of(values)), "x": x, "classes": shares}


def _sky(kept: pa.Table, selected: dict[int, Array]) -> dict[str, Any] | None:
    if not (columns := position(kept)):
        return None
    points = np.column_stack(list(columns.values()))
    chosen = [{"class": label, "points": points[each][: POINTS // len(selected)]} for label, each in selected.items()]
    return {"names": list(columns), "all": points[evenly(len(points), POINTS)], "selected": chosen}


def details(decisions: Decisions, sample: Decided, kept: int, candidates: list[pa.Table]) -> dict[str, Any]:
    estimate, table = decisions.estimate, sample.part.table.select(range(kept))
    assert estimate
    measured = list(besides_position(table).items())[:KEPT]
    purity = [
        {"class": label, "rows": cut.selected, "at": cut.at, "value": 1 - cut.rates.contamination.value}
        | {"lo": 1 - cut.rates.contamination.high(TAIL), "hi": 1 - cut.rates.contamination.low(TAIL)}
        for label, cut in decisions.cuts.items()
    ]
    shown = max(TOP // max(len(candidates), 1), 2)
    return {
        "features": [found for at, _ in estimate.differing_features[:FEATURES] if (found := _histograms(estimate, at))],
        "purity": purity,
        "kept": [_selected_share(name, each, sample.selected) for name, each in measured if sample.selected],
        "sky": _sky(table, sample.selected),
        "top": [
            {name: value if isinstance(value, float | None) else str(value) for name, value in row.items()}
            for each in candidates
            for row in each[:shown].to_pylist()
        ],
    }
