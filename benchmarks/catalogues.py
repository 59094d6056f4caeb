"""The benchmarks' simulated tables. `hard` gives each a kind of task, and a frame of features x0, x1, ... and y."""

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


def rare_class(rows):
    """Simulated: 3% of the rows lie in two small clumps among four broad ones, all with Student's tails."""
    rng = np.random.default_rng(12)
    clump = rng.choice(6, rows, p=[0.4, 0.3, 0.17, 0.1, 0.02, 0.01])
    centres, shapes = rng.normal(0, 1.2, (6, 7)), rng.normal(0, 0.6, (6, 7, 7))
    shapes[4:] *= 0.7
    X = centres[clump] + np.einsum("ri,rij->rj", rng.standard_t(2, (rows, 7)), shapes[clump])
    return _table(np.hstack([X, rng.pareto(1.5, (rows, 3))]), (clump >= 4).astype(int))


def wrong_redshifts(rows):
    """Simulated: noisy fluxes of a spectrum whose break moves through six bands. 3% of the redshifts are random."""
    rng = np.random.default_rng(12)
    z, depth, slope = (rng.gamma(4, scale, (rows, 1)) for scale in (0.1, 0.3, 0.2))
    rest = np.log(np.geomspace(360, 1000, 6) / 400 / (1 + z))
    flux = (1 + rng.pareto(1.5, (rows, 1))) * np.exp(depth * np.tanh(8 * rest) / 2 + slope * rest)
    flux += 0.04 * rng.standard_t(3, flux.shape)
    return _table(flux, np.where(rng.random(rows) < 0.03, rng.uniform(0, 2, rows), z[:, 0]))


def hard():
    """The last two have had no part in the choice of the default models."""
    return {
        "simulated, 4 classes, 3,000 rows": ("multiclass", heavy_classes(3000, 4)),
        "simulated, 2 classes, 100,000 rows": ("binary", heavy_classes(100_000, 2)),
        "simulated, wild targets, 3,000 rows": ("regression", wild_targets(3000)),
        "simulated, wild targets, 100,000 rows": ("regression", wild_targets(100_000)),
        "simulated, rare class, 20,000 rows": ("binary", rare_class(20_000)),
        "simulated, wrong redshifts, 20,000 rows": ("regression", wrong_redshifts(20_000)),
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
