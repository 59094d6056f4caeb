"""A study's jobs: what each comes after, what it leaves, and its spec, which is all that its result depends on."""

from functools import cached_property
from pathlib import Path

from skysieve.config import specs
from skysieve.config.grid import Grid
from skysieve.config.keys import ChoiceKeys, FileKeys, SplitKeys
from skysieve.config.studies import Resolved
from skysieve.core import own_code
from skysieve.core.layout import LABELLED, Folder, journal_of
from skysieve.tracking import state
from skysieve.workflow.fingerprint import code, estimator_code
from skysieve.workflow.job import Job, job_of, made_with, slice_of
from skysieve.workflow.sources import Gathering, pinned
from skysieve.workflow.survey_jobs import SurveyJobs

NUMERIC = ("numpy", "scipy", "scikit-learn")


class StudyJobs:
    """Each is worked out when it is first asked for, so a fault in one study or survey does not stop another."""

    def __init__(self, name: str, study: Resolved) -> None:
        self.name, self.study, self.keys, self.folder = name, study, study.keys, Folder(name)
        self._surveys: dict[str, SurveyJobs] = {}

    def _job(self, rule: str, spec: specs.Spec, after: list[Job], *leaves: Path, part: str = "") -> Job:
        return job_of(self.folder, rule, part, spec, after, [*leaves, *self.folder.results.get(rule, ())])

    @cached_property
    def fetch(self) -> Job:
        data, test_data = (
            [f for each in role or () for f in pinned(each)] for role in (self.keys.data, self.keys.test_data)
        )
        spec = specs.FetchSpec(**made_with(code("fetch")), data=data, test_data=test_data)
        return self._job("fetch", spec, [], self.folder.fetched)

    @cached_property
    def gathering(self) -> Gathering:
        return Gathering(self.folder, LABELLED, self.keys, [], [self.fetch])

    @cached_property
    def split(self) -> Job:
        listed_in = self.folder.matched(LABELLED) if self.keys.match else self.folder.fetched
        spec = specs.SplitSpec(**made_with(code("split")), **slice_of(self.keys, SplitKeys), listed_in=listed_in)
        return self._job("split", spec, [self.gathering.match or self.fetch], self.folder.dataset)

    def _fit(self, grid: Grid, share: int) -> tuple[str, Job]:
        estimator, part = (
            str(grid.model.estimator(self.keys.classifying)),
            f"{grid.name}+{share}" if grid.jobs > 1 else grid.name,
        )
        tools = made_with(estimator_code(estimator), *NUMERIC, *own_code.distributions(estimator))
        spec = specs.FitSpec(**tools, grid=grid, share=share)
        return part, self._job("fit", spec, [self.split], self.folder.fit(part), part=part)

    @cached_property
    def fits(self) -> dict[str, Job]:
        grids = [grid for _, grid in sorted(self.study.grids.items())]
        return dict(self._fit(grid, share) for grid in grids for share in range(min(grid.jobs, len(grid.bundles()))))

    @cached_property
    def evaluate(self) -> Job:
        spec = specs.EvaluateSpec(
            **made_with(code("evaluate", "models/*.py"), *NUMERIC, "lightgbm"),
            **slice_of(self.keys, ChoiceKeys),
            **slice_of(self.keys, FileKeys),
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
        spec = specs.Spec(**made_with(code("plot"), "matplotlib"))
        return self._job("plot", spec, [self.evaluate], self.folder.plotted)

    @property
    def _last_of_surveys(self) -> list[Job]:
        return [self.maker(self.scored(survey)) for survey in sorted(self.keys.apply_to)]

    @cached_property
    def report(self) -> Job:
        spec = specs.ReportSpec(**made_with(code("report", "report/*.j2")), surveys=sorted(self.keys.apply_to))
        return self._job("report", spec, [self.plot, *self._last_of_surveys], self.folder.draft(self.folder.report))

    @cached_property
    def track(self) -> Job:
        last = [self.report, *self._last_of_surveys]
        sides = [self.gathering, *(self.survey(name).gathering for name in sorted(self.keys.apply_to))]
        matches = [each.match for each in sides if each.match]
        logging = [self.fetch, *matches, self.split, *self.fits.values(), self.evaluate, self.plot, *last]
        spec = specs.TrackSpec(
            **made_with(code("track")),
            journals=[journal_of(job.record) for job in logging],
            simulated=self.keys.simulated,
            token=state.token(self.name),
        )
        return self._job("track", spec, last, self.folder.tracked)

    def scored(self, survey: str) -> Path:
        return self.folder.scored / f"{survey}.{self.keys.apply_to[survey].format}"

    def survey(self, name: str) -> SurveyJobs:
        if name not in self._surveys:
            self._surveys[name] = SurveyJobs(self.folder, self.keys, name, self.scored(name), self.evaluate)
        return self._surveys[name]

    def find(self, rule: str, part: str) -> Job:
        if rule in ("download", "match", "apply", "join"):
            side = self.gathering if part == LABELLED else self.survey(part.split("+")[0])
            return side.jobs[rule, part]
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
            return self.survey(result.stem).last
        return next(getattr(self, rule) for rule, paths in self.folder.results.items() if result in paths)
