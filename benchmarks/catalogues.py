"""The benchmarks' simulated tables. But for the stars, each has the features x0, x1, ... and the target y."""

from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.datasets import make_classification, make_friedman1

from skysieve.catalogues.simulate import simulated_survey

STARS = {"data": "stars.parquet", "target": "class", "features": ["g-r", "u-g", "r-i", "i-z"], "simulated": True}


def _table(X, y):
    return pd.DataFrame(np.asarray(X)).add_prefix("x").assign(y=y)


def heavy_classes(rows, classes, features=12):
    """Simulated clusters in features of which half span decades, and half have long tails on both sides."""
    X, y = make_classification(
        rows, features, n_informative=7, n_classes=classes, n_clusters_per_class=3, flip_y=0.02, random_state=11
    )
    return _table(np.hstack([np.exp(X[:, : features // 2]), np.sinh(X[:, features // 2 :])]), y)


def wild_targets(rows):
    """Simulated: Friedman's function seen through heavy-tailed features, with 1% of the targets far off."""
    X, y = make_friedman1(rows, 8, noise=0.5, random_state=11)
    rng = np.random.default_rng(11)
    y += (rng.random(rows) < 0.01) * rng.normal(0, 20, rows)
    return _table(np.hstack([1 / (1 - X[:, :2]), np.tan(np.pi * (X[:, 2:] - 0.5))]), y)


def stars(rows, seed=0):
    return pd.DataFrame(simulated_survey(rows, seed))


def write_millions(path, make, writer=pq.ParquetWriter):
    """Ten million rows, a million from each call of make(seed)."""
    tables = (pa.Table.from_pandas(make(seed)) for seed in range(1, 11))
    with writer(path, (first := next(tables)).schema) as stream:
        for table in chain([first], tables):
            stream.write_table(table)


def study_of(kind, frame, **more):
    task = "regression" if kind == "regression" else "classification"
    return {"data": "train.parquet", "target": "y", "features": list(frame)[:-1], "task": task} | more
