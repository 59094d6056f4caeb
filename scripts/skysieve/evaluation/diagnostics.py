"""How the champion does on the test rows, in detail. Reported, and never used for a choice."""

from typing import Any

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.data.dataset import Dataset
from skysieve.scoring.champion import Champion
from skysieve.stats.metrics import Scorer, against_rest, confusion
from skysieve.stats.names import merit
from skysieve.stats.resampling import Sample, wilson

SHUFFLED_ROWS = 16_000  # the budget of predictions for permutation importance
BINNED_FEATURES = 12


def rate(hits: Array, trials: Array) -> dict[str, Array]:
    low, high = wilson(hits, trials)
    return {"value": hits / np.where(trials > 0, trials, np.nan), "lo": low, "hi": high, "n": trials}


def importance(champion: Champion, data: Dataset, metric: str) -> list[dict[str, Any]]:
    """What the score loses when one feature is shuffled, on a sample that keeps the rare classes whole."""
    test, rng = data.test, np.random.default_rng(0)
    names = list(data.facts["features"])[: max(member.fitted.n_features for member in champion.members)]
    strata = test.y if data.n_classes else np.zeros(len(test.y), int)
    share = int(np.clip(SHUFFLED_ROWS // len(names) // max(data.n_classes, 1), 100, 3000))
    members = [np.flatnonzero(strata == each) for each in np.unique(strata)]
    rows = np.concatenate([each[evenly(len(each), share)] for each in members])
    weight = (np.bincount(strata) / np.maximum(np.bincount(strata[rows]), 1))[strata[rows]]
    scorer = Scorer(test.y[rows], data.n_classes)
    repeats = int(np.clip(SHUFFLED_ROWS // (len(rows) * len(names)), 1, 3))

    def measure(X: Array) -> float:
        return merit(metric) * scorer.values(champion.raw(X), weight=weight)[metric]

    intact, result = measure(test.X[rows]), []
    for index, name in enumerate(names):
        X, losses = test.X[rows], []
        for _ in range(repeats):
            X[:, index] = rng.choice(test.X[:, index], len(rows))
            losses.append(intact - measure(X))
        result.append({"feature": name, "loss": np.mean(losses), "lo": min(losses), "hi": max(losses)})
    return sorted(result, key=lambda each: -each["loss"])


def per_class(y: Array, chosen: Array, names: list[str]) -> tuple[Array, list[dict[str, Any]]]:
    """The confusion matrix, and each class's rates with Wilson's intervals."""
    matrix = confusion(y, chosen, len(names), Sample())[..., 0].astype(int)
    hits, members, selected = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    rates = {"completeness": rate(hits, members), "contamination": rate(selected - hits, selected)}
    return matrix, [
        {"class": name} | {key: {part: each[part][k] for part in each} for key, each in rates.items()}
        for k, name in enumerate(names)
    ]


def reliability(y: Array, probability: Array) -> list[dict[str, Array]]:
    curves = []
    for member, p in against_rest(y, probability):
        bins = np.digitize(p, [0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9])
        rows = np.bincount(bins, minlength=8)
        stated = np.bincount(bins, p, 8) / np.where(rows > 0, rows, np.nan)
        curves.append(rate(np.bincount(bins, member, 8), rows) | {"x": stated})
    return curves


def selection_function(data: Dataset, chosen: Array, features: list[str]) -> list[dict[str, Any]]:
    """Completeness and contamination in bins of each feature that hold equally many of the class."""
    y, names, result = data.test.y, list(data.facts["features"]), []
    for feature in features[:BINNED_FEATURES]:
        x = data.test.X[:, names.index(feature)]
        for label in [1] if data.n_classes == 2 else np.unique(y).tolist():
            member, selected = y == label, chosen == label
            count = int(np.clip(member.sum() // 20, 1, 8))
            edges = np.unique(np.quantile(x[member], np.linspace(0, 1, count + 1)[1:-1]))
            bins = np.searchsorted(edges, x)
            hits, members, picks = (np.bincount(bins, w, len(edges) + 1) for w in (member & selected, member, selected))
            centres = [np.median(x[member & (bins == b)]) if n else np.nan for b, n in enumerate(members)]
            rates = {"completeness": rate(hits, members), "contamination": rate(picks - hits, picks)}
            result.append({"feature": feature, "class": label, "x": centres} | rates)
    return result
