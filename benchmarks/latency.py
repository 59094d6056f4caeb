"""`predict` on one row and on 1,000, as an alert broker calls it."""

import time

import mlflow.pyfunc
import numpy as np
import pandas as pd
from measure import SCRATCH, show

import skysieve

CALLS = 25


def _milliseconds(predict, rows):
    predict(rows)  # loads the libraries and the compiled loops
    found = []
    for _ in range(CALLS):
        start = time.perf_counter()
        predict(rows)
        found.append(1000 * (time.perf_counter() - start))
    return np.median(found)


def latency(repeats):
    """Of the champions that `accuracy` left, on their test rows with their gaps."""
    for folder in sorted(SCRATCH.glob("accuracy/*-0")):
        model, served = skysieve.load(folder / "results/s"), mlflow.pyfunc.load_model(folder / "results/s/model")
        rows = pd.read_parquet(folder / "test.parquet")[model.columns].sample(1000, replace=True, random_state=0)
        times = [_milliseconds(each.predict, rows[:size]) for each in (model, served) for size in (1, 1000)]
        show(
            f"{folder.name}, {rows.shape[1]} columns",
            "{:.1f} and {:.1f} ms; through MLflow {:.1f} and {:.1f}".format(*times),
        )
