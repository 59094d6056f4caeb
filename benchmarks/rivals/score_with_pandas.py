"""Score a survey in the usual way: read it, call the champion's estimators on it with every core, write it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skysieve.scoring.saved import load_champion

champion, survey = load_champion(Path(sys.argv[1]) / "data"), sys.argv[2]
names = ["id", *champion.recipe.placeholders]
if survey.endswith(".fits"):
    from astropy.table import Table

    frame = Table.read(survey, memmap=True)[names].to_pandas()
else:
    frame = pd.read_csv(survey, usecols=names) if survey.endswith(".csv") else pd.read_parquet(survey, columns=names)
X = np.column_stack([frame[a] - frame[b[0]] if b else frame[a] for a, *b in champion.recipe.features.values()])
scores = []
for member in champion.members:
    estimator, rows = member.fitted.estimator, member.fitted.scaler(X)
    if "n_jobs" in estimator.get_params():
        estimator.set_params(n_jobs=-1)
    rounds = {"num_iteration": member.point["n_estimators"]} if member.fitted.sweep == "rounds" else {}
    scores.append(estimator.predict_proba(rows, **rounds)[:, 1] if champion.cuts else estimator.predict(rows, **rounds))
values = champion.blend(scores) if champion.blend else scores[0]
if champion.cuts:
    values = champion.calibrator(values)
    answers = {"probability": values, "selected": values >= champion.operating_point()["threshold"]}
else:
    answers = {"prediction": values}
frame[["id"]].assign(**answers).to_parquet("pandas.parquet")
