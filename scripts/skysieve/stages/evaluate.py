"""The evaluate stage. The champion, its calibration and its threshold come from out-of-fold scores alone."""

from dataclasses import asdict
from typing import Any

import pyarrow.parquet as pq

from skysieve.candidates.candidate import Candidate, best, read_candidates, write_candidates
from skysieve.candidates.demands import check_choice, task_of
from skysieve.candidates.leaderboard import write_leaderboard
from skysieve.champion.answer import answer
from skysieve.config.specs import EvaluateSpec, Files
from skysieve.core.delivery import deliver
from skysieve.core.errors import SieveError
from skysieve.core.files import write_json, write_text
from skysieve.core.layout import FORMAT_VERSION, Folder
from skysieve.samples.dataset import Dataset
from skysieve.stages.crown import crown
from skysieve.stages.labelled import labelled_table, read_kept
from skysieve.tasks.names import Names
from skysieve.tasks.registry import task_for


def evaluate(spec: EvaluateSpec, folder: Folder, workers: int = 1) -> tuple[dict[str, Any], list[Candidate]]:
    """Returns the summary, and the candidates in the leaderboard's order."""
    data = Dataset.load(folder.dataset)
    check_choice(spec, data)
    candidates = [each for fit in spec.fits for each in read_candidates(fit)]
    candidates.sort(key=lambda each: (each.model, each.place))
    failed, task = [each for each in candidates if each.reason], task_of(data)
    if len(failed) == len(candidates):
        raise SieveError(f"No candidate could be fitted. {failed[0].name} failed with {failed[0].reason}")
    summary: dict[str, Any] = {"format_version": FORMAT_VERSION, "study": folder.root.name, "answer": None}
    summary |= {"simulated": spec.simulated, "credit": spec.credit, "select_by": task.metric(spec.select_by).name}
    summary |= asdict(data.facts) | {"champion": None, "threshold": None, "operating_point": None}
    summary |= {"comparison": [], "suspect": None, "unlabelled": None}
    kept = read_kept(Files.read(folder.dataset).every, spec, [data.facts.target, *data.recipe.inputs])
    if data.facts.cv_folds:
        summary |= crown(candidates, data, spec, folder, kept, workers)
    else:
        folder.evaluation.mkdir(parents=True, exist_ok=True)
        pq.write_table(labelled_table(None, data, None, kept), folder.draft(folder.labelled))
        write_text(folder.draft(folder.model) / "README.txt", "With `cv_folds: 0` no champion is chosen or saved.\n")
    if failed:
        summary["warnings"].append(f"{len(failed)} of {len(candidates)} candidates failed; the leaderboard says why.")
    summary["names"] = spec.names
    summary["warnings"] += Names(summary).unused(kept.column_names)
    summary |= {"candidates": len(candidates), "versions": spec.versions}
    summary["answer"] = answer(task, summary)
    write_leaderboard(candidates, spec.simulated, folder.draft(folder.leaderboard))
    write_json(folder.draft(folder.summary), summary, indent=1)
    write_candidates(candidates, folder.evaluation)
    write_json(folder.made_by, spec.model_dump(mode="json", exclude={"names", "credit"}))
    deliver(folder, "evaluate")
    return summary, candidates


def view_of(summary: dict[str, Any], candidates: list[Candidate]) -> dict[str, Any]:
    """The metrics that MLflow's table opens on, which are the report's, and an order that puts the champion first."""
    task = task_for(summary["task"], summary["class_names"], summary["outlier_cut"])
    judge = task.metric(summary["select_by"])
    names = list(dict.fromkeys([judge.name, *(each.name for each in task.metrics if each.in_report)]))
    if not summary["champion"]:
        return {"metrics": names, "order": None, "ascending": False}
    # The table sorts by one column. Where a single model scored above the ensemble, it is one that no other run has.
    order = f"cv_{judge.name}" if best(candidates, judge).champion else f"champion_{judge.name}"
    return {"metrics": [f"cv_{judge.name}", *names], "order": order, "ascending": judge.lower_is_better}
