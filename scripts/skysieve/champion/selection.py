"""Choose the champion, make it ready for use, and only then measure it on the test rows."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.ensemble import blend_best
from skysieve.candidates.judge import scorer_of
from skysieve.candidates.leaderboard import mark_ties, saved_replicates
from skysieve.champion.champion import Champion
from skysieve.champion.coverage import Coverage
from skysieve.champion.importance import importance
from skysieve.champion.member import Member, member_of
from skysieve.config.specs import EvaluateSpec
from skysieve.samples.dataset import Dataset
from skysieve.stats.chance import chance_of
from skysieve.tasks.blend import Blend
from skysieve.tasks.task import Metric, Prediction, Task

CHANCE = 0.002


@dataclass
class Winner:
    candidate: Candidate
    members: list[Candidate]
    blend: Blend | None
    out_of_fold: Prediction
    test: Prediction


def choose(candidates: list[Candidate], task: Task, data: Dataset, spec: EvaluateSpec) -> Winner:
    """Adds the ensemble to the candidates, and sorts them."""
    metric, ensemble = task.metric(spec.select_by), None
    replicates = saved_replicates(candidates, metric)
    if spec.max_members:
        ensemble = blend_best(candidates, task, data, metric, spec.max_members)
        candidates.append(ensemble.judged.candidate)
        replicates[candidates[-1].name] = ensemble.judged.replicates[metric.name]
    candidates.sort(key=lambda each: each.standing(metric))
    mark_ties(candidates, replicates, metric)
    first = candidates[0]
    first.champion = True
    if ensemble and first is ensemble.judged.candidate:
        assert ensemble.judged.out_of_fold and ensemble.judged.test
        return Winner(first, ensemble.members, ensemble.blend, ensemble.judged.out_of_fold, ensemble.judged.test)
    return Winner(first, [first], None, *(task.prediction(first.arrays()[name]) for name in ("out_of_fold", "test")))


def _member(candidate: Candidate) -> Member:
    fitted = pickle.loads(Path(f"{candidate.stem}.pkl").read_bytes())  # from this study's own fit job
    return member_of(candidate.model, candidate.estimator, fitted, candidate.params)


def prepare(winner: Winner, task: Task, data: Dataset, spec: EvaluateSpec) -> Champion:
    train, n_features = data.train, winner.candidate.n_features
    calibration = task.calibration(train.y, winner.out_of_fold, train.weight)
    calibrated = task.calibrated(winner.out_of_fold, calibration)
    return Champion(
        task=task,
        recipe=data.recipe.first(n_features),
        coverage=Coverage.fitted(train.X[:, :n_features], train.fold),
        members=list(map(_member, winner.members)),
        blend=winner.blend,
        calibration=calibration,
        rule=task.rule(train.y, calibrated, train.weight, spec.operating_point.goal),
        simulated=spec.simulated,
    )


def _beats_chance(winner: Winner, task: Task, data: Dataset, tries: int) -> bool:
    """The out-of-fold scores are the best of many tries, and are judged so."""
    in_folds, in_test = (
        chance_of(task.against_truth(rows.y, prediction), scorer_of(task, rows).evidence)
        for rows, prediction in ((data.train, winner.out_of_fold), (data.test, winner.test))
    )
    return min(in_folds * tries, in_test) < CHANCE


def examine(
    champion: Champion, winner: Winner, candidates: list[Candidate], data: Dataset, metric: Metric
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The champion's part of the summary, and the details for the figures."""
    task, own, scorer = champion.task, winner.candidate, scorer_of(champion.task, data.test)
    prediction, chosen = champion.rule.decide(task.calibrated(winner.test, champion.calibration))
    losses = importance(champion, data.test, metric)
    columns = dict(zip(data.facts.features, data.test.X.T, strict=True))
    best_first = {each["feature"]: columns[each["feature"]] for each in losses} | columns
    more, details = task.examine(scorer.outcome(prediction, chosen), best_first)
    described: dict[str, Any] = {
        "name": own.name,
        "model": own.model,
        "params": own.params,
        "n_features": own.n_features,
    }
    described |= {"members": own.members} if own.members else {}
    described |= {
        "cv": {name[3:]: value for name, value in own.metrics.items() if name.startswith("cv_")},
        "tied": [each.name for each in candidates[1:] if each.tied_with_champion],
        "beats_chance": _beats_chance(winner, task, data, len(candidates)),
        "test": scorer.with_intervals(prediction, chosen),
    }
    return described | more, details | {"importance": losses}
