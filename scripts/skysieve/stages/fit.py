"""The fit stage. Every candidate's figures are saved; scores and models only of those that could be chosen."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.candidates.candidate import Candidate, best, write_candidates
from skysieve.candidates.demands import check_rows, task_of
from skysieve.candidates.fitting import Fitting
from skysieve.candidates.judge import Judged
from skysieve.candidates.plane import has_plane, plane_rows
from skysieve.candidates.sketch import sketch
from skysieve.config.keys import MAIN_SET
from skysieve.config.specs import FitSpec
from skysieve.core.files import write_json
from skysieve.core.layout import LEADERS
from skysieve.models.build import check_parameters
from skysieve.samples.dataset import Dataset
from skysieve.tasks.task import Task

CHOSEN, DRAWN = "could be chosen", "is drawn"


def _save(judged: Judged, task: Task, data: Dataset, roles: set[str]) -> None:
    assert judged.test
    candidate, fitted, arrays = judged.candidate, judged.fitted, dict[str, Any](test=judged.test.values)
    if CHOSEN in roles and judged.out_of_fold:
        arrays["out_of_fold"] = judged.out_of_fold.values
        Path(f"{candidate.stem}.pkl").write_bytes(pickle.dumps((fitted, judged.scatter)))
    if DRAWN in roles and task.classifying and has_plane(data):
        arrays["plane"] = task.from_estimator(fitted.outputs(plane_rows(data.train), [candidate.params])[0]).values
    np.savez(candidate.stem, **arrays)
    has_cuts = hasattr(fitted.estimator, "tree_") and getattr(fitted.estimator, "is_categorical_", None) is None
    if has_cuts and fitted.scaler.kind == "none":
        candidate.tree = sketch(fitted, fitted.scaler.form_.names(data.recipe.names, data.recipe.levels_by_place))


def _leaders(candidates: list[Candidate], task: Task) -> dict[str, Any]:
    """For the terminal, by `select_by`. The empty name is the default."""
    found = {}
    for metric in (each for each in task.metrics if each.selectable):
        leader = best(candidates, metric)
        if (score := leader.metrics.get(f"cv_{metric.name}")) is not None and np.isfinite(score):
            found[metric.name] = metric.merit * score, f"{task.number_format % score} {metric.spoken}, {leader.name}"
    return found | {"": found.get(task.default_metric)}


def fit(spec: FitSpec, dataset: Path, out: Path, workers: int) -> list[Candidate]:
    data = Dataset.load(dataset)
    task, columns = task_of(data), len(data.recipe.only(list(data.facts.features)).names)
    # The lean values were settled on tables with gaps, and lose on some complete ones.
    grid = spec.grid.for_table(data.facts.n_fitted, columns, task.outputs) if data.facts.n_incomplete else spec.grid
    check_parameters(grid.estimator, task.classifying, grid.axes)
    check_rows(grid, data)
    out.mkdir(parents=True, exist_ok=True)
    candidates, replicates = [], dict[str, Any]()
    # The leader by every metric is kept, so that changing `select_by` needs no new fit.
    leaders: dict[tuple[str, str, str], Judged] = {}
    for judged in Fitting(grid, task, data).run(grid.bundles()[spec.share :: grid.jobs], workers):
        candidates.append(own := judged.candidate)
        own.folder = str(out)
        replicates |= {f"{own.place} {name}": each for name, each in judged.replicates.items()}
        is_drawn = (own.feature_set, own.n_features) == (MAIN_SET, 2)
        roles = [CHOSEN, DRAWN] if is_drawn else [CHOSEN]
        for metric in (each for each in task.metrics if each.selectable and not own.reason):
            for role in roles:
                rival = leaders.get((metric.name, own.feature_set, role))
                if rival is None or own.standing(metric) < rival.candidate.standing(metric):
                    leaders[metric.name, own.feature_set, role] = judged
    for judged in {id(each): each for each in leaders.values()}.values():
        _save(judged, task, data, {role for (*_, role), leader in leaders.items() if leader is judged})
    np.savez(out / "replicates", **replicates)
    write_candidates(candidates, out)
    write_json(out / LEADERS, _leaders(candidates, task))
    return candidates
