"""Choose the champion, make it ready for use, and only then measure it on the test rows."""

import pickle
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data.dataset import Dataset
from skysieve.data.features import Recipe
from skysieve.data.placeholders import Placeholders
from skysieve.errors import SieveError
from skysieve.evaluation import diagnostics
from skysieve.evaluation.ensemble import blend_best, load_member
from skysieve.evaluation.leaderboard import mark_ties, replicates_of
from skysieve.files import write_json
from skysieve.fitting.choice import Row, standing
from skysieve.fitting.fit import logged
from skysieve.fitting.results import arrays
from skysieve.layout import Folder
from skysieve.models.table import ENSEMBLE
from skysieve.scoring.champion import Champion
from skysieve.scoring.export import export
from skysieve.stats.blend import Blend
from skysieve.stats.calibration import Calibrator
from skysieve.stats.coverage import Coverage
from skysieve.stats.curves import roc_curves
from skysieve.stats.metrics import Scorer
from skysieve.stats.names import SELECTABLE
from skysieve.stats.threshold import Cuts


def _prepare(members: list[Row], blend: Blend | None, oof: Array, data: Dataset, spec: dict[str, Any]) -> Champion:
    facts, train = data.facts, data.train
    n_features = max(row["n_features"] for row in members)
    features = dict(list(facts["features"].items())[:n_features])
    columns = [part for parts in features.values() for part in parts]
    calibrator = Calibrator(train.y, oof) if data.n_classes else None
    if spec["operating_point"] and data.n_classes != 2:
        raise SieveError("`operating_point` needs two classes. Name one as `positive`, or leave it out.")
    return Champion(
        recipe=Recipe(features, {name: Placeholders(facts["placeholders"][name]) for name in columns}),
        coverage=Coverage(train.X[:, :n_features]),
        class_names=facts["class_names"],
        members=[load_member(row) for row in members],
        blend=blend,
        calibrator=calibrator,
        cuts=Cuts.of(train.y == 1, calibrator(oof)) if calibrator and data.n_classes == 2 else None,
        goal=spec["operating_point"],
        simulated=spec["simulated"],
    )


def _examine(champion: Champion, raw: Array, data: Dataset, metric: str, folder: Folder) -> dict[str, Any]:
    """The champion's part of the summary. The details go to a file for the plot stage."""
    test, chosen = data.test, None
    scores = champion.calibrator(raw) if champion.calibrator else raw
    details: dict[str, Any] = {"importance": diagnostics.importance(champion, data, metric)}
    result: dict[str, Any] = {}
    if data.n_classes:
        point = champion.operating_point()
        chosen = (scores >= point["threshold"]).astype(int) if point else scores.argmax(axis=1)
        result["confusion"], result["per_class"] = diagnostics.per_class(test.y, chosen, champion.class_names)
        ranked = [each["feature"] for each in details["importance"]]
        ranked += [name for name in data.facts["features"] if name not in ranked]
        details["selection_function"] = diagnostics.selection_function(data, chosen, ranked)
        details |= {"reliability": diagnostics.reliability(test.y, scores), "roc": roc_curves(test.y, scores)}
    write_json(folder.evaluation / "diagnostics.json", details)
    np.save(folder.evaluation / "test_scores.npy", scores)
    return {"test": Scorer(test.y, data.n_classes, test.groups).with_intervals(scores, chosen)} | result


def select(rows: list[Row], data: Dataset, spec: dict[str, Any], folder: Folder) -> tuple[dict[str, Any], list[Any]]:
    """Adds the ensemble to the rows and sorts them. Returns entries for the summary, and runs to log."""
    metric, task, runs = spec["select_by"], data.facts["task"], []
    if not any(f"cv_{metric}" in row["metrics"] for row in rows):
        raise SieveError(f"`select_by: {metric}` is for redshifts, and this target goes below -1. Use rms or mae.")
    replicates = replicates_of(rows, task, metric)
    if spec["ensemble"]:
        blended, blend, members = blend_best(rows, data, metric, spec["ensemble"]["max_members"])
        assert blended.replicates is not None
        replicates[ENSEMBLE, 0] = blended.replicates[SELECTABLE[task].index(metric)]
        rows.append(blended.row)
        weights = {f"weight.{each['model']}": round(each["weight"], 4) for each in blended.row["members"]}
        runs.append(logged(blended.row, weights, blended.row["members"]) | {"stage": "fit"})
    rows.sort(key=lambda row: standing(row, metric))
    mark_ties(rows, replicates, metric)
    winner = rows[0]
    if winner["model"] == ENSEMBLE:
        assert blended.out_of_fold is not None
        champion, raw = _prepare(members, blend, blended.out_of_fold, data, spec), blended.test
    else:
        champion, raw = (
            _prepare([winner], None, arrays(winner)["out_of_fold"], data, spec),
            arrays(winner)["test"],
        )
    export(champion, data.facts["integer_columns"], folder.model)
    folder.scorer.write_bytes(pickle.dumps(champion.streamline()))

    assert raw is not None
    described: dict[str, Any] = {
        key: winner[key] for key in ("name", "model", "params", "n_features", "members") if key in winner
    }
    described["cv"] = {name[3:]: value for name, value in winner["metrics"].items() if name.startswith("cv_")}
    described["tied"] = [row["name"] for row in rows[1:] if row.get("tied_with_champion")]
    point = champion.operating_point()
    chosen = {"champion": described | _examine(champion, raw, data, metric, folder), "operating_point": point}
    return chosen | {"threshold": point and point["threshold"]}, runs
