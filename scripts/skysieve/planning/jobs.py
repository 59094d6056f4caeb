"""A study's jobs: what each comes after, what it leaves, and its spec, which is all that its result depends on."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from skysieve import __version__, own_code, records
from skysieve.errors import SieveError, redact
from skysieve.files import canonical, text_digest
from skysieve.layout import Folder, account_of
from skysieve.models.table import lookup
from skysieve.planning.fingerprint import catalogues, code, estimator_code, versions
from skysieve.readers import readme
from skysieve.tracking import state

NUMERIC = ("numpy", "scipy", "scikit-learn")
SPLIT_KEYS = (
    *("task", "target", "features", "positive", "where", "columns", "units", "missing", "placeholders", "relabel"),
    *("min_class_size", "max_per_class", "group", "split", "cv_folds", "cv_scheme"),
)
EVALUATE_KEYS = ("select_by", "ensemble", "operating_point", "simulated", "credit")


@dataclass(eq=False)
class Job:
    record: Path
    spec: dict[str, Any]
    after: list["Job"]
    leaves: list[Path]
    survey: Path | None = None
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = canonical(self.spec)


def _made_with(code_digest: str, *libraries: str) -> dict[str, Any]:
    return {"code": code_digest, "versions": versions(*libraries)}


def _local_files(source: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"path": str(file), "table": source.get("table"), "readme": text_digest(readme.description(file))}
        for file in catalogues(source["path"])
    ]


def _pinned(source: dict[str, Any]) -> list[dict[str, Any]]:
    if "path" not in source:
        return [source | {"url": redact(source["url"])} if "url" in source else source]
    return [file | {"sha256": records.content(Path(file["path"]))} for file in _local_files(source)]


class StudyJobs:
    """Each is worked out when it is first asked for, so a fault in one study or survey does not stop another."""

    def __init__(self, name: str, study: dict[str, Any]) -> None:
        self.name, self.study, self.folder = name, study, Folder(name)
        self._surveys: dict[str, dict[tuple[str, str], Job]] = {}

    def _job(self, rule: str, spec: dict[str, Any], after: list[Job], *leaves: Path) -> Job:
        return Job(self.folder.record(rule), spec, after, [*leaves, *self.folder.results.get(rule, ())])

    def _slice(self, keys: tuple[str, ...]) -> dict[str, Any]:
        return {key: self.study[key] for key in keys}

    @cached_property
    def fetch(self) -> Job:
        roles = {role: [f for source in self.study[role] for f in _pinned(source)] for role in ("data", "test_data")}
        return self._job("fetch", _made_with(code("fetch")) | roles, [], self.folder.fetched)

    @cached_property
    def split(self) -> Job:
        return self._job(
            "split", _made_with(code("split")) | self._slice(SPLIT_KEYS), [self.fetch], self.folder.dataset
        )

    def _fit(self, part: str, share: dict[str, Any]) -> Job:
        model = self.study["models"][share["name"]]
        estimator = str(lookup(model["estimator"]).estimator(self.study["task"]))
        spec = _made_with(estimator_code(estimator), *NUMERIC, *own_code.distributions(estimator))
        spec |= {"name": share["name"], "model": model, "part": share["part"]}
        return Job(self.folder.record("fit", part), spec, [self.split], [self.folder.fit(part)])

    @cached_property
    def fits(self) -> dict[str, Job]:
        return {part: self._fit(part, share) for part, share in sorted(self.study["fit_jobs"].items())}

    @cached_property
    def evaluate(self) -> Job:
        spec = _made_with(code("evaluate"), *NUMERIC, "lightgbm") | self._slice(EVALUATE_KEYS)
        spec |= {"skysieve": __version__, "fits": [str(self.folder.fit(part)) for part in self.fits]}
        return self._job("evaluate", spec, list(self.fits.values()), self.folder.evaluation)

    @cached_property
    def plot(self) -> Job:
        return self._job("plot", _made_with(code("plot"), "matplotlib"), [self.evaluate], self.folder.plotted)

    @cached_property
    def report(self) -> Job:
        spec = _made_with(code("report", "report/*.j2"))
        return self._job("report", spec, [self.plot], self.folder.draft(self.folder.report))

    @cached_property
    def track(self) -> Job:
        stages = [self.fetch, self.split, *self.fits.values(), self.evaluate, self.plot]
        spec = _made_with(code("track")) | {"token": state.token(self.name)}
        spec["stages"] = [str(stage.leaves[0]) for stage in stages]
        return self._job("track", spec, [self.report], self.folder.tracked)

    def scored(self, survey: str) -> Path:
        return self.folder.scored / f"{survey}.{self.study['apply_to'][survey]['format']}"

    def _apply(self, part: str, survey: dict[str, Any], file: dict[str, Any], out: Path) -> Job:
        spec = _made_with(code("apply")) | file | {key: survey[key] for key in ("keep", "columns", "units")}
        spec |= {"positive_fraction": survey["positive_fraction"], "out": str(out), "is_tile": "+" in part}
        return Job(self.folder.record("apply", part), spec, [self.evaluate], [out, account_of(out)], Path(file["path"]))

    def _scoring(self, name: str) -> dict[tuple[str, str], Job]:
        survey, out = self.study["apply_to"][name], self.scored(name)
        files = [file for source in survey["data"] for file in _local_files(source)]
        if out.exists() and any(out.samefile(file["path"]) for file in files):
            raise SieveError(f"Scoring '{name}' would overwrite its own input, {out}. Give it another name.")
        if len(files) == 1:
            return {("apply", name): self._apply(name, survey, files[0], out)}
        parts = {f"{name}+{index}": file for index, file in enumerate(files)}
        tiles = {part: self._apply(part, survey, file, self.folder.tile(part)) for part, file in parts.items()}
        spec = _made_with(code("join")) | {"pieces": [tile.spec["out"] for tile in tiles.values()], "out": str(out)}
        joined = Job(self.folder.record("join", name), spec, list(tiles.values()), [out, account_of(out)])
        return {("apply", part): tile for part, tile in tiles.items()} | {("join", name): joined}

    def scoring(self, survey: str) -> dict[tuple[str, str], Job]:
        """By rule and part. One file is scored in one job; several have one each, and the last job joins them."""
        if survey not in self._surveys:
            self._surveys[survey] = self._scoring(survey)
        return self._surveys[survey]

    def find(self, rule: str, part: str) -> Job:
        if rule in ("apply", "join"):
            return self.scoring(part.split("+")[0])[rule, part]
        return self.fits[part] if rule == "fit" else getattr(self, rule)

    def results(self) -> list[Path]:
        """What users get."""
        return [path for each in self.folder.results.values() for path in each] + [
            self.scored(survey) for survey in self.study["apply_to"]
        ]

    def maker(self, result: Path) -> Job:
        if result.parent == self.folder.scored:
            return next(reversed(self.scoring(result.stem).values()))
        return next(getattr(self, rule) for rule, paths in self.folder.results.items() if result in paths)


class Freshness:
    """Which jobs are done, as of the first time that each is asked about."""

    def __init__(self) -> None:
        self._known: dict[Job, bool] = {}

    def is_current(self, job: Job) -> bool:
        if job not in self._known:
            self._known[job] = (
                all(map(self.is_current, job.after))
                and all(map(Path.exists, job.leaves))
                and records.holds(job.record, job.text, [each.record for each in job.after], job.survey)
            )
        return self._known[job]
