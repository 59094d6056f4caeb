"""How much a set of rows can tell, given their weights and the groups that they come in."""

from functools import cached_property

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.resampling import Bootstrap, Sample, mean_rate_interval


class Evidence:
    """A row of weight 3 moves an estimate as three rows do, and is as uncertain as one: it is three copies."""

    def __init__(self, weight: Array, groups: Array | None = None) -> None:
        self.weight, self.sample = weight, Sample(weight)
        if groups is None and (weight != 1).any():
            groups = np.arange(len(weight))
        self.group = None if groups is None else np.unique(groups, return_inverse=True)[1]

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.weight, self.group)

    def total(self, rows: Array) -> float:
        return float(self.weight @ rows)

    def objects(self, rows: Array) -> int:
        return int(np.count_nonzero(rows if self.group is None else np.bincount(self.group, rows)))

    def rate(self, hit: Array, trial: Array) -> tuple[float, float]:
        """The share of the `trial` rows that are hits, and how many independent trials they are worth."""
        trials = self.total(trial)
        return self.total(hit & trial) / (trials or 1), trials * self._worth(hit, trial)

    def rate_interval(self, *pairs: tuple[Array, Array]) -> tuple[float, float]:
        """Of the mean rate. Each pair marks the hits and the trials of one."""
        return mean_rate_interval(*np.transpose([self.rate(*pair) for pair in pairs]))

    def _worth(self, hit: Array, trial: Array) -> float:
        """What a row counts for, as the rows of a group are alike: 1 if they are not, and 1/4 for four copies."""
        if self.group is None or not trial.any():
            return 1.0
        sizes, hits = (np.bincount(self.group, self.weight * each) for each in (trial, hit & trial))
        share, groups = hits.sum() / sizes.sum(), np.count_nonzero(sizes)
        as_copies = sizes.sum() / (sizes**2).sum()
        if not 0 < share < 1 or groups < 2:
            return float(as_copies)
        scatter = ((hits - share * sizes) ** 2).sum() * groups / (groups - 1)
        # The scatter between a few groups is itself uncertain (Korn and Graubard).
        doubt = (1 + 1.25 / (groups - 1)) ** 2
        worth = share * (1 - share) * sizes.sum() / (scatter * doubt + 1e-300)
        return float(max(as_copies, min(worth, 1)))
