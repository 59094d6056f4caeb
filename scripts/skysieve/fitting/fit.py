"""The fit stage. Every candidate's row is saved; scores and models only of those that could be chosen."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.data.dataset import Dataset
from skysieve.demands import check_rows
from skysieve.files import text_digest, write_json
from skysieve.fitting.candidates import Candidate, fit_candidates
from skysieve.fitting.choice import plane_features, standing
from skysieve.fitting.grid import axes, bundles, describe
from skysieve.fitting.plane import plane_rows
from skysieve.fitting.sketch import sketch
from skysieve.models.build import check_parameters, settings
from skysieve.models.table import lookup
from skysieve.stats.names import SELECTABLE
from skysieve.tracking import journal


def logged(row: dict[str, Any], params: dict[str, Any], made_from: object) -> dict[str, Any]:
    """A candidate as a run. The name leaves out what is the same throughout the model's grid."""
    metrics = row["metrics"] | {"fit_seconds": row.get("fit_seconds")}
    params = {"model": row["model"], "n_features": row["n_features"]} | params
    more = {"roc": row["roc"], "failed": row.get("reason"), "made_from": text_digest(made_from)}
    return journal.run(row["name"], params, metrics, tags={"model": row["model"]}, **more)


def _save(candidate: Candidate, data: Dataset, out: Path, leads: bool, drawn: bool) -> None:
    assert candidate.member
    place, arrays = candidate.row["place"], dict[str, Any](test=candidate.test)
    if leads and candidate.out_of_fold is not None:
        arrays["out_of_fold"] = candidate.out_of_fold
        (out / f"{place}.pkl").write_bytes(pickle.dumps(candidate.member))
    if drawn and data.n_classes and data.train.X.shape[1] > 1:
        grid, arrays["limits"] = plane_rows(data.train)
        arrays["plane"] = candidate.member(grid)
    np.savez(out / str(place), **arrays)
    fitted = candidate.member.fitted
    if hasattr(fitted.estimator, "tree_") and fitted.scaler.kind == "none":
        candidate.row["tree"] = sketch(fitted)


def fit_model(spec: dict[str, Any], dataset: Path, out: Path, workers: int) -> None:
    data, model = Dataset.load(dataset), spec["model"]
    estimator, task, grid = model["estimator"], data.facts["task"], axes(model["grid"])
    check_parameters(estimator, task, grid)
    check_rows(estimator, data.facts)
    out.mkdir(parents=True, exist_ok=True)
    every = bundles(model)
    middle = sum(len(bundle.points) for bundle in every) / 2
    drawn_features = plane_features(model["n_features"])
    several = {key for key, values in grid.items() if len(values) > 1 or key in lookup(estimator).grid}

    rows, replicates = [], dict[str, Any]()
    # The leader by every metric is kept, so that changing `select_by` needs no new fit.
    leaders: dict[tuple[str, bool], Candidate] = {}
    for candidate in fit_candidates(estimator, every[spec["part"] :: model["jobs"]], data, workers):
        row = candidate.row
        point = describe({key: value for key, value in row["params"].items() if key in several})
        row["name"] = " ".join(filter(None, [spec["name"], point, f"n_features={row['n_features']}"]))
        row |= {
            "model": spec["name"],
            "estimator": str(lookup(estimator).estimator(task)),
            "off_centre": abs(row["place"] - middle),
        }
        rows.append(row)
        if candidate.replicates is not None:
            replicates[str(row["place"])] = candidate.replicates
        for metric in SELECTABLE[task] if candidate.member else ():
            for role in {False, row["n_features"] == drawn_features}:
                rival = leaders.get((metric, role))
                if rival is None or standing(row, metric) < standing(rival.row, metric):
                    leaders[metric, role] = candidate
    for candidate in {id(each): each for each in leaders.values()}.values():
        roles = {role for (_, role), leader in leaders.items() if leader is candidate}
        _save(candidate, data, out, leads=False in roles, drawn=True in roles)
    np.savez(out / "replicates", **replicates)
    write_json(out / "candidates.json", rows)
    made_from = [data.facts["files"], data.facts["features"]]
    runs = [logged(row, settings(estimator, task, row["params"]), made_from) for row in rows]
    journal.write(out, "fit", runs, spec)
