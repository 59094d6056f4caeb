"""The benchmarks' tables. `real` and `hard` give each a kind of task, and a frame of features x0, x1, ... and y."""

from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from measure import SHARED
from sklearn.datasets import make_classification, make_friedman1

from skysieve.data.simulate import simulated_survey

STARS = {"data": "stars.parquet", "target": "class", "features": ["g-r", "u-g", "r-i", "i-z"], "simulated": True}


def _table(X, y):
    return pd.DataFrame(np.asarray(X)).add_prefix("x").assign(y=y)


def real():
    saved = np.load(SHARED / "data/rrlyrae.npz")
    pulsars = pd.read_csv(SHARED / "catalogues/HTRU_2.csv").to_numpy()
    galaxies = np.vstack([np.loadtxt(SHARED / f"data/SDSS_MGS.{part}") for part in ("train", "test")])
    sky = pd.read_csv(next(SHARED.glob("catalogues/Skyserver*")), skiprows=1)
    kinds = np.unique(sky["class"], return_inverse=True)[1]
    return {
        "RR Lyrae": ("binary", _table(saved["data"][:, [1, 0, 2, 3]], saved["labels"].astype(int))),
        "HTRU2": ("binary", _table(pulsars[:, :8], pulsars[:, 8].astype(int))),
        "SDSS_MGS": ("regression", _table(galaxies[:, 1:6], galaxies[:, 0])),
        "SkyServer": ("multiclass", _table(-np.diff(sky[list("ugriz")]), kinds)),
    }


def heavy_classes(rows, classes):
    """Simulated clusters in 12 features, half of them spanning decades and half with long tails on both sides."""
    X, y = make_classification(
        rows, 12, n_informative=7, n_classes=classes, n_clusters_per_class=3, flip_y=0.02, random_state=11
    )
    return _table(np.hstack([np.exp(X[:, :6]), np.sinh(X[:, 6:])]), y)


def wild_targets(rows):
    """Simulated: Friedman's function seen through heavy-tailed features, with 1% of the targets far off."""
    X, y = make_friedman1(rows, 8, noise=0.5, random_state=11)
    rng = np.random.default_rng(11)
    y += (rng.random(rows) < 0.01) * rng.normal(0, 20, rows)
    return _table(np.hstack([1 / (1 - X[:, :2]), np.tan(np.pi * (X[:, 2:] - 0.5))]), y)


def hard():
    return {
        "simulated, 4 classes, 3,000 rows": ("multiclass", heavy_classes(3000, 4)),
        "simulated, 2 classes, 100,000 rows": ("binary", heavy_classes(100_000, 2)),
        "simulated, wild targets, 3,000 rows": ("regression", wild_targets(3000)),
        "simulated, wild targets, 100,000 rows": ("regression", wild_targets(100_000)),
    }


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
