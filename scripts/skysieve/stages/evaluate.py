"""The evaluate stage. The champion, its calibration and its threshold come from out-of-fold scores alone."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from skysieve.candidates.candidate import Candidate, read_candidates, write_candidates
from skysieve.candidates.choice import choose
from skysieve.candidates.demands import check_choice, task_of
from skysieve.candidates.leaderboard import write_leaderboard
from skysieve.champion.answer import answer
from skysieve.config.specs import EvaluateSpec, Files
from skysieve.core.delivery import deliver
from skysieve.core.errors import SieveError
from skysieve.core.files import write_json, write_text
from skysieve.core.layout import FORMAT_VERSION, Folder
from skysieve.core.parallel import meanwhile
from skysieve.samples.dataset import Dataset


def _crown(
    candidates: list[Candidate], data: Dataset, spec: EvaluateSpec, folder: Folder, workers: int
) -> dict[str, Any]:
    """Only a champion needs the estimators' libraries and MLflow. They take seconds to import, so work goes on."""
    task = task_of(data)
    with meanwhile(partial(choose, candidates, task, data, spec), workers) as chosen:
        from skysieve.champion.export import export
        from skysieve.champion.rehearsal import fit_understudy
        from skysieve.champion.selection import examine, on_test_rows, prepare
        from skysieve.stages.unlabelled import score_unlabelled

        winner, candidates[:], compared = chosen()
    recipe = data.recipe_of(winner.candidate.feature_set, winner.candidate.n_features)
    own = data.narrowed(recipe)
    with meanwhile(partial(fit_understudy, task, own.train, recipe), workers) as understudy:
        champion = prepare(winner, task, own, data.recipe.places_of(recipe), spec)
        champion.understudy = understudy()
    tested, metric = on_test_rows(champion, winner, own.test), task.metric(spec.select_by)
    with meanwhile(partial(examine, champion, winner, tested, candidates, own, metric), workers) as examined:
        export(champion, data.whole_columns, folder.draft(folder.model))
        described, details = examined()
    write_json(folder.evaluation / "diagnostics.json", details)
    np.save(folder.evaluation / "test_scores.npy", tested.values)
    files = Files.model_validate_json((folder.fetched / "files.json").read_bytes()).data
    point = champion.rule.operating_point()
    return {
        "champion": described,
        "threshold": point and point["threshold"],
        "operating_point": point,
        "comparison": compared,
        "unlabelled": score_unlabelled(champion, files, data.unlabelled, spec, folder),
    }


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
    summary |= {"comparison": [], "unlabelled": None}
    if data.facts.cv_folds:
        summary |= _crown(candidates, data, spec, folder, workers)
    else:
        write_text(folder.draft(folder.model) / "README.txt", "With `cv_folds: 0` no champion is chosen or saved.\n")
    if failed:
        summary["warnings"].append(f"{len(failed)} of {len(candidates)} candidates failed; the leaderboard says why.")
    summary |= {"candidates": len(candidates), "versions": spec.versions}
    summary["answer"] = answer(task, summary)
    write_leaderboard(candidates, spec.simulated, folder.draft(folder.leaderboard))
    write_json(folder.draft(folder.summary), summary, indent=1)
    write_candidates(candidates, folder.evaluation)
    deliver(folder, "evaluate")
    return summary, candidates
