"""Make the champion ready for use, and only then measure it on the test rows."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.choice import Winner
from skysieve.candidates.judge import scorer_of
from skysieve.champion.by_gaps import by_gaps
from skysieve.champion.champion import Champion
from skysieve.champion.coverage import Coverage
from skysieve.champion.explanation import typical_rows
from skysieve.champion.importance import importance
from skysieve.champion.member import Member, member_of
from skysieve.champion.thresholds import threshold_table
from skysieve.config.specs import EvaluateSpec
from skysieve.core.arrays import Array, interleaved
from skysieve.samples.dataset import Dataset, Samples
from skysieve.stats.chance import CHANCE, chance_of
from skysieve.tasks.task import Metric, Prediction, Task


def _member(candidate: Candidate, winner: Winner) -> Member:
    fitted, scatter = pickle.loads(Path(f"{candidate.stem}.pkl").read_bytes())  # from this study's own fit job
    member = member_of(candidate.model, candidate.estimator, fitted, candidate.params)
    return replace(member, scatter=None if winner.scatter else scatter)


def prepare(winner: Winner, task: Task, data: Dataset, columns: list[int], spec: EvaluateSpec) -> Champion:
    """`data` is narrowed to the winner's `columns`."""
    train, place = data.train, {old: new for new, old in enumerate(columns)}
    calibration = task.calibration(train.y, winner.out_of_fold, train.weight)
    calibrated = task.calibrated(winner.out_of_fold, calibration)
    return Champion(
        task=task,
        recipe=data.recipe,
        coverage=Coverage.fitted(data.recipe.measures(train.X), train.fold),
        members=[_member(each, winner).moved(place) for each in winner.members],
        blend=winner.blend,
        calibration=calibration,
        rule=task.rule(train.y, calibrated, train.weight, spec.operating_point.goal),
        simulated=spec.simulated,
        takes_gaps=True,
        typical=typical_rows(train.X, data.recipe),
        scatter=winner.scatter and winner.scatter.moved(place),
    )


def on_test_rows(champion: Champion, winner: Winner, test: Samples) -> Prediction:
    """Calibrated, and as the saved model gives them: the understudy takes its rows."""
    prediction = champion.task.calibrated(winner.test, champion.calibration)
    unlike: Any = champion.withheld(test.lacking).any(axis=1)
    if not unlike.any():
        return prediction
    stood_in = champion.predict(test.X[unlike], test.lacking[unlike]).values
    return champion.task.prediction(interleaved([stood_in, prediction.values[~unlike]], [unlike, ~unlike]))


def _beats_chance(winner: Winner, task: Task, data: Dataset, tries: int) -> bool:
    """The out-of-fold scores are the best of many tries, and are judged so."""
    in_folds, in_test = (
        chance_of(task.against_truth(rows.y, prediction), scorer_of(task, rows).evidence)
        for rows, prediction in ((data.train, winner.out_of_fold), (data.test, winner.test))
    )
    return min(in_folds * tries, in_test) < CHANCE


def examine(
    champion: Champion,
    winner: Winner,
    tested: Prediction,
    candidates: list[Candidate],
    data: Dataset,
    metric: Metric,
    kept: dict[str, Array],
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The champion's part of the summary, and the details for the figures. `kept` are more test columns."""
    task, own, scorer = champion.task, winner.candidate, scorer_of(champion.task, data.test)
    prediction, chosen = champion.rule.decide(tested)
    losses = importance(champion, data.test, metric)
    texts, categories = [each.text for each in data.recipe.features], data.recipe.categories
    columns = {text: data.test.X[:, at] for at, text in enumerate(texts) if at not in categories}
    best_first = {each["feature"]: columns[each["feature"]] for each in losses if each["feature"] in columns}
    outcome = scorer.outcome(prediction, chosen)
    more, details = task.examine(outcome, kept | best_first)
    if point := champion.rule.operating_point():
        out_of_fold = task.calibrated(winner.out_of_fold, champion.calibration).values
        details["thresholds"] = threshold_table(outcome, data.train, out_of_fold, point["threshold"])
    described: dict[str, Any] = {
        "name": own.name,
        "model": own.model,
        "params": own.params,
        "n_features": own.n_features,
        "feature_set": own.feature_set,
        "features": texts,
    }
    described |= {"members": own.members} if own.members else {}
    described |= {
        "cv": {name[3:]: value for name, value in own.metrics.items() if name.startswith("cv_")},
        "tied": [each.name for each in candidates[1:] if each.tied_with_champion],
        "beats_chance": _beats_chance(winner, task, data, len(candidates)),
        "test": scorer.with_intervals(prediction, chosen),
        "by_gaps": by_gaps(task, data.test, data.recipe, prediction, chosen),
    }
    return described | more, details | {"importance": losses}
