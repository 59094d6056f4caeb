"""Fit the understudy."""

import numpy as np

from skysieve.champion.member import member_of
from skysieve.champion.understudy import Understudy, with_flags
from skysieve.config.keys import Split
from skysieve.config.models import Params, lookup
from skysieve.core.arrays import Array, evenly_by
from skysieve.features.recipe import Recipe
from skysieve.models.fitted import fit
from skysieve.models.scatter import Residuals
from skysieve.samples.dataset import Samples
from skysieve.samples.partition import split_rows
from skysieve.stats.chance import CHANCE, chance_of
from skysieve.stats.evidence import Evidence
from skysieve.tasks.blend import fit_blend
from skysieve.tasks.task import Task

FAMILIAR_ROWS, FAMILIAR_SHARE = 300, 0.05  # a gap that is commoner than either is one that the champion knows
COPIES, MOST_ROWS = 6, 30_000
HELD_OUT = Split(test_fraction=0.2)  # for the calibration


def _models(task: Task, objects: int) -> list[tuple[str, Params]]:
    """The budgets go by the objects. Their copies are no new evidence."""
    steps, decay = int(np.clip(40 * objects**0.5, 400, 4000)), float(np.clip(2000 / objects, 0.2, 1.5))
    network = {"hidden_layer_sizes": [64, 64], "n_steps": steps, "batch_size": 128, "weight_decay": decay}
    if task.pools_densities:
        network |= {"hidden_layer_sizes": [64, 64, 64], "noise": min(200 / objects, 0.4)}
        return [("density_net", network | {"scale": scale}) for scale in ("straight", "robust")]
    trees = {"n_estimators": 50, "learning_rate": 0.2, "num_leaves": 20, "min_child_samples": 40, "max_bin": 31}
    return [("neural_net", network), ("lightgbm", trees | {"extra_trees": True, "colsample_bytree": 0.5})]


def unfamiliar_parts(task: Task, train: Samples) -> Array:
    """Those that few training rows lack, unless those few are of a kind, as the sources with no counterpart are."""
    counts, evidence = train.lacking.sum(axis=0), Evidence(train.weight, train.groups)
    found = counts < min(FAMILIAR_ROWS, FAMILIAR_SHARE * len(train))
    truths = [train.y == label for label in range(len(task.class_names))] or [train.y, -train.y]
    for part in np.flatnonzero(found & (counts >= 10)):
        found[part] = chance_of([(truth, train.lacking[:, part]) for truth in truths], evidence) > CHANCE
    return found


def _withhold(rows: int, recipe: Recipe, rng: np.random.Generator) -> Array:
    """Rows x parts: one part, a run of neighbours such as one survey's bands, or a scatter of them."""
    parts, measurements = np.arange(len(recipe.parts)), len(recipe.measurements)
    odds = np.where(parts < measurements, 1, 0.25)
    first, kind = rng.choice(parts, (rows, 1), p=odds / odds.sum()), rng.random((rows, 1))
    length = np.where(kind < 0.25, rng.integers(2, max(measurements // 2, 2) + 1, (rows, 1)), 1)
    scatter = (kind > 0.8) & (rng.random((rows, len(parts))) < 0.7 * rng.random((rows, 1)))
    return (parts >= first) & (parts < first + length) | scatter


def without(X: Array, withheld: Array, recipe: Recipe) -> Array:
    X = np.where(withheld.astype(np.float32) @ recipe.uses().astype(np.float32) > 0, np.nan, X)
    flags = slice(len(recipe.names) - len(recipe.flagged), None)
    X[:, flags] = np.nan_to_num(X[:, flags])  # a band that was not observed is no non-detection
    return X


def _copies(task: Task, source: Samples, recipe: Recipe, unfamiliar: Array, most: int) -> Samples:
    """A large class is sampled and a small one repeated, with weights that keep their shares."""
    strata, rng = task.strata(source.y), np.random.default_rng(len(source))
    repeated = np.tile(np.arange(len(source)), COPIES)
    rows = repeated[evenly_by(strata[repeated], max(most // len(np.unique(strata)), most // 4))]
    copies, own = source[rows], strata[rows]
    copies.weight *= np.bincount(strata, source.weight)[own] / np.bincount(own, copies.weight)[own]
    withheld = _withhold(len(rows), recipe, rng)
    X = without(copies.X, withheld, recipe)
    copies.X = with_flags(X, withheld, unfamiliar)
    return copies[recipe.has_any(X)]


def seen_and_held(task: Task, train: Samples) -> tuple[Array, Array]:
    """The rows that the understudy is fitted on, and those that it is calibrated on."""
    strata = task.strata(train.y)
    parts = split_rows(strata, train.groups, HELD_OUT)
    return parts if all(set(strata[rows]) == set(strata) for rows in parts) else split_rows(strata, None, HELD_OUT)


def fit_understudy(task: Task, train: Samples, recipe: Recipe) -> Understudy | None:
    """None if a row that lacks any input has no feature left."""
    if len(recipe.features) < 2:
        return None
    unfamiliar = unfamiliar_parts(task, train)
    seen, held = seen_and_held(task, train)
    fitting, checking = (_copies(task, train[rows], recipe, unfamiliar, MOST_ROWS) for rows in (seen, held))
    if any(set(task.strata(each.y)) != set(task.strata(train.y)) for each in (fitting, checking)):
        return None
    rows = fitting.X, fitting.y, fitting.weight / fitting.weight.mean()
    categories = [*recipe.categories, *range(len(recipe.names), fitting.X.shape[1])]
    members = []
    for name, point in _models(task, len(seen)):
        fitted = fit(name, point, rows, task.classifying, categories=categories)
        members.append(member_of(name, str(lookup(name).estimator(task.classifying)), fitted, point))
    offered = [member.predict(task, checking.X) for member in members]
    blend, used = fit_blend(task, checking.y, offered, checking.weight)
    understudy = Understudy(unfamiliar, [members[index] for index in used], blend)
    if not task.classifying:
        fold, columns = np.unique(checking.row, return_inverse=True)[1] % 5, range(checking.X.shape[1])
        residuals = Residuals(
            checking.X, checking.y, checking.weight / checking.weight.mean(), fold, columns, categories
        )
        understudy.scatter = residuals.fit(blend(task, [offered[index] for index in used]).values)[0]
    return understudy
