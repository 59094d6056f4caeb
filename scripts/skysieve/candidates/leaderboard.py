"""The leaderboard: a row for each candidate, best first."""

import csv
import json
from pathlib import Path

import numpy as np

from skysieve.candidates.candidate import Candidate
from skysieve.core.arrays import Array
from skysieve.core.spreadsheet import inert
from skysieve.stats.resampling import percentile_interval
from skysieve.tasks.task import Metric

FIRST = ("model", "params", "n_features", "champion", "tied_with_champion", "status", "fit_seconds")


def saved_replicates(candidates: list[Candidate], metric: Metric) -> dict[str, Array]:
    """By the candidates' names."""
    files = {folder: np.load(Path(folder, "replicates.npz")) for folder in {each.folder for each in candidates}}
    return {each.name: files[each.folder][f"{each.place} {metric.name}"] for each in candidates if not each.reason}


def mark_ties(candidates: list[Candidate], replicates: dict[str, Array], metric: Metric) -> None:
    """
    The first is the champion. Another is tied with it if the 95% interval of their difference includes 0.
    Both were measured on the same resamples of the out-of-fold rows, so the test is paired.
    """
    for each in candidates:
        if not each.reason:
            lead = metric.merit * (replicates[candidates[0].name] - replicates[each.name])
            each.tied_with_champion = percentile_interval(lead)[0] <= 0


def write_leaderboard(candidates: list[Candidate], simulated: bool, path: Path) -> None:
    names = list(dict.fromkeys(name for each in candidates for name in each.metrics))
    names.sort(key=lambda name: (name.startswith("train_"), name.startswith("cv_"), name[-3:] in ("_lo", "_hi")))
    columns = [*FIRST, *names, "reason", "feature_set", *(["data"] if simulated else [])]
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(columns)
        for each in candidates:
            cells = {key: getattr(each, key) for key in (*FIRST, "reason", "feature_set")} | each.metrics
            cells |= {"params": json.dumps(each.params), "data": "simulated"}
            writer.writerow(inert(cells.get(column)) for column in columns)
