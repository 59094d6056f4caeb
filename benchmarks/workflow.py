"""The textbook grid against its rivals; reruns; the built-in studies."""

import copy
import sys

from measure import BIN, RIVALS, SHARED, SNAKEMAKE, built_in, compare, empty, skysieve, timed

TEXTBOOK = ("gaussian_nb", "lda", "qda", "logistic", "gmm_bayes", "knn", "tree", "linear_svm", "rbf_svm")


def textbook_study():
    study = built_in()["rrlyrae"]
    return {"rrlyrae": study | {"cv_folds": 0, "models": {name: study["models"][name] for name in TEXTBOOK}}}


def textbook(repeats):
    data = SHARED / "data/rrlyrae.npz"
    jobs = [BIN / "snakemake", "-s", RIVALS / "job_per_fit.smk", "--cores", "2", "--config", f"data={data}"]
    contenders = {
        "skysieve run --cores 2": lambda: skysieve(empty("textbook"), textbook_study()),
        "snakemake --cores 8": lambda: skysieve(empty("textbook"), textbook_study(), cores=8, command=SNAKEMAKE),
        "plain script": lambda: timed([sys.executable, RIVALS / "textbook.py", data], empty("plain")),
        "a job for each fit": lambda: timed(jobs, empty("jobs")),
    }
    compare("textbook grid", contenders, repeats)


def _reruns(name, study, repeats):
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
    compare(name, contenders, repeats)


def reruns(repeats):
    _reruns("textbook grid", textbook_study(), repeats)
    _reruns("rrlyrae", {"rrlyrae": built_in()["rrlyrae"]}, repeats)


def studies(repeats):
    compare("demo", {"skysieve": lambda: skysieve(empty("demo"), {}, "demo")}, repeats)
    compare("the four built-in studies", {"skysieve": lambda: skysieve(empty("studies"), built_in(), cores=8)}, repeats)
