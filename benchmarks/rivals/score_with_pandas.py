"""Score a survey in the usual way: read it, call the champion's estimators on it with every core, write it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skysieve.champion.stored import data_of, read_champion
from skysieve.models.outputs import plain

champion, survey = read_champion(data_of(Path(sys.argv[1]))), sys.argv[2]
task, names = champion.task, ["id", *champion.recipe.inputs]
if survey.endswith(".fits"):
    from astropy.table import Table

    frame = Table.read(survey, memmap=True)[names].to_pandas()
else:
    frame = pd.read_csv(survey, usecols=names) if survey.endswith(".csv") else pd.read_parquet(survey, columns=names)
columns = [each.columns for each in champion.recipe.features]
X = np.column_stack([frame[a] - frame[b[0]] if b else frame[a] for a, *b in columns])
predictions = []
for member in champion.members:
    scaler, estimator = member.pipeline(task.class_names).named_steps.values()
    if hasattr(estimator, "booster_"):
        output = estimator.booster_.predict(scaler.transform(X))
        predictions.append(task.scattered(task.prediction(output), member.scatter, X))
        continue
    if "n_jobs" in estimator.get_params():
        estimator.set_params(n_jobs=-1)
    predictions.append(task.scattered(task.from_estimator(plain(estimator, scaler.transform(X))), member.scatter, X))
blended = champion.blend(task, predictions) if champion.blend else predictions[0]
blended = task.scattered(blended, champion.scatter, X)
answers = task.columns(*champion.rule.decide(task.calibrated(blended, champion.calibration)))
frame[["id"]].assign(**answers).to_parquet("pandas.parquet")
