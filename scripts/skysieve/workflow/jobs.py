"""A study's jobs: what each comes after, what it leaves, and its spec, which is all that its result depends on."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from skysieve.catalogues import readme
from skysieve.config import specs
from skysieve.config.grid import Grid
from skysieve.config.keys import ApplyKeys, ChoiceKeys, FileKeys, Section, Source, SplitKeys
from skysieve.config.specs import CatalogueFile
from skysieve.config.studies import Resolved
from skysieve.core import own_code, records
from skysieve.core.errors import SieveError, redact
from skysieve.core.files import canonical, text_digest
from skysieve.core.layout import Folder, account_of, candidates_of, densities_of, follow_up_of, journal_of, nz_of
from skysieve.tracking import state
from skysieve.workflow.fingerprint import catalogues, code, estimator_code, versions

NUMERIC = ("numpy", "scipy", "scikit-learn")


@dataclass(eq=False)
class Job:
    rule: str
    record: Path
    log: Path
    spec: Any
    after: list["Job"]
    leaves: list[Path]
    may_leave: dict[Path, Path] = field(default_factory=dict)  # results that only some runs have, by what shows it

    @property
    def made(self) -> list[Path]:
        return self.leaves + [result for result, sign in self.may_leave.items() if sign.exists()]

    @cached_property
    def text(self) -> str:
        return canonical(self.spec.model_dump(mode="json"))

    @property
    def survey(self) -> Path | None:
        return self.spec.local if self.rule == "apply" else None


def _made_with(code_digest: str, *libraries: str) -> dict[str, Any]:
    return {"code": code_digest, "versions": versions(*libraries)}


def _slice(section: Section, keys: type[Section]) -> dict[str, Any]:
    return {name: getattr(section, name) for name in keys.model_fields}


def _local_files(source: Source) -> list[CatalogueFile]:
    return [
        CatalogueFile(path=file, table=source.table, source=str(file), readme=text_digest(readme.description(file)))
        for file in catalogues(str(source.path))
    ]


def _redacted(source: Source) -> Source:
    return source.model_copy(update={"url": source.url and redact(source.url)})


def _pinned(source: Source) -> list[Any]:
    if not source.path:
        return [_redacted(source)]
    return [file.model_copy(update={"sha256": records.content(file.path)}) for file in _local_files(source)]


class StudyJobs:
    """Each is worked out when it is first asked for, so a fault in one study or survey does not stop another."""

    def __init__(self, name: str, study: Resolved) -> None:
        self.name, self.study, self.keys, self.folder = name, study, study.keys, Folder(name)
        self._surveys: dict[str, dict[tuple[str, str], Job]] = {}

    def _job(self, rule: str, spec: specs.Spec, after: list[Job], *leaves: Path, part: str = "") -> Job:
        record = self.folder.record(rule, part)
        made = [*leaves, journal_of(record), *self.folder.results.get(rule, ())]
        return Job(rule, record, self.folder.log(rule, part), spec, after, made)

    @cached_property
    def fetch(self) -> Job:
        data, test_data = (
            [f for each in role or () for f in _pinned(each)] for role in (self.keys.data, self.keys.test_data)
        )
        spec = specs.FetchSpec(**_made_with(code("fetch")), data=data, test_data=test_data)
        return self._job("fetch", spec, [], self.folder.fetched)

    @cached_property
    def split(self) -> Job:
        spec = specs.SplitSpec(**_made_with(code("split")), **_slice(self.keys, SplitKeys))
        return self._job("split", spec, [self.fetch], self.folder.dataset)

    def _fit(self, grid: Grid, share: int) -> tuple[str, Job]:
        estimator, part = (
            str(grid.model.estimator(self.keys.classifying)),
            f"{grid.name}+{share}" if grid.jobs > 1 else grid.name,
        )
        made_with = _made_with(estimator_code(estimator), *NUMERIC, *own_code.distributions(estimator))
        spec = specs.FitSpec(**made_with, grid=grid, share=share)
        return part, self._job("fit", spec, [self.split], self.folder.fit(part), part=part)

    @cached_property
    def fits(self) -> dict[str, Job]:
        grids = [grid for _, grid in sorted(self.study.grids.items())]
        return dict(self._fit(grid, share) for grid in grids for share in range(min(grid.jobs, len(grid.bundles()))))

    @cached_property
    def evaluate(self) -> Job:
        spec = specs.EvaluateSpec(
            **_made_with(code("evaluate", "models/*.py"), *NUMERIC, "lightgbm"),
            **_slice(self.keys, ChoiceKeys),
            **_slice(self.keys, FileKeys),
            unlabelled_out=self.unlabelled,
            fits=list(map(self.folder.fit, self.fits)),
            max_members=self.study.max_members,
        )
        job = self._job("evaluate", spec, list(self.fits.values()), self.folder.evaluation)
        job.may_leave = {self.unlabelled: self.folder.unlabelled_pieces}
        return job

    @cached_property
    def unlabelled(self) -> Path:
        """Where the study's own unlabelled rows go. A survey of that name keeps it."""
        name = "unlabelled"
        while name in map(str.lower, self.keys.apply_to):
            name += "_rows"
        return self.folder.scored / f"{name}.parquet"

    @cached_property
    def plot(self) -> Job:
        spec = specs.Spec(**_made_with(code("plot"), "matplotlib"))
        return self._job("plot", spec, [self.evaluate], self.folder.plotted)

    @property
    def _last_of_surveys(self) -> list[Job]:
        return [self.maker(self.scored(survey)) for survey in sorted(self.keys.apply_to)]

    @cached_property
    def report(self) -> Job:
        spec = specs.ReportSpec(**_made_with(code("report", "report/*.j2")), surveys=sorted(self.keys.apply_to))
        return self._job("report", spec, [self.plot, *self._last_of_surveys], self.folder.draft(self.folder.report))

    @cached_property
    def track(self) -> Job:
        last = [self.report, *self._last_of_surveys]
        logging = [self.fetch, self.split, *self.fits.values(), self.evaluate, self.plot, *last]
        spec = specs.TrackSpec(
            **_made_with(code("track")),
            journals=[journal_of(job.record) for job in logging],
            simulated=self.keys.simulated,
            token=state.token(self.name),
        )
        return self._job("track", spec, last, self.folder.tracked)

    def scored(self, survey: str) -> Path:
        return self.folder.scored / f"{survey}.{self.keys.apply_to[survey].format}"

    def _finish(self, name: str) -> tuple[specs.Finish, list[Path]]:
        """With the files that it leaves."""
        survey, out = self.keys.apply_to[name], self.scored(name)
        checked = _pinned(Source.model_validate({"path": survey.verified})) if survey.verified else []
        if checked[1:]:
            raise SieveError(f"`verified: {survey.verified}` matches {len(checked)} files. Name one.")
        keys = survey.model_dump(include={"positive_fraction", "follow_up", "bins", "weight", "densities"})
        leaves = [out, account_of(out), self.folder.details(name), *[candidates_of(out)] * self.keys.classifying]
        leaves += [nz_of(out)] * (self.keys.task == "redshift") + [densities_of(out)] * survey.densities
        finish = specs.Finish(out=out, verified=checked[0] if checked else None, **keys)
        return finish, leaves + [follow_up_of(out)] * bool(survey.follow_up)

    def _apply(self, part: str, file: CatalogueFile | Source, finish: specs.Finish | None, leaves: list[Path]) -> Job:
        survey = self.keys.apply_to[part.split("+")[0]]
        keys = _made_with(code("apply")) | _slice(survey, ApplyKeys)
        keys["keep"] = survey.keep + ([survey.weight] if survey.weight else [])
        keys |= {"positive_fraction": None, "carried": self.keys.keep}  # a piece has the labelled table's shares
        spec = specs.ApplySpec(**keys, file=file, piece=self.folder.tile(part), finish=finish)
        return self._job("apply", spec, [self.evaluate], *leaves or [spec.piece, account_of(spec.piece)], part=part)

    def _scoring(self, name: str) -> dict[tuple[str, str], Job]:
        survey, (finish, leaves) = self.keys.apply_to[name], self._finish(name)
        files: list[Any] = [
            file for each in survey.data for file in (_local_files(each) if each.path else [_redacted(each)])
        ]
        for out in (each for each in leaves if each.exists()):
            if any(file.path and out.samefile(file.path) for file in files):
                raise SieveError(f"Scoring '{name}' would overwrite its own input, {out}. Give it another name.")
        if len(files) == 1:
            return {("apply", name): self._apply(name, files[0], finish, leaves)}
        tiles = {f"{name}+{index}": self._apply(f"{name}+{index}", file, None, []) for index, file in enumerate(files)}
        pieces = [tile.spec.piece for tile in tiles.values()]
        spec = specs.JoinSpec(**_made_with(code("join")), pieces=pieces, finish=finish)
        joined = self._job("join", spec, list(tiles.values()), *leaves, part=name)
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
        return [
            *(path for each in self.folder.results.values() for path in each),
            *map(self.scored, self.keys.apply_to),
            self.unlabelled,
        ]

    def maker(self, result: Path) -> Job:
        if result == self.unlabelled:
            return self.evaluate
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
                and all(map(Path.exists, job.made))
                and records.holds(job.record, job.text, [each.record for each in job.after], job.survey)
            )
        return self._known[job]
