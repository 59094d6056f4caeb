"""Metrics with their 95% intervals."""

import numpy as np

from skysieve.arrays import Array
from skysieve.stats.metrics import OUTLIER, class_counts, classification, confusion, decide, redshift_error, regression
from skysieve.stats.resampling import (
    Bootstrap,
    Sample,
    mean_rate_interval,
    mean_size_interval,
    percentile_interval,
    ranking_interval,
)

Bounds = dict[str, tuple[float, float]]


class Scorer:
    """Measures scores against one set of true values."""

    def __init__(self, y: Array, n_classes: int, groups: Array | None = None) -> None:
        self.y, self.n_classes = y, n_classes
        self.group = None if groups is None else np.unique(groups, return_inverse=True)[1]
        self.bootstrap = Bootstrap(len(y), groups)

    def _measure(self, scores: Array, chosen: Array | None, rows: Bootstrap | Sample) -> dict[str, Array]:
        if not self.n_classes:
            return regression(self.y, scores, rows)
        return classification(self.y, scores, decide(scores) if chosen is None else chosen, rows)

    def values(self, scores: Array, chosen: Array | None = None, weight: Array | None = None) -> dict[str, float]:
        return {name: float(value[0]) for name, value in self._measure(scores, chosen, Sample(weight)).items()}

    def replicates(self, scores: Array, chosen: Array | None = None) -> dict[str, Array]:
        return self._measure(scores, chosen, self.bootstrap)

    def _rate(self, hit: Array, trial: Array) -> tuple[float, float]:
        """The share of the `trial` rows that are hits, and how many independent trials they are worth."""
        return (hit & trial).sum() / max(trial.sum(), 1), trial.sum() * self._worth(hit, trial)

    def rate_interval(self, *pairs: tuple[Array, Array]) -> tuple[float, float]:
        """Of the mean rate. Each pair marks the hits and the trials of one."""
        return mean_rate_interval(*np.transpose([self._rate(*pair) for pair in pairs]))

    def _f1_interval(self, pairs: list[tuple[Array, Array]]) -> tuple[float, float]:
        """F1 is a function of a plain rate: that of the hits among the rows that are members or selected."""
        overlap, trials = np.transpose([self._rate(member & picked, member | picked) for member, picked in pairs])
        if pairs[1:]:  # a mistake then counts in two classes, which doubles the variance of their mean
            return mean_rate_interval(2 * overlap / (1 + overlap), trials * (1 + overlap) / 2)
        low, high = mean_rate_interval(overlap, trials)
        return 2 * low / (1 + low), 2 * high / (1 + high)

    def _worth(self, hit: Array, trial: Array) -> float:
        """What a row counts for, as the rows of a group are alike: 1 if they are not, and 1/4 for four copies."""
        if self.group is None or not trial.any():
            return 1.0
        sizes, hits = np.bincount(self.group, trial), np.bincount(self.group, hit & trial)
        share, groups = hits.sum() / sizes.sum(), np.count_nonzero(sizes)
        as_copies = sizes.sum() / (sizes**2).sum()
        if not 0 < share < 1 or groups < 2:
            return float(as_copies)
        scatter = ((hits - share * sizes) ** 2).sum() * groups / (groups - 1)
        # The scatter between a few groups is itself uncertain (Korn and Graubard).
        doubt = (1 + 1.25 / (groups - 1)) ** 2
        return float(np.clip(share * (1 - share) * sizes.sum() / (scatter * doubt + 1e-300), as_copies, 1))

    def _objects(self, rows: Array) -> int:
        return int(np.count_nonzero(rows if self.group is None else np.bincount(self.group, rows)))

    def _class_bounds(self, chosen: Array, values: dict[str, float], replicates: dict[str, Array]) -> Bounds:
        labels = [1] if self.n_classes == 2 else np.unique(self.y).tolist()
        pairs = [(self.y == label, chosen == label) for label in labels]
        bounds = {
            "completeness": self.rate_interval(*((picked, member) for member, picked in pairs)),
            "contamination": self.rate_interval(*((~member, picked) for member, picked in pairs)),
            "accuracy": self.rate_interval((chosen == self.y, np.ones(len(chosen), bool))),
            "f1": self._f1_interval(pairs),
        }
        seen = np.array([max(1, min(self._objects(member), self._objects(~member))) for member, _ in pairs])
        # One more contaminant at the very top lowers the precision at every rank; one more hard member is a guess.
        for name, harm in (("average_precision", np.maximum(1, np.log(seen) / 2)), ("roc_auc", 0.5)):
            known = np.isfinite(values[name])
            bounds[name] = ranking_interval(values[name], replicates[name], seen, harm) if known else (np.nan, np.nan)
        return bounds

    def _value_bounds(self, fit: Array, replicates: dict[str, Array]) -> Bounds:
        bounds = {name: percentile_interval(each, len(self.bootstrap.draws)) for name, each in replicates.items()}
        low, high = mean_size_interval((fit - self.y) ** 2, self.bootstrap)
        bounds |= {"rms": (low**0.5, high**0.5), "mae": mean_size_interval(np.abs(fit - self.y), self.bootstrap)}
        if "outlier_fraction" in bounds:
            outlier = np.abs(redshift_error(self.y, fit)) > OUTLIER
            bounds["outlier_fraction"] = self.rate_interval((outlier, np.ones(len(fit), bool)))
        return bounds

    def with_intervals(self, scores: Array, chosen: Array | None = None) -> dict[str, float]:
        """Each metric with its `_lo` and `_hi`, and `n_selected`."""
        result, replicates = self.values(scores, chosen), self.replicates(scores, chosen)
        if self.n_classes:
            chosen = decide(scores) if chosen is None else chosen
            bounds = self._class_bounds(chosen, result, replicates)
            result["n_selected"] = int(
                class_counts(self.y, confusion(self.y, chosen, self.n_classes, Sample()))[2].sum()
            )
        else:
            bounds = self._value_bounds(scores, replicates)
        for name, (low, high) in bounds.items():
            result[f"{name}_lo"], result[f"{name}_hi"] = min(low, result[name]), max(high, result[name])
        return result
