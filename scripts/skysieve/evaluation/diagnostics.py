"""How the champion does on the test rows, in detail. Reported, and never used for a choice."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.data.dataset import Dataset
from skysieve.scoring.champion import Champion
from skysieve.stats.metrics import against_rest, confusion
from skysieve.stats.names import merit
from skysieve.stats.resampling import Sample
from skysieve.stats.scorer import Scorer

SHUFFLED_ROWS = 16_000  # the budget of predictions for permutation importance
BINNED_FEATURES = 12


def rates(scorer: Scorer, pairs: Iterable[tuple[Array, Array]]) -> dict[str, Any]:
    """Each pair marks the hits and the trials of one rate."""
    found = [((hit & trial).sum(), trial.sum(), *scorer.rate_interval((hit, trial))) for hit, trial in pairs]
    hits, trials, low, high = np.transpose(found)
    return {"value": hits / np.where(trials > 0, trials, np.nan), "lo": low, "hi": high, "n": trials.astype(int)}


def _class_rates(scorer: Scorer, pairs: list[tuple[Array, Array]]) -> dict[str, Any]:
    """Each pair marks members and selected rows."""
    return {
        "completeness": rates(scorer, ((selected, member) for member, selected in pairs)),
        "contamination": rates(scorer, ((~member, selected) for member, selected in pairs)),
    }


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


def per_class(scorer: Scorer, chosen: Array, names: list[str]) -> tuple[Array, list[dict[str, Any]]]:
    """The confusion matrix, and each class's rates with their intervals."""
    found = _class_rates(scorer, [(scorer.y == k, chosen == k) for k in range(len(names))])
    return confusion(scorer.y, chosen, len(names), Sample())[..., 0].astype(int), [
        {"class": name} | {key: {part: each[part][k] for part in each} for key, each in found.items()}
        for k, name in enumerate(names)
    ]


def reliability(scorer: Scorer, probability: Array) -> list[dict[str, Any]]:
    curves = []
    for member, p in against_rest(scorer.y, probability):
        bins = np.digitize(p, [0.02, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9])
        rows = np.bincount(bins, minlength=8)
        stated = np.bincount(bins, p, 8) / np.where(rows > 0, rows, np.nan)
        curves.append(rates(scorer, ((member, bins == each) for each in range(8))) | {"x": stated})
    return curves


def selection_function(data: Dataset, scorer: Scorer, chosen: Array, features: list[str]) -> list[dict[str, Any]]:
    """Completeness and contamination in bins of each feature that hold equally many of the class."""
    y, names, result = data.test.y, list(data.facts["features"]), []
    for feature in features[:BINNED_FEATURES]:
        x = data.test.X[:, names.index(feature)]
        for label in [1] if data.n_classes == 2 else np.unique(y).tolist():
            member, selected = y == label, chosen == label
            count = int(np.clip(member.sum() // 20, 1, 8))
            edges = np.unique(np.quantile(x[member], np.linspace(0, 1, count + 1)[1:-1]))
            bins = np.searchsorted(edges, x)
            pairs = [(member & (bins == each), selected & (bins == each)) for each in range(len(edges) + 1)]
            centres = [np.median(x[inside]) if inside.any() else np.nan for inside, _ in pairs]
            result.append({"feature": feature, "class": label, "x": centres} | _class_rates(scorer, pairs))
    return result
