"""The default model list against AutoGluon and FLAML, on the same rows and features."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from catalogues import hard, real, study_of
from measure import RIVALS, SCRATCH, empty, show, skysieve, timed
from sklearn.metrics import average_precision_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

from skysieve import load

# An environment each: they need different versions of XGBoost, and AutoGluon would quietly go without it.
PACKAGES = {
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost,fastai]>=1.6,<1.7", "torch==2.13.0", "pyarrow"],
    "flaml": ["flaml[automl]>=2.8,<3", "pyarrow"],
    "rail": [f"pz-rail-{part}>=2,<3" for part in ("base", "flexzboost", "gpz-v1", "sklearn")],
}


def python_of(tool):
    """The interpreter that a variable such as AUTOGLUON_PYTHON names, or one made here."""
    if chosen := os.environ.get(f"{tool.upper()}_PYTHON"):
        return Path(chosen)
    if not (ready := SCRATCH / tool / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", ready.parent], check=True)
        subprocess.run([ready.parent / "bin/pip", "install", "-q", *PACKAGES[tool]], check=True)
        ready.touch()
    return ready.parent / "bin/python"


def measure(kind, y, scores):
    if kind == "regression":
        return root_mean_squared_error(y, scores)
    return average_precision_score(y if kind == "binary" else np.eye(scores.shape[1])[y], scores)


def our_scores(folder, kind):
    model, test = load(folder / "results/s"), folder / "test.parquet"
    if kind == "regression":
        return model.predict(test)["prediction"].to_numpy()
    scores = model.predict_proba(test)[:, np.argsort(list(map(int, model.classes)))]
    return scores[:, 1] if kind == "binary" else scores


def _contest(tables, splits, tools, **more):
    total = dict.fromkeys(tools, 0)
    for name, (kind, frame) in tables.items():
        study, results = study_of(kind, frame, test_data="test.parquet", **more), {tool: [] for tool in tools}
        for seed in range(splits):
            folder = empty(f"accuracy/{name}-{seed}")
            train, test = train_test_split(
                frame, random_state=seed, stratify=None if kind == "regression" else frame["y"]
            )
            train.to_parquet(folder / "train.parquet", index=False)
            test.to_parquet(folder / "test.parquet", index=False)
            for tool in tools:
                if tool == "skysieve":
                    cost, scores = skysieve(folder, {"s": study}), our_scores(folder, kind)
                else:
                    cost = timed([python_of(tool), RIVALS / "automl.py", tool, kind], folder)
                    scores = np.load(folder / f"{tool}.npy")
                results[tool].append((measure(kind, test["y"], scores), cost.seconds))
        for tool, rows in results.items():
            scores, seconds = np.array(rows).T
            total[tool] += np.median(seconds)
            each = " ".join(f"{score:.5f}" for score in scores)
            show(f"{name}: {tool}", f"{scores.mean():.5f} ({each}) in {np.median(seconds):.1f} s")
    for tool, seconds in total.items():
        show(f"total: {tool}", f"{seconds:.0f} s, {seconds / total[tools[0]]:.2f} times the first")


def accuracy(repeats, tools=("skysieve", *PACKAGES)):
    """Here a repeat is another split."""
    _contest(real(), repeats, tools)


def robustness(repeats, tools=("skysieve", *PACKAGES)):
    _contest(hard(), repeats, tools, simulated=True)
