"""How a study grows with its rows, features, classes and studies, and the intervals alone. All of it is simulated."""

import time
from functools import partial

import numpy as np
from catalogues import STARS, heavy_classes, stars, study_of, wild_targets
from measure import Cost, compare, empty, skysieve
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score

from skysieve.stats.resampling import REPLICATES
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer


def _cold(frame, study, studies=1):
    frame.to_parquet((folder := empty("scale")) / study["data"])
    return skysieve(folder, {f"s{n}": study | {"simulated": True} for n in range(studies)}, memory=True)


def _default(kind, frame, studies=1):
    return partial(_cold, frame, study_of(kind, frame), studies)


def tenfold(repeats):
    """The default models, from an empty folder."""
    sizes = {
        "rows, 2% positives": (100_000, lambda n: partial(_cold, stars(n), STARS)),
        "rows, two equal classes": (20_000, lambda n: _default("binary", heavy_classes(n, 2))),
        "rows, regression": (20_000, lambda n: _default("regression", wild_targets(n))),
        "features": (12, lambda n: _default("binary", heavy_classes(5000, 2, n))),
        "classes": (3, lambda n: _default("multiclass", heavy_classes(5000, n))),
        "studies": (1, lambda n: _default("binary", heavy_classes(1000, 2), n)),
    }
    for name, (size, contender) in sizes.items():
        compare(name, {f"{n:,}": contender(n) for n in (size, 10 * size)}, repeats)


def _in_process(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return Cost(time.perf_counter() - start, 0)


def _with_intervals(y, scores):
    task = task_for("classification", ["no", "yes"])
    return Scorer(task, y).with_intervals(task.prediction(scores))


def intervals(repeats):
    """Every metric's interval, against scipy's bootstrap of average precision alone."""
    for rows in (1000, 250_000):
        rng = np.random.default_rng(0)
        y = (rng.random(rows) < 0.05).astype(int)
        scores = rng.beta(1 + 3 * y, 3)
        options = {"paired": True, "n_resamples": REPLICATES, "method": "percentile", "rng": rng}
        contenders = {
            "skysieve": partial(_in_process, _with_intervals, y, scores),
            "scipy": partial(_in_process, bootstrap, (y, scores), average_precision_score, batch=10, **options),
        }
        compare(f"bootstrap, {rows:,} rows", contenders, repeats)
