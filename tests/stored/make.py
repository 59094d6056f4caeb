"""
Write the stored samples of the format of the skysieve that is imported: `python make.py FOLDER`. They are simulated,
and small. Format 1's were written by commit 1a48dcb, and format 2's by b1450b0.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import skysieve

FEW = {"n_estimators": 3, "max_depth": 3}
NETWORK = {"hidden_layer_sizes": [[5, 4]], "n_steps": 80, "n_networks": 2}
# A grid of two makes one fit serve both points, where the model can.
BOTH = {
    "baseline": {},
    "knn": {"n_neighbors": [4, 60], "weights": "distance"},
    "tree": {"max_depth": 3},
    "bagging": {"n_estimators": 2, "max_samples": 0.3},
    "random_forest": FEW,
    "extra_trees": FEW | {"scale": "augment"},
    "adaboost": {"n_estimators": [2, 4]},
    "gradient_boosting": {"n_estimators": [1, 4], "learning_rate": 3.0, "max_depth": 2},
    "lightgbm": {"n_estimators": [1, 4], "learning_rate": 3.0, "num_leaves": 4},
    "mlp": {"hidden_layer_sizes": [[4]], "max_iter": 20},
    "neural_net": NETWORK,
}
CLASSIFIERS = dict.fromkeys(("gaussian_nb", "lda", "qda", "logistic", "linear_svm", "rbf_svm", "kde_bayes"), {})
CLASSIFIERS |= {"binned_nb": {"n_bins": 6}, "gmm_bayes": {"n_components": 2, "scale": "robust"}}
BLEND = {
    "neural_net": NETWORK,
    "lightgbm": {"n_estimators": 8, "num_leaves": 4},
    "knn": {"n_neighbors": 3},
    "ensemble": {},
}
GAPPY = {
    "data": "gappy.csv",
    "features": ["g-r", "log10(flux)", "r"],
    "errors": {"r": "flux"},
    "categories": ["r"],
}


def table(rows, seed):
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=rows)
    g, r = (19 + rng.normal(shift, 0.6).round(1) for shift in (kind == 1, 0 * kind))  # coarse, so that distances tie
    flux = np.exp(rng.normal(2 * (kind == 2), 1.5)).round(1)
    z = (0.5 + 0.2 * np.sin(2 * (g - r)) + 0.05 * np.log1p(flux) + rng.normal(0, 0.05, rows)).round(3)
    return pd.DataFrame({"g": g, "r": r, "flux": flux, "rare": kind == 1, "kind": np.array(list("abc"))[kind], "z": z})


def studies():
    targets = {
        "two": ({"target": "rare"}, BOTH | CLASSIFIERS),
        "three": (
            {"target": "kind"},
            {name: (BOTH | CLASSIFIERS)[name] for name in ("lightgbm", "rbf_svm", "adaboost")},
        ),
        "value": ({"target": "z", "task": "regression"}, BOTH | {"kernel_ridge": {"n_components": 20}}),
    }
    common = {"data": "train.csv", "features": ["g-r", "flux"], "simulated": True, "cv_folds": 2}
    for task, (keys, models) in targets.items():
        yield from ((f"{task}-{name}", common | keys | {"models": {name: grid}}) for name, grid in models.items())
        yield f"{task}-ensemble", common | keys | {"models": BLEND}
        yield f"{task}-gaps", common | keys | {"models": BLEND} | GAPPY


def main(out):
    snakefile = Path(skysieve.__file__).parents[2] / "Snakefile"
    with tempfile.TemporaryDirectory() as scratch:
        work, named = Path(scratch), dict(studies())
        (train := table(160, 0)).to_csv(work / "train.csv", index=False)
        train.loc[:30, "flux"], train.loc[20:40, "g"] = np.nan, 99
        train.to_csv(work / "gappy.csv", index=False)
        survey = table(25, 1)[["g", "r", "flux"]]
        survey.loc[0, "g"], survey.loc[1, "flux"] = -9999, 1e6
        survey.to_csv(work / "survey.csv", index=False)
        (work / "config.yaml").write_text(yaml.safe_dump({"studies": named}))
        targets = [f"results/{name}/model" for name in named]
        subprocess.run([sys.executable, "-m", "snakemake", "-s", snakefile, *targets, "-c", "2"], cwd=work, check=True)
        pack = work / "pack"
        for name in named:
            made = work / "results" / name
            # Without its copy of the code, so that today's must read it.
            shutil.copytree(made / "model", pack / name / "model", ignore=shutil.ignore_patterns("code", ".*"))
            shutil.copy(made / "summary.json", pack / name)
            skysieve.load(made).predict(work / "survey.csv").to_parquet(pack / name / "scored.parquet")
        shutil.copy(work / "survey.csv", pack)
        shutil.make_archive(str(out / "simulated"), "xztar", pack, owner="root", group="root")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
