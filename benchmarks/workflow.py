"""The textbook grid against its rivals; reruns; the smallest study and the largest grid; the built-in studies."""

import copy
import os
import sys
from functools import partial

from catalogues import STARS, heavy_classes, stars, study_of
from measure import BIN, RIVALS, SHARED, SKYSIEVE, SNAKEMAKE, built_in, compare, empty, skysieve, timed

TEXTBOOK = ("gaussian_nb", "lda", "qda", "logistic", "gmm_bayes", "knn", "tree", "linear_svm", "rbf_svm")


def textbook_study():
    study = built_in()["rrlyrae"]
    return {"rrlyrae": study | {"cv_folds": 0, "models": {name: study["models"][name] for name in TEXTBOOK}}}


def textbook(repeats):
    data = SHARED / "data/rrlyrae.npz"
    contenders = {
        "skysieve run --cores 2": lambda: skysieve(empty("textbook"), textbook_study()),
        "snakemake --cores 8": lambda: skysieve(empty("textbook"), textbook_study(), cores=8, command=SNAKEMAKE),
        "plain script": lambda: timed([sys.executable, RIVALS / "textbook.py", data], empty("plain")),
    }
    compare("textbook grid", contenders, repeats)


def reruns(repeats):
    study = textbook_study()
    (nothing := empty("nothing")).joinpath("Snakefile").write_text("rule all:\n    input: []\n")
    edited, folder = copy.deepcopy(study), empty("reruns")
    edited["rrlyrae"]["models"]["knn"]["n_neighbors"].append(20)
    contenders = {
        "from nothing": lambda: skysieve(empty("reruns"), study),
        "one more k": lambda: skysieve(folder, edited),
        "no-op, skysieve run": lambda: skysieve(folder, edited),
        "no-op, snakemake": lambda: skysieve(folder, edited, command=SNAKEMAKE),
        "snakemake -n on an empty workflow": lambda: timed([BIN / "snakemake", "-n"], nothing),
    }
    compare("textbook grid", contenders, repeats)


def _from_nothing(work, frame, study, repeats, **more):
    """SKYSIEVE_BEFORE may name the command of another release, to run beside this one."""

    def cold(command):
        frame.to_parquet((folder := empty("cold")) / study["data"])
        return skysieve(folder, {"s": study | {"simulated": True}}, command=command)

    commands = {"skysieve run": SKYSIEVE} | more
    commands |= {"the release before": [other, "run"]} if (other := os.environ.get("SKYSIEVE_BEFORE")) else {}
    compare(work, {name: partial(cold, command) for name, command in commands.items()}, repeats)


def smallest(repeats):
    frame = heavy_classes(200, 2)
    study = study_of("binary", frame, models={"lda": {}}, features=list(frame)[:4])
    call = f"import skysieve; study = {study}; skysieve.run(study.pop('data'), simulated=True, **study)"
    more = {"snakemake": SNAKEMAKE, "skysieve.run": [sys.executable, "-c", call]}
    _from_nothing("lda on 200 rows", frame, study, repeats, **more)


def grid(repeats):
    trees = {"tree": {"max_depth": list(range(1, 11)), "min_samples_leaf": list(range(1, 26))}}
    _from_nothing("1,000 trees", stars(20_000), STARS | {"n_features": [1, 2, 3, 4], "models": trees}, repeats)


def studies(repeats):
    compare("demo", {"skysieve": lambda: skysieve(empty("demo"), {}, "demo")}, repeats)
    compare("the four built-in studies", {"skysieve": lambda: skysieve(empty("studies"), built_in(), cores=8)}, repeats)
