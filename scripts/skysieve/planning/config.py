"""From the config as written to studies with every key filled in."""

import math
import re
from typing import Any

from skysieve.errors import SieveError, suggest
from skysieve.fitting.grid import axes, bundles
from skysieve.layout import RULES
from skysieve.limits import MAX_CANDIDATES
from skysieve.models.table import ENSEMBLE, MODELS, lookup
from skysieve.planning.schema import resource, validate, with_defaults, with_numbers
from skysieve.stats.names import SELECTABLE

Config = dict[str, Any]


def _check_names(names: Any, kind: str, extra: str = "") -> None:
    for name in names:
        if not re.fullmatch(rf"[A-Za-z0-9][A-Za-z0-9_{extra}-]{{0,99}}", name):
            raise SieveError(
                f"The {kind} name '{name}' is not a safe folder name. Use letters, digits, _ and -, "
                "starting with a letter or digit."
            )
        if twins := [other for other in names if other != name and other.lower() == name.lower()]:
            raise SieveError(f"The {kind} names '{name}' and '{twins[0]}' would share a folder on some disks.")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _source(source: Any) -> Config:
    if isinstance(source, dict):
        if len({"path", "url", "astroml", "simulated"} & set(source)) != 1:
            raise SieveError("A source takes only one of path, url, astroml and simulated.")
        return source
    if re.match(r"\w+://", source):
        raise SieveError(f"An address needs its checksum: write {{url: {source} , sha256: ...}}.")
    loader = re.fullmatch(r"(?:astroML[.:](?:datasets\.)?)?(fetch_\w+)", source, re.IGNORECASE)
    return {"astroml": loader[1]} if loader else {"path": source}


def _counts(counts: Any, study: Config) -> list[int]:
    counts = sorted(map(int, set(_as_list(counts))))
    if counts[-1] > len(study["features"]):
        raise SieveError(f"n_features asks for {counts[-1]}, but there are {len(study['features'])} features.")
    return counts


def _model(name: str, entry: Config, study: Config) -> Config:
    grid = dict(entry)
    estimator, jobs = grid.pop("model", name), grid.pop("jobs", 1)
    counts = _counts(grid.pop("n_features", study["n_features"]), study)
    if estimator not in MODELS and "." not in estimator:
        raise SieveError(f"Unknown model '{estimator}'. {suggest(estimator, [*MODELS, ENSEMBLE])}")
    if not lookup(estimator).estimator(study["task"]):
        able = [each for each, model in MODELS.items() if model.estimator(study["task"])]
        raise SieveError(f"The model '{estimator}' cannot do {study['task']}. These can: {', '.join(able)}.")
    if empty := [key for key, values in grid.items() if values == []]:
        raise SieveError(f"The grid of '{name}' has no values for {empty[0]}.")
    return {
        "estimator": estimator,
        "grid": grid or lookup(estimator).grid,
        "n_features": counts,
        "jobs": jobs,
    }


def _add_models(study: Config) -> None:
    entries = study.get("models") or resource("default_models.yaml")[study["task"]]
    if "models" not in study and not study["cv_folds"]:
        entries = {name: entry for name, entry in entries.items() if name != ENSEMBLE}
    entries = {name: (entries[name] if isinstance(entries, dict) else None) or {} for name in entries}
    _check_names(entries, "model", extra=".")
    blend = entries.pop(ENSEMBLE, None)
    if blend is not None and not (entries and study["cv_folds"]):
        raise SieveError("`ensemble` blends other models by their out-of-fold scores: it needs both.")
    if unknown := set(blend or ()) - {"max_members"}:
        raise SieveError(f"The model 'ensemble' has no parameter '{min(unknown)}'. Did you mean 'max_members'?")
    study["ensemble"] = None if blend is None else {"max_members": 6} | blend
    study["models"] = {name: _model(name, entry, study) for name, entry in entries.items()}
    models = study["models"].values()
    count = sum(math.prod(map(len, axes(each["grid"]).values())) * len(each["n_features"]) for each in models)
    if count > MAX_CANDIDATES:
        raise SieveError(f"The grids make {count:,} candidates, and the limit is {MAX_CANDIDATES:,}.")


def _fit_jobs(study: Config) -> Config:
    """Each fit job by name: its model, which share of that model's grid it takes, and how many fits that is."""
    jobs = {}
    for name, model in study["models"].items():
        every, shares = range(len(bundles(model))), model["jobs"]
        for part in every[:shares]:
            fits = len(every[part::shares]) * (study["cv_folds"] + 1)
            jobs[name if shares == 1 else f"{name}+{part}"] = {"name": name, "part": part, "fits": fits}
    return jobs


def _study(written: Config) -> Config:
    study = with_defaults(written, "study")
    study["split"] = with_defaults(study["split"], "split")
    study["apply_to"] = {name: with_defaults(each, "survey") for name, each in study["apply_to"].items()}
    for holder in (study, *study["apply_to"].values()):
        for key in ("features", "columns", "keep"):
            if holder.get(key):
                holder[key] = [str(name).strip() for name in holder[key]]
        holder["units"] = {str(name): str(unit) for name, unit in holder["units"].items()}
        holder["data"] = list(map(_source, _as_list(holder["data"])))
    study["test_data"] = list(map(_source, _as_list(study.get("test_data", []))))
    study["target"] = str(study["target"])
    study["relabel"] = {str(old): new for old, new in study["relabel"].items()}
    study["simulated"] |= any("simulated" in source for source in study["data"] + study["test_data"])
    study["n_features"] = _counts(study.get("n_features", len(study["features"])), study)
    metrics = SELECTABLE[study["task"]]
    metric = study.setdefault("select_by", metrics[0])
    regression = study["task"] == "regression"
    faults = {
        f"select_by cannot be '{metric}' for {study['task']}. {suggest(metric, metrics)}": metric not in metrics,
        "A feature is listed twice.": len(set(study["features"])) < len(study["features"]),
        "cv_folds must be 0, or 2 or more.": study["cv_folds"] == 1,
        "`group` needs `cv_scheme: stratified`.": study["group"] and study["cv_scheme"] != "stratified",
        "`apply_to` and `operating_point` need a champion, and with `cv_folds: 0` none is chosen.": (
            (study["apply_to"] or study["operating_point"]) and not study["cv_folds"]
        ),
        "`positive` and `operating_point` are for classification, not regression.": (
            regression and (study["positive"] is not None or study["operating_point"])
        ),
        "`positive_fraction` is for classification, not regression.": regression
        and any(survey["positive_fraction"] for survey in study["apply_to"].values()),
        "`apply_to` takes paths and globs only.": any(
            "path" not in source for survey in study["apply_to"].values() for source in survey["data"]
        ),
    }
    if fault := next((message for message, holds in faults.items() if holds), None):
        raise SieveError(fault)
    _check_names(study["apply_to"], "apply_to")
    _add_models(study)
    return study | {"fit_jobs": _fit_jobs(study)}


def resolve(written: Config) -> Config:
    """`demo` is added unless the config has a study of that name."""
    config = with_numbers(written)
    validate(config)
    config = with_defaults(config, None)
    studies = {"demo": resource("demo.yaml")} | config["studies"]
    _check_names(studies, "study")
    for name, study in studies.items():
        try:
            if name in RULES:
                raise SieveError("This is the name of a rule. Give the study another.")
            studies[name] = _study(study)
        except SieveError as error:
            raise SieveError(f"study '{name}': {error}") from None
    return config | {"studies": studies, "listed": list(config["studies"])}
