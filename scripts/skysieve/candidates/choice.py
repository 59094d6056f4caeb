"""Choose the best candidate of each feature set, and of all, by out-of-fold scores alone."""

from dataclasses import dataclass
from typing import Any

from skysieve.candidates.candidate import Candidate, best, by_model
from skysieve.candidates.ensemble import blend_best
from skysieve.candidates.judge import scorer_of
from skysieve.candidates.leaderboard import mark_ties, saved_replicates
from skysieve.config.keys import MAIN_SET
from skysieve.config.specs import EvaluateSpec
from skysieve.core.arrays import Array
from skysieve.models.scatter import Scatter
from skysieve.samples.dataset import Dataset
from skysieve.stats.resampling import difference_interval, percentile_interval
from skysieve.tasks.blend import Blend
from skysieve.tasks.task import Metric, Prediction, Task


@dataclass
class Winner:
    candidate: Candidate
    members: list[Candidate]
    blend: Blend | None
    out_of_fold: Prediction
    test: Prediction
    scatter: Scatter | None = None  # of a blend of fitted values


def _best_of_set(
    feature_set: str,
    candidates: list[Candidate],
    replicates: dict[str, Array],
    task: Task,
    data: Dataset,
    metric: Metric,
    max_members: int | None,
) -> Winner | None:
    """Adds the set's ensemble to the candidates and the replicates. None if all of its candidates failed."""
    if not (leaders := [best(each, metric) for each in by_model(candidates, feature_set).values()]):
        return None
    single = best(leaders, metric)
    if max_members:
        ensemble = blend_best(leaders, task, data, metric, max_members)
        judged = ensemble.judged
        candidates.append(judged.candidate)
        replicates[judged.candidate.name] = judged.replicates[metric.name]
        # The best of many single scores is partly luck, so it must be shown to be better than the blend.
        lead = metric.merit * (replicates[single.name] - replicates[judged.candidate.name])
        if ensemble.members != [single] and percentile_interval(lead)[0] <= 0:
            assert judged.out_of_fold and judged.test
            predictions = judged.out_of_fold, judged.test
            return Winner(judged.candidate, ensemble.members, ensemble.blend, *predictions, judged.scatter)
    out_of_fold, test = (task.prediction(single.arrays()[name]) for name in ("out_of_fold", "test"))
    return Winner(single, [single], None, out_of_fold, test)


def _compare_sets(winners: dict[str, Winner], task: Task, data: Dataset, metric: Metric) -> list[dict[str, Any]]:
    """Each set's best, and its score less that of the study's own features, on the same resamples of the same rows."""
    if MAIN_SET not in winners or len(winners) < 2:
        return []
    found = {
        name: {"feature_set": name, "features": data.facts.feature_sets[name], "best": each.candidate.name}
        for name, each in winners.items()
    }
    for prefix, rows, part in (("cv_", data.train, "out_of_fold"), ("", data.test, "test")):
        scorer = scorer_of(task, rows)
        drawn = {name: scorer.replicates(getattr(each, part))[metric.name] for name, each in winners.items()}
        scores = {name: each.candidate.metrics[prefix + metric.name] for name, each in winners.items()}
        for name, entry in found.items():
            difference = scores[name] - scores[MAIN_SET]
            low, high = difference_interval(difference, drawn[name] - drawn[MAIN_SET], task.fewest_rows(rows.y))
            figures = {"score": scores[name], "difference": difference, "difference_lo": low, "difference_hi": high}
            entry |= {prefix + key: value for key, value in figures.items()}
    return list(found.values())


def choose(
    candidates: list[Candidate], task: Task, data: Dataset, spec: EvaluateSpec
) -> tuple[Winner, list[Candidate], list[dict[str, Any]]]:
    """The winner; the candidates and their ensembles, best first; and the comparison of the feature sets."""
    metric = task.metric(spec.select_by)
    replicates = saved_replicates(candidates, metric)
    winners = {
        name: found
        for name in data.facts.feature_sets
        if (found := _best_of_set(name, candidates, replicates, task, data, metric, spec.max_members))
    }
    winner = min(winners.values(), key=lambda each: each.candidate.standing(metric))
    winner.candidate.champion = True
    candidates.sort(key=lambda each: (not each.champion, each.standing(metric)))
    mark_ties(candidates, replicates, metric)
    return winner, candidates, _compare_sets(winners, task, data, metric)
