"""The default model list against AutoGluon and FLAML, on the same rows and features."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import RIVALS, SCRATCH, SHARED, empty, show, skysieve, timed
from sklearn.metrics import average_precision_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

# An environment each: they need different versions of XGBoost, and AutoGluon would quietly go without it.
PACKAGES = {
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost]>=1.6,<1.7", "torch", "pyarrow"],
    "flaml": ["flaml[automl]>=2.8,<3", "pyarrow"],
}
SPLITS = 3


def python_of(tool):
    """The interpreter that AUTOGLUON_PYTHON or FLAML_PYTHON names, or one made here."""
    if chosen := os.environ.get(f"{tool.upper()}_PYTHON"):
        return Path(chosen)
    if not (ready := SCRATCH / tool / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", ready.parent], check=True)
        subprocess.run([ready.parent / "bin/pip", "install", "-q", *PACKAGES[tool]], check=True)
        ready.touch()
    return ready.parent / "bin/python"


def tables():
    saved = np.load(SHARED / "data/rrlyrae.npz")
    yield "RR Lyrae", "binary", saved["data"][:, [1, 0, 2, 3]], saved["labels"].astype(int)
    pulsars = pd.read_csv(SHARED / "catalogues/HTRU_2.csv").to_numpy()
    yield "HTRU2", "binary", pulsars[:, :8], pulsars[:, 8].astype(int)
    galaxies = np.vstack([np.loadtxt(SHARED / f"data/SDSS_MGS.{part}") for part in ("train", "test")])
    yield "SDSS_MGS", "regression", galaxies[:, 1:6], galaxies[:, 0]
    sky = pd.read_csv(next(SHARED.glob("catalogues/Skyserver*")), skiprows=1)
    yield (
        "SkyServer",
        "multiclass",
        -np.diff(sky[list("ugriz")]),
        np.unique(sky["class"], return_inverse=True)[1],
    )


def measure(kind, y, scores):
    if kind == "regression":
        return root_mean_squared_error(y, scores)
    return average_precision_score(y if kind == "binary" else np.eye(scores.shape[1])[y], scores)


def accuracy(repeats, tools=("skysieve", "autogluon", "flaml")):
    total = dict.fromkeys(tools, 0)
    for name, kind, X, y in tables():
        frame, results = pd.DataFrame(X).add_prefix("x").assign(y=y), {tool: [] for tool in tools}
        study = {
            "data": "train.parquet",
            "test_data": "test.parquet",
            "target": "y",
            "features": list(frame)[:-1],
        }
        study["task"] = "regression" if kind == "regression" else "classification"
        for seed in range(SPLITS):
            folder = empty(f"accuracy/{name}-{seed}")
            train, test = train_test_split(frame, random_state=seed, stratify=None if kind == "regression" else y)
            train.to_parquet(folder / "train.parquet", index=False)
            test.to_parquet(folder / "test.parquet", index=False)
            for tool in tools:
                if tool == "skysieve":
                    cost, scores = skysieve(folder, {"s": study}), "results/s/work/evaluate/test_scores.npy"
                else:
                    cost, scores = timed([python_of(tool), RIVALS / "automl.py", tool, kind], folder), f"{tool}.npy"
                results[tool].append((measure(kind, test["y"], np.load(folder / scores)), cost.seconds))
        for tool, rows in results.items():
            scores, seconds = np.array(rows).T
            total[tool] += np.median(seconds)
            each = " ".join(f"{score:.5f}" for score in scores)
            show(f"{name}: {tool}", f"{scores.mean():.5f} ({each}) in {np.median(seconds):.1f} s")
    for tool, seconds in total.items():
        show(f"total: {tool}", f"{seconds:.0f} s, {seconds / total[tools[0]]:.2f} times the first")
