"""The `ensemble` candidate: a blend of each model's best."""

import time
from dataclasses import dataclass

from skysieve.candidates.candidate import Candidate, set_suffix
from skysieve.candidates.judge import Judge, Judged
from skysieve.config.models import ENSEMBLE
from skysieve.samples.dataset import Dataset
from skysieve.tasks.blend import Blend, cross_blend, fit_blend
from skysieve.tasks.task import Metric, Task


@dataclass
class Ensemble:
    judged: Judged
    blend: Blend
    members: list[Candidate]  # those that got a weight


def blend_best(leaders: list[Candidate], task: Task, data: Dataset, metric: Metric, most: int) -> Ensemble:
    """`leaders` has each model's best on one feature set."""
    start, train = time.time(), data.train
    leaders = sorted(leaders, key=lambda each: each.standing(metric))[:most]
    offered = [task.for_blend(task.prediction(each.arrays()["out_of_fold"])) for each in leaders]
    blend, used = fit_blend(task, train.y, offered, train.weight)
    members = [leaders[index] for index in used]
    feature_set, n_features = members[0].feature_set, max(each.n_features for each in members)
    candidate = Candidate(ENSEMBLE, ENSEMBLE + set_suffix(feature_set), {}, n_features, feature_set, start=start)
    candidate.fit_seconds = round(time.time() - start + sum(each.fit_seconds or 0 for each in members), 4)
    for each, weight in zip(members, blend.shares, strict=True):
        described = {"name": each.name, "model": each.model, "params": each.params, "n_features": each.n_features}
        candidate.members.append(described | {"weight": weight})
        candidate.settings[f"weight.{each.model}"] = round(weight, 4)
    test = blend(task, [task.prediction(each.arrays()["test"]) for each in members])
    judged = Judge(task, data)(candidate, test, None, cross_blend(task, train.y, offered, train.weight, train.fold))
    candidate.end = time.time()
    return Ensemble(judged, blend, members)
