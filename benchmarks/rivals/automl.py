"""Fit AutoGluon on train.parquet, and save its scores for test.parquet. Runs in its own environment."""

import sys

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor

# It has no macro average precision; log loss is its usual choice for ranking several classes.
METRICS = {"binary": "average_precision", "multiclass": "log_loss", "regression": "root_mean_squared_error"}
PRESETS = {
    "medium": {},
    "bagged": {"num_bag_folds": 5, "ag_args_ensemble": {"fold_fitting_strategy": "sequential_local"}},
}

preset, kind = sys.argv[1:]
train, test = pd.read_parquet("train.parquet"), pd.read_parquet("test.parquet").drop(columns="y")
model = TabularPredictor("y", kind, METRICS[kind], verbosity=0)
# By default it goes on without a model that fails, which would flatter its time and spoil its score.
model.fit(train, presets="medium", raise_on_model_failure=True, **PRESETS[preset])
print(*model.model_names())
scores = np.asarray(model.predict(test) if kind == "regression" else model.predict_proba(test))
np.save(f"{preset}.npy", scores[:, 1] if kind == "binary" else scores)
