"""Fit AutoGluon or FLAML on train.parquet, and save its scores for test.parquet. Runs in its own environment."""

import sys

import numpy as np
import pandas as pd

tool, kind = sys.argv[1:]
train, test = pd.read_parquet("train.parquet"), pd.read_parquet("test.parquet").drop(columns="y")
if tool in ("autogluon", "bagged"):
    from autogluon.tabular import TabularPredictor

    # It has no macro average precision; log loss is its usual choice for ranking several classes.
    metric = {
        "binary": "average_precision",
        "multiclass": "log_loss",
        "regression": "root_mean_squared_error",
    }
    bagging = {"num_bag_folds": 5, "ag_args_ensemble": {"fold_fitting_strategy": "sequential_local"}}
    model = TabularPredictor("y", kind, metric[kind], verbosity=0)
    model.fit(train, presets="medium", raise_on_model_failure=True, **(bagging if tool == "bagged" else {}))
    print(*model.model_names())
else:
    from flaml import AutoML

    model, metric = AutoML(), {"binary": "ap", "multiclass": "log_loss", "regression": "rmse"}
    task = "regression" if kind == "regression" else "classification"
    model.fit(dataframe=train, label="y", task=task, metric=metric[kind], time_budget=60, seed=0, verbose=0)
scores = np.asarray(model.predict(test) if kind == "regression" else model.predict_proba(test))
np.save(f"{tool}.npy", scores[:, 1] if kind == "binary" else scores)
