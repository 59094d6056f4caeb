"""The `ensemble` candidate: a blend of each model's best."""

import pickle
import time
from pathlib import Path

from skysieve.data.dataset import Dataset
from skysieve.fitting.candidates import Candidate, Judge
from skysieve.fitting.choice import Row, best, standing
from skysieve.fitting.results import arrays, by_model
from skysieve.models.fitted import Member
from skysieve.models.table import ENSEMBLE
from skysieve.stats.blend import Blend, cross_blend


def load_member(row: Row) -> Member:
    return pickle.loads((Path(row["folder"]) / f"{row['place']}.pkl").read_bytes())


def blend_best(rows: list[Row], data: Dataset, metric: str, most: int) -> tuple[Candidate, Blend, list[Row]]:
    """The candidate, its blend, and the rows of the members that got a weight."""
    start, train, classifying = time.perf_counter(), data.train, data.n_classes > 0
    leaders = [best(each, metric) for each in by_model(rows).values()]
    leaders = sorted(leaders, key=lambda row: standing(row, metric))[:most]
    scores = [arrays(row)["out_of_fold"] for row in leaders]
    blend = Blend(train.y, scores, classifying)
    members = [leaders[index] for index in blend.used]
    row = {"model": ENSEMBLE, "name": ENSEMBLE, "params": {}, "place": 0, "off_centre": 0}
    row["n_features"] = max(each["n_features"] for each in members)
    row["fit_seconds"] = round(time.perf_counter() - start + sum(each["fit_seconds"] for each in members), 4)
    row["members"] = [
        {key: each[key] for key in ("name", "model", "params", "n_features")} | {"weight": weight}
        for each, weight in zip(members, blend.weights.tolist(), strict=True)
    ]
    assert train.fold is not None
    out_of_fold = cross_blend(train.y, scores, train.fold, classifying)
    return (
        Judge(data)(row, blend([arrays(each)["test"] for each in members]), None, out_of_fold),
        blend,
        members,
    )
