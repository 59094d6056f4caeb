"""Choose the champion, make it ready for use, and only then measure it on the test rows."""

import pickle
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data.dataset import Dataset
from skysieve.data.features import Recipe
from skysieve.data.placeholders import Placeholders
from skysieve.data.where import Where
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
from skysieve.scoring.row_filter import RowFilter
from skysieve.stats.blend import Blend
from skysieve.stats.calibration import Calibrator
from skysieve.stats.chance import chance_of
from skysieve.stats.coverage import Coverage
from skysieve.stats.curves import roc_curves
from skysieve.stats.names import SELECTABLE
from skysieve.stats.scorer import Scorer
from skysieve.stats.threshold import Cuts

CHANCE = 0.002


def _prepare(members: list[Row], blend: Blend | None, oof: Array, data: Dataset, spec: dict[str, Any]) -> Champion:
    facts, train = data.facts, data.train
    assert train.fold is not None
    n_features = max(row["n_features"] for row in members)
    features = dict(list(facts["features"].items())[:n_features])
    columns = [part for parts in features.values() for part in parts]
    calibrator = Calibrator(train.y, oof) if data.n_classes else None
    placeholders = {name: Placeholders(ranges) for name, ranges in facts["placeholders"].items()}
    where = Where(**facts["where"]) if facts["where"] else None
    return Champion(
        recipe=Recipe(features, {name: placeholders[name] for name in columns}),
        coverage=Coverage.fitted(train.X[:, :n_features], train.fold),
        class_names=facts["class_names"],
        members=[load_member(row) for row in members],
        blend=blend,
        calibrator=calibrator,
        cuts=Cuts.of(train.y == 1, calibrator(oof)) if calibrator and data.n_classes == 2 else None,
        goal=spec["operating_point"],
        simulated=spec["simulated"],
        row_filter=RowFilter.of(where, facts["target"], placeholders) if where else None,
        units=facts["units"],
    )


def _examine(champion: Champion, raw: Array, data: Dataset, metric: str, folder: Folder) -> dict[str, Any]:
    """The champion's part of the summary. The details go to a file for the plot stage."""
    test, chosen = data.test, None
    scorer = Scorer(test.y, data.n_classes, test.groups)
    scores = champion.calibrator(raw) if champion.calibrator else raw
    details: dict[str, Any] = {"importance": diagnostics.importance(champion, data, metric)}
    result: dict[str, Any] = {}
    if data.n_classes:
        point = champion.operating_point()
        chosen = (scores >= point["threshold"]).astype(int) if point else scores.argmax(axis=1)
        result["confusion"], result["per_class"] = diagnostics.per_class(scorer, chosen, champion.class_names)
        ranked = [each["feature"] for each in details["importance"]]
        ranked += [name for name in data.facts["features"] if name not in ranked]
        details["selection_function"] = diagnostics.selection_function(data, scorer, chosen, ranked)
        details |= {"reliability": diagnostics.reliability(scorer, scores), "roc": roc_curves(test.y, scores)}
    write_json(folder.evaluation / "diagnostics.json", details)
    np.save(folder.evaluation / "test_scores.npy", scores)
    return {"test": scorer.with_intervals(scores, chosen)} | result


def _beats_chance(oof: Array, raw: Array, data: Dataset, candidates: int) -> bool:
    """The out-of-fold scores are the best of many tries, and are judged so."""
    in_folds = chance_of(data.train.y, oof, data.n_classes > 0, data.train.groups) * candidates
    return min(in_folds, chance_of(data.test.y, raw, data.n_classes > 0, data.test.groups)) < CHANCE


def select(rows: list[Row], data: Dataset, spec: dict[str, Any], folder: Folder) -> tuple[dict[str, Any], list[Any]]:
    """Adds the ensemble to the rows and sorts them. Returns entries for the summary, and runs to log."""
    metric, task, runs = spec["select_by"], data.facts["task"], []
    replicates = replicates_of(rows, task, metric)
    blend: Blend | None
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
        oof, raw = blended.out_of_fold, blended.test
    else:
        members, blend, oof, raw = [winner], None, arrays(winner)["out_of_fold"], arrays(winner)["test"]
    assert oof is not None and raw is not None
    champion = _prepare(members, blend, oof, data, spec)
    estimators = [row["estimator"] for row in members]
    export(champion, data.facts["integer_columns"], estimators, folder.draft(folder.model))
    folder.scorer.write_bytes(pickle.dumps(champion.streamline()))

    described: dict[str, Any] = {
        key: winner[key] for key in ("name", "model", "params", "n_features", "members") if key in winner
    }
    described["cv"] = {name[3:]: value for name, value in winner["metrics"].items() if name.startswith("cv_")}
    described["tied"] = [row["name"] for row in rows[1:] if row.get("tied_with_champion")]
    described["beats_chance"] = _beats_chance(oof, raw, data, len(rows))
    point = champion.operating_point()
    chosen = {"champion": described | _examine(champion, raw, data, metric, folder), "operating_point": point}
    return chosen | {"threshold": point and point["threshold"]}, runs
