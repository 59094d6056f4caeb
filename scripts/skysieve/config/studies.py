"""From the config as written to studies with their grids worked out."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from skysieve.config.file import resource
from skysieve.config.grid import Grid, as_axes
from skysieve.config.keys import MAIN_SET, Config, ModelEntry, Study, Survey
from skysieve.config.mistakes import checked
from skysieve.config.models import ENSEMBLE, MODELS, lookup
from skysieve.core.errors import SieveError, suggest
from skysieve.core.layout import RULES
from skysieve.core.limits import MAX_CANDIDATES
from skysieve.core.spreadsheet import PLAIN_NUMBER

# The parameters of estimators that are counts, for which 1e3 must be 1000 and not 1000.0.
COUNTS = r"n_.*|num_.*|max_(iter|depth|rows|leaf_nodes|bin)|batch_size|random_state|min_child_samples|hidden_.*"
WORDS = {"true": True, "false": False, "True": True, "False": False, "None": None}


@dataclass
class Resolved:
    keys: Study
    grids: dict[str, Grid]
    max_members: int | None  # of the ensemble, if there is one


def _check_names(names: Collection[str], kind: str, extra: str = "") -> None:
    for name in names:
        if not re.fullmatch(rf"[A-Za-z0-9][A-Za-z0-9_{extra}-]{{0,99}}", name):
            raise SieveError(
                f"The {kind} name '{name}' is not a safe folder name. Use letters, digits, _ and -, "
                "starting with a letter or digit."
            )
        if twins := [other for other in names if other != name and other.lower() == name.lower()]:
            raise SieveError(f"The {kind} names '{name}' and '{twins[0]}' would share a folder on some disks.")


def _parameter(value: Any, key: str = "") -> Any:
    """An estimator's parameters have no declared types, and 1e-3, or anything in --config, arrives as text."""
    if isinstance(value, dict):
        return {str(name): _parameter(each, str(name)) for name, each in value.items()}
    if isinstance(value, list):
        return [_parameter(each, key) for each in value]
    if isinstance(value, str) and re.fullmatch(PLAIN_NUMBER, value):
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, float) and value.is_integer() and re.fullmatch(COUNTS, key):
        return int(value)
    return WORDS.get(value, value) if isinstance(value, str) else value


def _grid(name: str, entry: ModelEntry, study: Study) -> Grid:
    estimator, counts = entry.model or name, sorted(set(entry.n_features or study.n_features or [len(study.features)]))
    if counts[-1] > len(study.features):
        raise SieveError(f"n_features asks for {counts[-1]}, but there are {len(study.features)} features.")
    if estimator not in MODELS and "." not in estimator:
        raise SieveError(f"Unknown model '{estimator}'. {suggest(estimator, [*MODELS, ENSEMBLE])}")
    if not lookup(estimator).estimator(study.classifying):
        able = [each for each, model in MODELS.items() if model.estimator(study.classifying)]
        raise SieveError(f"The model '{estimator}' cannot do {study.task}. These can: {', '.join(able)}.")
    options = entry.model_dump(include={"scale", "thin", "max_members"} & entry.model_fields_set, exclude_none=True)
    written = _parameter(entry.model_extra) | options
    if empty := [key for key, values in written.items() if values == []]:
        raise SieveError(f"The grid of '{name}' has no values for {empty[0]}.")
    axes = as_axes(written or lookup(estimator).grid)
    rivals = {name: len(features) for name, features in sorted(study.feature_sets.items())}
    return Grid(name=name, estimator=estimator, axes=axes, n_features=counts, rival_sets=rivals, jobs=entry.jobs)


def _default_entries(study: Study) -> dict[str, ModelEntry]:
    by_task = resource("default_models.yaml")
    entries = by_task.get(study.task, by_task["regression"])
    return {name: ModelEntry(**each) for name, each in entries.items() if study.cv_folds or name != ENSEMBLE}


def _refuse_contradictions(study: Study) -> None:
    goal, surveys = study.operating_point.goal, study.apply_to.values()
    faults = {
        "A feature is listed twice.": any(len(set(each)) < len(each) for each in study.every_set.values()),
        f"A feature set cannot be called '{MAIN_SET}', which is the study's own.": MAIN_SET in study.feature_sets,
        "`feature_sets` are compared by cross-validation, so `cv_folds` cannot be 0.": (
            study.feature_sets and not study.cv_folds
        ),
        "cv_folds must be 0, or 2 or more.": study.cv_folds == 1,
        "`group` needs `cv_scheme: stratified`.": study.group and study.cv_scheme != "stratified",
        "`apply_to` and `operating_point` need a champion, and with `cv_folds: 0` none is chosen.": (
            (surveys or goal) and not study.cv_folds
        ),
        f"`positive` and `operating_point` are for classification, not {study.task}.": (
            not study.classifying and (study.positive or goal)
        ),
        "`outlier_cut` is for a fitted value, not classification.": study.classifying and study.outlier_cut,
        "`apply_to` and `match` take paths, globs and addresses only.": any(
            not (source.path or source.address) for source in study.other_sources
        ),
    }
    if fault := next((message for message, holds in faults.items() if holds), None):
        raise SieveError(fault)
    for survey in surveys:
        check_survey(survey, study.task)


def check_survey(survey: Survey, task: str) -> None:
    for_tasks = {
        "classification": ("positive_fraction", "follow_up", "verified"),
        "redshift": ("bins", "weight", "densities"),
    }
    for own, keys in for_tasks.items():
        if own != task and (given := [key for key in keys if getattr(survey, key)]):
            raise SieveError(f"`{given[0]}` is for {own}, not {task}.")


def _resolve(study: Study) -> Resolved:
    _refuse_contradictions(study)
    entries = dict(study.models or _default_entries(study))
    _check_names(study.apply_to, "apply_to")
    for side in (study, *study.apply_to.values()):
        _check_names(side.match, "match")
    _check_names(entries, "model", extra=".")
    if blend := entries.pop(ENSEMBLE, None):
        if not (entries and study.cv_folds):
            raise SieveError("`ensemble` blends other models by their out-of-fold scores: it needs both.")
        if unknown := blend.model_fields_set - {"max_members"}:
            raise SieveError(f"The model 'ensemble' has no parameter '{min(unknown)}'. Did you mean 'max_members'?")
    grids = {name: _grid(name, entry, study) for name, entry in entries.items()}
    if study.models is None:
        lean = resource("default_models.yaml")["lean"]
        grids = {name: grid.model_copy(update={"lean": as_axes(lean.get(name, {}))}) for name, grid in grids.items()}
    if (count := sum(grid.size for grid in grids.values())) > MAX_CANDIDATES:
        raise SieveError(f"The grids make {count:,} candidates, and the limit is {MAX_CANDIDATES:,}.")
    simulated = study.simulated or any(source.simulated for source in study.sources)
    return Resolved(study.model_copy(update={"simulated": simulated}), grids, blend.max_members if blend else None)


def resolve(written: dict[str, Any]) -> tuple[Config, dict[str, Resolved]]:
    """`demo` is added to the studies, unless the config has one of that name."""
    config, found = checked(Config, written), {}
    studies = {"demo": checked(Study, resource("demo.yaml"))} | config.studies
    _check_names(studies, "study")
    for name, study in studies.items():
        try:
            if name in RULES:
                raise SieveError("This is the name of a rule. Give the study another.")
            found[name] = _resolve(study)
        except SieveError as error:
            raise SieveError(f"study '{name}': {error}") from None
    return config, found
