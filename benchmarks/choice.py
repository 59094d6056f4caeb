"""The rule that picks the champion, against taking the best cross-validated score."""

import json

import numpy as np
import pandas as pd
from measure import SCRATCH, show


def choice(repeats):
    """Reads the studies that `accuracy` left. The test rows judge each rule's pick."""
    gains = []
    for file in sorted(SCRATCH.glob("accuracy/*/results/s/summary.json")):
        metric, board = json.loads(file.read_text())["select_by"], pd.read_csv(file.with_name("leaderboard.csv"))
        # What is left to gain, so that a score of 0.99 and an rms can be compared.
        loss = {part: board[part + metric] for part in ("", "cv_")}
        loss = {part: each if metric == "rms" else 1 - each for part, each in loss.items()}
        gains.append(1 - (loss[""][0] + 1e-9) / (loss[""][loss["cv_"].idxmin()] + 1e-9))
    differing = np.array([each for each in gains if each])
    show("studies; those where the rules differ", f"{len(gains)}; {len(differing)}")
    show("of those, the ensemble is better on the test rows", f"{(differing > 0).sum()}")
    show("its median and mean gain there", f"{np.median(differing):.1%}, {differing.mean():.1%}")
