"""How a study grows with its rows, features and candidates, and two stages alone. All of it is simulated."""

import time
from functools import partial

import numpy as np
import pandas as pd
from catalogues import STARS, heavy_classes, stars, study_of, wild_targets
from measure import SCRATCH, Cost, compare, empty, python, skysieve
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score

from skysieve.stats.resampling import REPLICATES
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer

PLOT = """from skysieve.core.parallel import calm_collector
calm_collector()
from skysieve.core.layout import Folder
from skysieve.stages.plot import plot
plot(Folder("s"), 2)
"""


def _cold(frame, study, name="scale"):
    frame.to_parquet((folder := empty(name)) / study["data"])
    return skysieve(folder, {"s": study | {"simulated": True}}, memory=True)


def growth(repeats):
    tables = {
        "2% positives": (stars, STARS),
        "two equal classes": (partial(heavy_classes, classes=2), study_of("binary", heavy_classes(50, 2))),
        "regression": (wild_targets, study_of("regression", wild_targets(50))),
    }
    for name, (make, study) in tables.items():
        compare(name, {f"{rows:,} rows": partial(_cold, make(rows), study) for rows in (10**5, 10**6)}, repeats)


def breadth(repeats):
    frame = stars(20_000)
    noise = pd.DataFrame(np.random.default_rng(0).standard_t(3, (len(frame), 46))).add_prefix("x")
    trees = {"tree": {"max_depth": list(range(1, 11)), "min_samples_leaf": list(range(1, 26))}}
    studies = {
        "default list, 4 features": STARS,
        "default list, 50 features": STARS | {"features": [*STARS["features"], *noise]},
        "1,000 trees": STARS | {"n_features": [1, 2, 3, 4], "models": trees},
    }
    contenders = {name: partial(_cold, frame.join(noise), study, name) for name, study in studies.items()}
    compare("20,000 rows", contenders, repeats)
    compare("plots alone", {name: partial(python, PLOT, SCRATCH / name) for name in studies}, repeats)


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
