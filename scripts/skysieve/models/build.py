"""From a model's name and a grid point to an unfitted estimator."""

import importlib
import inspect
from collections.abc import Iterable
from typing import Any

from skysieve.config.models import OPTIONS, Params, lookup
from skysieve.core.errors import SieveError, suggest
from skysieve.core.own_code import make_importable


def estimator_class(path: str) -> Any:
    module, _, attribute = path.rpartition(".")
    make_importable()
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise SieveError(f"The estimator '{path}' cannot be imported: {error}.") from None


def settings(name: str, classifying: bool, point: Params) -> Params:
    """Everything that the table and the grid point set, `scale` and `thin` included."""
    model = lookup(name)
    return OPTIONS | model.defaults | (model.classifier_defaults if classifying else {}) | point


def _accepted(kind: Any) -> set[str]:
    parameters = inspect.signature(kind).parameters.values()
    known = {each.name for each in parameters if each.kind is not each.VAR_KEYWORD}
    if kind.__module__.startswith("lightgbm"):
        # Its constructor swallows any keyword, so a misspelt one would pass unseen.
        known |= {"extra_trees", "linear_tree", "max_bin", "path_smooth", "alpha", "feature_fraction_bynode"}
        known |= {"is_unbalance", "scale_pos_weight", "max_delta_step", "monotone_constraints"}
    return known


def check_parameters(name: str, classifying: bool, keys: Iterable[str]) -> None:
    known = _accepted(estimator_class(str(lookup(name).estimator(classifying)))) | set(settings(name, classifying, {}))
    for key in keys:
        if key not in known:
            raise SieveError(f"The model '{name}' has no parameter '{key}'. {suggest(key, sorted(known))}")


def build(name: str, classifying: bool, point: Params) -> Any:
    kind = estimator_class(str(lookup(name).estimator(classifying)))
    seed = {"random_state": 0} if "random_state" in _accepted(kind) else {}
    own = {key: value for key, value in settings(name, classifying, point).items() if key not in OPTIONS}
    if isinstance(own.get("class_weight"), dict):
        own["class_weight"] = {int(label): weight for label, weight in own["class_weight"].items()}
    return kind(**seed | own)
