"""The textbook grid against its rivals; reruns; the built-in studies."""

import sys
from statistics import median

from measure import BIN, RIVALS, SHARED, built_in, empty, show, skysieve, timed

TEXTBOOK = ("gaussian_nb", "lda", "qda", "logistic", "gmm_bayes", "knn", "tree", "linear_svm", "rbf_svm")


def textbook_study():
    study = built_in()["rrlyrae"]
    return {"rrlyrae": study | {"cv_folds": 0, "models": {name: study["models"][name] for name in TEXTBOOK}}}


def textbook(repeats):
    data = SHARED / "data/rrlyrae.npz"
    jobs = [BIN / "snakemake", "-s", RIVALS / "job_per_fit.smk", "--cores", "2", "--config", f"data={data}"]
    contenders = {
        "skysieve, --cores 2": lambda: skysieve(empty("textbook"), textbook_study()),
        "skysieve, --cores 8": lambda: skysieve(empty("textbook"), textbook_study(), cores=8),
        "plain script": lambda: timed([sys.executable, RIVALS / "textbook.py", data], empty("plain")),
        "a job for each fit": lambda: timed(jobs, empty("jobs")),
    }
    rounds = [[run().seconds for run in contenders.values()] for _ in range(repeats)]
    medians = list(map(median, zip(*rounds, strict=True)))
    for name, seconds in zip(contenders, medians, strict=True):
        show(f"textbook grid: {name}", f"{seconds:.1f} s, {seconds / medians[0]:.2f} times the first")


def reruns(repeats):
    (nothing := empty("nothing")).joinpath("Snakefile").write_text("rule all:\n    input: []\n")
    floor = median(timed([BIN / "snakemake", "-n"], nothing).seconds for _ in range(5))
    for name, studies in (
        ("textbook grid", textbook_study()),
        ("rrlyrae", {"rrlyrae": built_in()["rrlyrae"]}),
    ):
        cold = skysieve(folder := empty("reruns"), studies).seconds
        idle, edits = median(skysieve(folder, studies).seconds for _ in range(5)), []
        for k in range(repeats):
            studies["rrlyrae"]["models"]["knn"]["n_neighbors"].append(20 + k)
            edits.append(skysieve(folder, studies).seconds)
        show(f"{name}: no-op", f"{idle:.2f} s; snakemake -n on an empty workflow {floor:.2f} s")
        show(
            f"{name}: one more k",
            f"{median(edits):.1f} s, {median(edits) / cold:.2f} of the cold {cold:.1f} s",
        )


def studies(repeats):
    show("demo", f"{median(skysieve(empty('demo'), {}, 'demo').seconds for _ in range(repeats)):.1f} s")
    seconds = median(skysieve(empty("studies"), built_in(), cores=8).seconds for _ in range(repeats))
    show("the four built-in studies, --cores 8", f"{seconds:.0f} s")
