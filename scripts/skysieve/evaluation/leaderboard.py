"""The leaderboard: a row for each candidate, best first."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.fitting.choice import Row
from skysieve.spreadsheet import inert
from skysieve.stats.names import SELECTABLE, merit
from skysieve.stats.resampling import percentile_interval


def replicates_of(rows: list[Row], task: str, metric: str) -> dict[tuple[str, int], Array]:
    files = {folder: np.load(Path(folder) / "replicates.npz") for folder in {row["folder"] for row in rows}}
    index = SELECTABLE[task].index(metric)
    return {
        (row["model"], row["place"]): files[row["folder"]][str(row["place"])][index]
        for row in rows
        if row["status"] == "ok"
    }


def mark_ties(rows: list[Row], replicates: dict[tuple[str, int], Array], metric: str) -> None:
    """
    The first row is the champion. Another is tied with it if the 95% interval of their difference
    includes 0. Both were measured on the same resamples of the out-of-fold rows, so the test is paired.
    """
    leader = replicates[rows[0]["model"], rows[0]["place"]]
    for row in rows:
        if row["status"] == "ok":
            lead = merit(metric) * (leader - replicates[row["model"], row["place"]])
            row["tied_with_champion"] = percentile_interval(lead)[0] <= 0


def write_leaderboard(rows: list[Row], simulated: bool, path: Path) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row["metrics"]))
    names.sort(key=lambda name: (name.startswith("train_"), name.startswith("cv_"), name[-3:] in ("_lo", "_hi")))
    first = ["model", "params", "n_features", "champion", "tied_with_champion", "status", "fit_seconds"]
    columns = [*first, *names, "reason", *(["data"] if simulated else [])]
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(columns)
        for row in rows:
            cells: dict[str, Any] = row | row["metrics"] | {"params": json.dumps(row["params"]), "data": "simulated"}
            writer.writerow(inert(cells.get(column)) for column in columns)
