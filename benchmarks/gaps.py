"""`skysieve init` with no edits against AutoGluon, on real tables with their gaps; and a survey that lacks a band."""

import numpy as np
import pandas as pd
import yaml
from accuracy import measure, our_scores, python_of
from gappy_tables import astroml_split, gappy
from measure import BIN, RIVALS, SHARED, empty, show, skysieve, timed

from skysieve import load
from skysieve.core.files import read_json


def _from_init(folder):
    timed([BIN / "skysieve", "init", "train.parquet", "--target", "y"], folder)
    (study,) = yaml.safe_load((folder / "config.yaml").read_text())["studies"].values()
    study.pop("min_class_size", None)  # both tools get the same classes
    return skysieve(folder, {"s": study | {"test_data": "test.parquet"}}).seconds


def gaps(repeats, tools=("skysieve", "autogluon"), tables=None):
    """Here a repeat is another split."""
    for name, (kind, frame) in (tables or gappy()).items():
        results = {tool: [] for tool in tools}
        for seed in range(repeats):
            folder, (train, test) = empty(f"gaps/{name}-{seed}"), astroml_split(frame, seed)
            train.to_parquet(folder / "train.parquet", index=False)
            test.to_parquet(folder / "test.parquet", index=False)
            for tool in tools:
                if tool == "skysieve":
                    seconds, scores = _from_init(folder), our_scores(folder, kind)
                else:
                    seconds = timed([python_of(tool), RIVALS / "automl.py", tool, kind], folder).seconds
                    scores = np.load(folder / f"{tool}.npy")
                results[tool].append((measure(kind, test["y"], scores), seconds))
        for tool, rows in results.items():
            scores, seconds = np.array(rows).T
            each = " ".join(f"{score:.4f}" for score in scores)
            show(f"{name}: {tool}", f"{scores.mean():.4f} ({each}) in {np.median(seconds):.1f} s")


def chandra(repeats):
    """The published file as it is, with every column that `init` keeps."""
    for seed in range(repeats):
        folder = empty(f"chandra/{seed}")
        timed([BIN / "skysieve", "init", SHARED / "data/chandra_train.csv", "--target", "True_Class"], folder)
        (study,) = yaml.safe_load((folder / "config.yaml").read_text())["studies"].values()
        cost = skysieve(folder, {"s": study | {"split": {"stratify": False, "seed": seed}}})
        score = read_json(folder / "results/s/summary.json")["champion"]["test"]["average_precision"]
        show(f"Chandra, the whole file, seed {seed}", f"{score:.4f} in {cost.seconds:.1f} s")


def lost_band(repeats):
    """SDSS_MGS with u blanked in a fifth of its test rows, against a study that was trained without u."""
    folder = empty("lost_band")
    train, test = (
        pd.DataFrame(np.loadtxt(SHARED / f"data/SDSS_MGS.{part}")[:, :6], columns=["zs", *"ugriz"])
        for part in ("train", "test")
    )
    train.to_parquet(folder / "train.parquet")
    test.to_parquet(folder / "test.parquet")
    common = {"data": "train.parquet", "test_data": "test.parquet", "target": "zs", "task": "regression"}
    skysieve(folder, {bands: common | {"features": list(bands)} for bands in ("ugriz", "griz")})
    blanked = test[::5].assign(u=np.nan)
    for bands in ("ugriz", "griz"):
        fitted = load(folder / "results" / bands).predict(blanked)["prediction"]
        show(f"trained on {bands}: rms of the rows without u", f"{measure('regression', blanked['zs'], fitted):.4f}")
