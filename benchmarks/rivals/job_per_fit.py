"""The jobs of job_per_fit.smk."""

import pickle
from pathlib import Path

import mlflow
import textbook
from sklearn.metrics import roc_curve

mlflow.set_tracking_uri("sqlite:///mlflow.db")
mlflow.set_experiment("textbook")
data = textbook.load(snakemake.config["data"])
if snakemake.rule == "fit":
    model, value, n = snakemake.wildcards
    with mlflow.start_run(run_name=f"{model} {value} {n}"):
        result = textbook.fit_one(data, model, int(value), int(n))
        mlflow.log_params({"model": model, "value": value, "colours": n})
        mlflow.log_metrics({name: result[name] for name in ("completeness", "contamination", "auc")})
        mlflow.log_dict([each.tolist() for each in roc_curve(data[1][1], result["scores"])[:2]], "roc.json")
    Path(snakemake.output[0]).write_bytes(pickle.dumps(((model, int(value), int(n)), result)))
elif snakemake.rule == "plot":
    textbook.draw(data, dict(pickle.loads(Path(each).read_bytes()) for each in snakemake.input))
