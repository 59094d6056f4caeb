"""`skysieve init` with no edits against AutoGluon, on the same raw columns and rows of real tables."""

import numpy as np
import pandas as pd
import yaml
from environments import python_of
from measure import BIN, RIVALS, SCRATCH, SHARED, empty, show, skysieve, timed
from real_tables import astroml_split, real
from sklearn.metrics import average_precision_score, root_mean_squared_error

from skysieve import load

SPLITS = 3  # of skysieve, for the scatter between them. AutoGluon gets the first `repeats`.


def measure(kind, y, scores):
    if kind == "regression":
        return root_mean_squared_error(y, scores)
    return average_precision_score(y if kind == "binary" else np.eye(scores.shape[1])[y], scores)


def _dealt(part, name, frame, seed):
    folder, (train, test) = empty(f"{part}/{name}-{seed}"), astroml_split(frame, seed)
    train.to_parquet(folder / "train.parquet", index=False)
    test.to_parquet(folder / "test.parquet", index=False)
    return folder


def _run_ours(folder):
    timed([BIN / "skysieve", "init", "train.parquet", "--target", "y"], folder)
    (study,) = yaml.safe_load((folder / "config.yaml").read_text())["studies"].values()
    study.pop("min_class_size", None)  # both tools get the same classes
    return skysieve(folder, {"s": study | {"test_data": "test.parquet"}}).seconds


def _run_rival(folder, preset, kind):
    return timed([python_of("autogluon"), RIVALS / "automl.py", preset, kind], folder).seconds


def _score(folder, kind, preset=None):
    """Of AutoGluon under that preset, or else of skysieve."""
    test = pd.read_parquet(folder / "test.parquet")
    if preset:
        return measure(kind, test["y"], np.load(folder / f"{preset}.npy"))
    model = load(folder / "results/s")
    if kind == "regression":
        return measure(kind, test["y"], model.predict(test)["prediction"])
    scores = model.predict_proba(test)[:, np.argsort(list(map(int, model.classes)))]
    return measure(kind, test["y"], scores[:, 1] if kind == "binary" else scores)


def _listed(scores):
    return " ".join(f"{score:.5f}" for score in scores)


def accuracy(repeats):
    """Here a repeat is another split."""
    for name, (kind, frame) in real().items():
        ours, theirs = [], []
        for seed in range(max(SPLITS, repeats)):
            folder = _dealt("accuracy", name, frame, seed)
            ours.append((_run_ours(folder), _score(folder, kind)))
            if seed < repeats:
                theirs.append((_run_rival(folder, "medium", kind), _score(folder, kind, "medium")))
        for tool, rows in {"skysieve": ours, "AutoGluon medium": theirs}.items():
            seconds, scores = zip(*rows, strict=True)
            show(f"{name}: {tool}", f"{_listed(scores)} in {np.median(seconds):.1f} s")


def bagged(repeats):
    """Scores alone, to set beside those of `accuracy`. A split takes an hour, so finished ones are kept."""
    for name, (kind, frame) in real().items():
        folders = [SCRATCH / f"bagged/{name}-{seed}" for seed in range(repeats)]
        for seed in (seed for seed, folder in enumerate(folders) if not (folder / "bagged.npy").exists()):
            _run_rival(_dealt("bagged", name, frame, seed), "bagged", kind)
        show(f"{name}: AutoGluon with bagging", _listed(_score(folder, kind, "bagged") for folder in folders))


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
