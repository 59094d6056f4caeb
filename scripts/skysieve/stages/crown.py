"""The part of `evaluate` that needs a champion: choose it, save it, measure it and score with it."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from skysieve.candidates.candidate import Candidate
from skysieve.candidates.choice import choose
from skysieve.candidates.demands import task_of
from skysieve.config.specs import EvaluateSpec, Files
from skysieve.core.arrays import stacked
from skysieve.core.files import write_json
from skysieve.core.layout import Folder
from skysieve.core.parallel import meanwhile
from skysieve.features.measurements import besides_position
from skysieve.samples.dataset import Dataset
from skysieve.stages.labelled import labelled_table
from skysieve.tasks.wording import by_class


def crown(
    candidates: list[Candidate], data: Dataset, spec: EvaluateSpec, folder: Folder, kept: pa.Table, workers: int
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
    against = {name: each[own.test.row] for name, each in besides_position(kept).items() if name != recipe.target}
    with meanwhile(partial(examine, champion, winner, tested, candidates, own, metric, against), workers) as examined:
        export(champion, data.whole_columns, folder.draft(folder.model))
        described, details = examined()
    write_json(folder.evaluation / "diagnostics.json", details)
    np.save(folder.evaluation / "test_scores.npy", tested.values)
    np.save(folder.evaluation / "test_chosen.npy", champion.rule.decide(tested)[1])
    np.save(folder.out_of_fold, out_of_fold := task.calibrated(winner.out_of_fold, champion.calibration).values)
    labelled = labelled_table(champion, own, stacked([out_of_fold, tested.values]), kept)
    pq.write_table(labelled, folder.draft(folder.labelled))
    point = champion.rule.operating_point()
    return {
        "champion": described,
        "threshold": point and point["threshold"],
        "operating_point": by_class(task, champion.rule.points()),
        "suspect": labelled["suspect"].to_numpy().sum(),
        "comparison": compared,
        "unlabelled": score_unlabelled(champion, Files.read(folder.dataset).data, data.unlabelled, spec, folder),
    }
