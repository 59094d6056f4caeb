# The textbook grid as a workflow usually has it: a job for each fit, each logging to MLflow.
VALUES = {"gmm_bayes": [1, 3, 5], "knn": [1, 2, 5, 10, 40], "tree": [3, 5, 7, 12], "rbf_svm": [20]}
VALUES |= {model: [0] for model in ("gaussian_nb", "lda", "qda", "logistic", "linear_svm")}


rule plot:
    input:
        [f"fits/{model}-{value}-{n}.pkl" for model in VALUES for value in VALUES[model] for n in (1, 2, 3, 4)],
    output:
        "roc.png",
    script:
        "job_per_fit.py"


rule store:
    output:
        touch("store.ready"),
    script:
        "job_per_fit.py"


rule fit:
    input:
        "store.ready",
    output:
        "fits/{model}-{value}-{n}.pkl",
    script:
        "job_per_fit.py"
