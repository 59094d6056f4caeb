"""
What the config demands of the labelled rows. The plan checks these before the first job where it can read the
rows, and the stage that depends on each checks it too.
"""

from skysieve.config.grid import Grid
from skysieve.config.keys import ChoiceKeys
from skysieve.core.errors import SieveError
from skysieve.samples.dataset import Dataset
from skysieve.tasks.registry import task_for
from skysieve.tasks.task import Task


def task_of(data: Dataset) -> Task:
    return task_for(data.facts.task, data.facts.class_names, data.facts.outlier_cut)


def check_rows(grid: Grid, data: Dataset) -> None:
    if (limit := grid.model.max_rows) and data.facts.n_fitted > limit:
        raise SieveError(
            f"The time of {grid.estimator} grows faster than the data, so it takes at most {limit:,} training rows, "
            f"and there are {data.facts.n_fitted:,}. Use neural_net or lightgbm, or cut the rows with `max_per_class`."
        )


def check_choice(spec: ChoiceKeys, data: Dataset) -> None:
    task = task_of(data)
    metric = task.metric(spec.select_by)
    if data.facts.cv_folds and not (metric.applies(data.train.y) and metric.applies(data.test.y)):
        raise SieveError(f"`select_by: {metric.name}` is for redshifts, and this target reaches -1. Use rms or mae.")
