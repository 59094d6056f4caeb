"""A classifier's rates on the test rows, in detail. Reported, and never used for a choice."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.evidence import Evidence
from skysieve.stats.stretch import Stretch
from skysieve.stats.weighted import quantile
from skysieve.tasks.class_metrics import judged
from skysieve.tasks.task import Outcome

BINNED_FEATURES = 12
PROBABILITY_EDGES = (0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9)


def _rates(evidence: Evidence, pairs: Iterable[tuple[Array, Array]]) -> dict[str, Any]:
    """Each pair marks the hits and the trials of one rate."""
    found = [(evidence.total(h & t), evidence.total(t), *evidence.rate_interval((h, t))) for h, t in pairs]
    hits, trials, low, high = np.transpose(found)
    return {
        "value": hits / np.where(trials > 0, trials, np.nan),
        "lo": low,
        "hi": high,
        "n": trials.round().astype(int),
    }


def both_rates(evidence: Evidence, pairs: list[tuple[Array, Array]]) -> dict[str, Any]:
    """Each pair marks members and selected rows."""
    return {
        "completeness": _rates(evidence, ((selected, member) for member, selected in pairs)),
        "contamination": _rates(evidence, ((~member, selected) for member, selected in pairs)),
    }


def per_class(outcome: Outcome, names: list[str]) -> list[dict[str, Any]]:
    found = both_rates(outcome.evidence, [(outcome.y == k, outcome.chosen == k) for k in range(len(names))])
    return [
        {"class": name} | {key: {part: each[part][k] for part in each} for key, each in found.items()}
        for k, name in enumerate(names)
    ]


def of_part(outcome: Outcome, positive: int | None) -> dict[str, Any]:
    """The accuracy, or the rates of the positive class if there is one."""
    if positive is None:
        found = {"accuracy": _rates(outcome.evidence, [(outcome.y == outcome.chosen, outcome.y >= 0)])}
    else:
        found = both_rates(outcome.evidence, [(outcome.y == positive, outcome.chosen == positive)])
    return {name: {part: values[0] for part, values in rate.items()} for name, rate in found.items()}


def reliability(outcome: Outcome) -> list[dict[str, Any]]:
    curves, weight, size = [], outcome.evidence.weight, len(PROBABILITY_EDGES) + 1
    for label, p in outcome.prediction.sought().items():
        bins = np.digitize(p, PROBABILITY_EDGES)
        rows = np.bincount(bins, weight, size)
        stated = np.bincount(bins, p * weight, size) / np.where(rows > 0, rows, np.nan)
        rates = _rates(outcome.evidence, ((outcome.y == label, bins == each) for each in range(size)))
        curves.append(rates | {"x": stated, "class": label})
    return curves


def selection_function(outcome: Outcome, features: Mapping[str, Array]) -> list[dict[str, Any]]:
    """Completeness and contamination in bins of each feature that hold equally many of the class."""
    weight, result = outcome.evidence.weight, []
    for feature, x in islice(features.items(), BINNED_FEATURES):
        about = {"feature": feature, "stretch": asdict(Stretch.of(x))}
        for label in outcome.part(judged):
            member, selected = ((each == label) & ~np.isnan(x) for each in (outcome.y, outcome.chosen))
            if not member.any():
                continue
            count = int(np.clip(outcome.evidence.total(member) // 20, 1, 8))
            edges = np.unique(quantile(x[member], weight[member], np.linspace(0, 1, count + 1)[1:-1]))
            bins = np.searchsorted(edges, x)
            pairs = [(member & (bins == each), selected & (bins == each)) for each in range(len(edges) + 1)]
            centres = [quantile(x[inside], weight[inside], 0.5) if inside.any() else np.nan for inside, _ in pairs]
            result.append(about | {"class": label, "x": centres} | both_rates(outcome.evidence, pairs))
    return result
