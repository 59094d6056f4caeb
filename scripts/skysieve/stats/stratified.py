"""Rates from a stratified random sample whose true classes were checked. They assume nothing about the model."""

import numpy as np

from skysieve.core.arrays import Array
from skysieve.stats.resampling import TAIL

DRAWS = 2000
# A checked object's outcome is 2 * selected + member.
OTHER, MISSED, WRONG, FOUND = range(4)
# Each rate's top and bottom.
RATES = {
    "contamination": ([WRONG], [WRONG, FOUND]),
    "completeness": ([FOUND], [FOUND, MISSED]),
    "fraction": ([FOUND, MISSED], [OTHER, MISSED, WRONG, FOUND]),
}


def _rate(totals: Array, name: str) -> Array:
    top, bottom = (totals[..., outcomes].sum(axis=-1) for outcomes in RATES[name])
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), np.nan)


def _proportions(counts: Array) -> Array:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)


def _totals(counts: Array, drawn: Array, unchecked: Array, rng: np.random.Generator) -> Array:
    """Of each stratum: the checked objects, and the rest dealt at the drawn proportions."""
    return counts + rng.multinomial(unchecked * drawn.any(axis=-1), _proportions(drawn) * (1 - 1e-12))


def measured_rates(counts: Array, sizes: Array, possible: Array) -> dict[str, float]:
    """
    `counts` is strata x outcomes, `sizes` the strata's rows in the survey, and `possible` marks the outcomes that
    a stratum can have. Each end of an interval allows for one more object of the kind, and in the stratum, that moves
    it furthest. With one stratum, that is Clopper and Pearson's interval.
    """
    rng, unchecked, found = np.random.default_rng(0), (sizes - counts.sum(axis=1)).astype(int), dict[str, float]()
    drawn, one_more = rng.gamma(counts, size=(DRAWS, *counts.shape)), rng.exponential(size=DRAWS)
    by_stratum = _totals(counts, drawn, unchecked, rng)
    total, trials = by_stratum.sum(axis=1), []
    for stratum, outcome in np.argwhere(possible):
        changed = drawn[:, stratum] + one_more[:, None] * (np.arange(4) == outcome)
        trials.append(total - by_stratum[:, stratum] + _totals(counts[stratum], changed, unchecked[stratum], rng))
    # Strata with nothing checked may hold anything.
    unknown = np.where(counts.any(axis=1), 0, sizes).sum()
    trials += [total + unknown * (np.arange(4) == outcome) for outcome in range(4) if unknown]
    for name in RATES:
        rates = _rate(np.array(trials), name)
        low = np.quantile(np.nan_to_num(rates, nan=0), TAIL, axis=1).min()
        high = np.quantile(np.nan_to_num(rates, nan=1), 1 - TAIL, axis=1).max()
        value = float(_rate(sizes @ _proportions(counts), name))
        found |= {name: value, f"{name}_lo": float(np.fmin(low, value)), f"{name}_hi": float(np.fmax(high, value))}
    return found
