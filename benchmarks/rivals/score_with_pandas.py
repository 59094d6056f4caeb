"""Score survey.parquet in the usual way: read it, call the champion's estimators on it, write it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from skysieve.scoring.saved import load_champion

champion = load_champion(Path(sys.argv[1]) / "data")
frame = pd.read_parquet("survey.parquet", columns=["id", *champion.recipe.placeholders])
X = np.column_stack([frame[a] - frame[b] for a, b in champion.recipe.features.values()])
scores = []
for member in champion.members:
    estimator = member.fitted.estimator
    if "n_jobs" in estimator.get_params():
        estimator.set_params(n_jobs=-1)
    rounds = {"num_iteration": member.point["n_estimators"]} if member.fitted.sweep == "rounds" else {}
    scores.append(estimator.predict_proba(member.fitted.scaler(X), **rounds)[:, 1])
probability = champion.calibrator(champion.blend(scores) if champion.blend else scores[0])
selected = probability >= champion.operating_point()["threshold"]
pd.DataFrame({"id": frame["id"], "probability": probability, "selected": selected}).to_parquet("pandas.parquet")
