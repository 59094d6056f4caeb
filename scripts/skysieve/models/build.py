"""From a model's name and a grid point to an unfitted estimator."""

import importlib
import inspect
from collections.abc import Iterable
from typing import Any

from skysieve.errors import SieveError, suggest
from skysieve.models.table import OPTIONS, Params, lookup
from skysieve.own_code import make_importable


def _estimator_class(name: str, task: str) -> Any:
    module, _, attribute = str(lookup(name).estimator(task)).rpartition(".")
    make_importable()
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise SieveError(f"The estimator '{name}' cannot be imported: {error}.") from None


def settings(name: str, task: str, point: Params) -> Params:
    """Everything that the table and the grid point set, `scale` and `thin` included."""
    model = lookup(name)
    return OPTIONS | model.defaults | (model.classifier_defaults if task == "classification" else {}) | point


def _accepted(estimator_class: Any) -> set[str]:
    parameters = inspect.signature(estimator_class).parameters.values()
    known = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}
    if estimator_class.__module__.startswith("lightgbm"):
        # Its constructor swallows any keyword, so a misspelt one would pass unseen.
        known |= {"extra_trees", "linear_tree", "max_bin", "path_smooth", "alpha", "feature_fraction_bynode"}
        known |= {"is_unbalance", "scale_pos_weight", "max_delta_step", "monotone_constraints"}
    return known


def check_parameters(name: str, task: str, keys: Iterable[str]) -> None:
    known = _accepted(_estimator_class(name, task)) | set(settings(name, task, {}))
    for key in keys:
        if key not in known:
            raise SieveError(f"The model '{name}' has no parameter '{key}'. {suggest(key, sorted(known))}")


def build(name: str, task: str, point: Params) -> Any:
    estimator_class = _estimator_class(name, task)
    seed = {"random_state": 0} if "random_state" in _accepted(estimator_class) else {}
    own = {key: value for key, value in settings(name, task, point).items() if key not in OPTIONS}
    if isinstance(own.get("class_weight"), dict):
        own["class_weight"] = {int(label): weight for label, weight in own["class_weight"].items()}
    return estimator_class(**seed | own)
