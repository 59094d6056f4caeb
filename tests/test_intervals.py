"""The 95% intervals against the truth, over many simulated test sets. Each share is good to about 0.01."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from skysieve.stats.density import after, packed
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer

TRIALS = 500
# A true 95% falls below this once in fifty times, and the seeds are fixed.
ENOUGH = 0.93


def separated(gap, share, noise=lambda rng, n: rng.normal(size=n), hard=0.0):
    def draw(rng, n):
        y = (rng.random(n) < share).astype(int)
        y[0] = 1
        return y, expit((gap * y * (rng.random(n) > hard) + noise(rng, n) - 0.6 * gap) / 2)

    return draw


def several(shares, gap):
    def draw(rng, n):
        y = rng.choice(len(shares), n, p=shares)
        return y, softmax(gap * (rng.normal(size=(n, len(shares))) + gap * np.eye(len(shares))[y]) + np.log(shares), 1)

    return draw


def redshifts(rng, n):
    z = rng.uniform(0, 0.4, n)
    return z, z + 0.003 + 0.02 * rng.standard_t(8, n)


def densities(rng, n):
    """A little too narrow, and with no room for the outliers."""
    centre, width = rng.uniform(0.5, 2, n), rng.uniform(0.01, 0.05, n)
    z = rng.logistic(centre, width * np.where(rng.random(n) < 0.03, 5, 1.1)).clip(0)
    return z, after(centre, packed(np.ones((1, n)), centre[None], np.log(width)))


def coverage(draw, n_classes, n, copies=1):
    """Each metric's share of intervals that hold the truth, and their mean width over that of the estimates."""
    rng = np.random.default_rng(0)
    y, scores = draw(rng, 400_000)
    task = task_for("classification" if n_classes else "regression", list("abcdef"[:n_classes]))
    truth, found = Scorer(task, y).values(task.prediction(scores)), []
    scorer = Scorer(task, y[: n * copies], groups=np.repeat(np.arange(n), copies) if copies > 1 else None)
    for _ in range(TRIALS):
        scorer.y, scores = (np.repeat(each, copies, axis=0) for each in draw(rng, n))
        result = scorer.with_intervals(task.prediction(scores))
        found.append([[result[name + end] for name in truth] for end in ("", "_lo", "_hi")])
    value, low, high = np.moveaxis(found, 1, 0)
    held = ((low <= list(truth.values())) & (high >= list(truth.values()))).mean(axis=0)
    return dict(zip(truth, held.tolist(), strict=True)), (high - low).mean(axis=0) / (3.92 * value.std(axis=0))


KINDS = {
    "overlapping": separated(1, 0.25),
    "rare": separated(2.5, 0.02),
    "nearly perfect": separated(5, 0.1),
    "a few hard members": separated(4, 0.05, hard=0.08),
    "heavy tails": separated(3, 0.25, lambda rng, n: rng.standard_t(3, n)),
    "tied scores": separated(2.5, 0.05, lambda rng, n: rng.normal(size=n).round()),
}
SHARES = dict(zip(KINDS, (0.25, 0.02, 0.1, 0.05, 0.25, 0.05), strict=True))


@pytest.mark.parametrize("positives", [10, 20, 40])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_few_positives(kind, positives):
    held, _ = coverage(KINDS[kind], 2, round(positives / SHARES[kind]))
    assert min(held.values()) >= ENOUGH, held


@pytest.mark.slow
def test_with_many_positives_the_intervals_are_not_needlessly_wide():
    held, widths = coverage(separated(2, 0.1), 2, 3000)
    assert min(held.values()) >= ENOUGH and widths.max() < 1.3, (held, widths)


def test_copies_are_no_new_evidence():
    held, _ = coverage(separated(3, 0.1), 2, 150, copies=4)
    assert min(held.values()) >= ENOUGH, held


@pytest.mark.parametrize(
    ("shares", "gap", "rows"), [([0.8, 0.17, 0.03], 3, 700), ([1 / 6] * 6, 2, 120), ([0.25] * 4, 4, 160)]
)
@pytest.mark.slow
def test_several_classes(shares, gap, rows):
    held, _ = coverage(several(shares, gap), len(shares), rows)
    assert min(held.values()) >= ENOUGH, held


@pytest.mark.parametrize("rows", [40, 1000])
@pytest.mark.slow
def test_fitted_values(rows):
    held, widths = coverage(redshifts, 0, rows)
    assert min(held.values()) >= ENOUGH and widths.max() < 1.7, (held, widths)


@pytest.mark.parametrize("rows", [60, 1000])
@pytest.mark.slow
def test_densities(rows):
    held, _ = coverage(densities, 0, rows)
    own = [held[name] for name in ("cde_loss", "crps", "coverage68", "coverage95", "pit_ks")]
    assert min(own) >= ENOUGH, held
