"""Find a study's mistakes before its first job. The stages' own code does the looking, so the two cannot differ."""

import warnings
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from skysieve.config.models import MODELS, OPTIONS
from skysieve.config.specs import ApplySpec, CatalogueFile, EvaluateSpec, Files, MatchSpec
from skysieve.config.studies import Resolved
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, text_digest, write_text
from skysieve.core.layout import CACHE
from skysieve.workflow.fingerprint import code, versions
from skysieve.workflow.job import Freshness, Job
from skysieve.workflow.jobs import StudyJobs

READ_WHOLE = 50e6  # bytes; of a larger table only the header is read now, and the split job checks the rest


def _can_look() -> bool:
    """On a host with only Snakemake, the libraries are in the jobs' conda environment, and the jobs check."""
    return all(map(find_spec, ("pyarrow", "astropy", "sklearn")))


def _check_names(study: Resolved) -> None:
    from skysieve.catalogues.writers import check_output
    from skysieve.models.build import check_parameters
    from skysieve.tasks.registry import tasks_of

    tasks_of(study.keys.task)[0].metric(study.keys.select_by)
    for survey in study.keys.apply_to.values():
        check_output(survey.format, study.keys.keep + survey.keep)
    for grid in study.grids.values():
        # Only a name that the table does not use itself needs the estimator, and a second to import it.
        if grid.estimator not in MODELS or set(grid.axes) - grid.model.names - set(OPTIONS):
            check_parameters(grid.estimator, study.keys.classifying, grid.axes)


def check_names(studies: dict[str, Resolved]) -> None:
    """Those of tasks, metrics, formats and parameters, which only their own modules know. A pass is remembered."""
    for name, study in studies.items():
        named = study.keys.model_dump(mode="json", include={"task", "select_by", "keep", "apply_to"})
        grids = [[grid.estimator, list(grid.axes)] for grid in study.grids.values()]
        passed = CACHE / "checked" / text_digest([named, grids, versions("scikit-learn"), code("evaluate")])
        if not passed.exists() and _can_look():
            try:
                _check_names(study)
            except SieveError as error:
                raise SieveError(f"study '{name}': {error}") from None
            write_text(passed, "")


class Preflight:
    def __init__(self, jobs: StudyJobs, freshness: Freshness) -> None:
        self.jobs, self.freshness = jobs, freshness

    @cached_property
    def _files(self) -> Files | None:
        """None if some are yet to be downloaded, or matched."""
        if match := self.jobs.gathering.match:
            return Files.read(match.spec.out) if self.freshness.is_current(match) else None
        spec = self.jobs.fetch.spec
        is_local = all(isinstance(each, CatalogueFile) for each in spec.data + spec.test_data)
        return Files(data=spec.data, test_data=spec.test_data) if is_local else None

    @cached_property
    def _dataset(self) -> Any:
        """The labelled rows, if they can be had quickly."""
        from skysieve.samples.dataset import Dataset
        from skysieve.stages.split import prepare

        if self.freshness.is_current(self.jobs.split):
            return Dataset.load(self.jobs.folder.dataset)
        is_small = self._files and sum(file.path.stat().st_size for file in self._files.every) < READ_WHOLE
        return prepare(self.jobs.split.spec, self._files) if self._files and is_small else None

    @cached_property
    def _columns(self) -> Any:
        """Whatever knows the features' columns and their units, if anything does yet."""
        from skysieve.samples.columns import open_labelled

        if self._dataset:
            return self._dataset.recipe
        return open_labelled(self.jobs.split.spec, self._files.every)[0] if self._files else None

    def _features_scored(self) -> list[str]:
        """The champion's, or else the fewest of the study's own that it can have."""
        if self.freshness.is_current(self.jobs.evaluate):
            return read_json(self.jobs.folder.draft(self.jobs.folder.summary))["champion"]["features"]
        count = min(grid.n_features[0] for grid in self.jobs.study.grids.values())
        return self.jobs.keys.features[:count]

    def _check_survey(self, spec: ApplySpec) -> None:
        """By its first tile. Its job finds what is wrong with the others, and scores the rest."""
        from skysieve.catalogues.opening import open_file
        from skysieve.champion.survey import SurveyColumns, needs_of
        from skysieve.features.expressions import Tokens

        texts, known = self._features_scored(), self._columns

        def needed(table: Any) -> list[str]:
            table = replace(table, names=table.names + [name for name in spec.absent if not table.find(name)])
            features = known.features if known else [Tokens.of_feature(text, table) for text in texts]
            names = [name for feature in features if feature.text in texts for name in feature.columns]
            errors = known.errors if known else self.jobs.keys.errors
            return list(dict.fromkeys(names + [errors[name] for name in names if name in errors]))

        source = open_file(spec.packs[0][0], spec.columns, lambda t: needs_of(spec, needed(t))(t))
        if spec.where:
            Tokens.of(spec.where, source).parse()
        SurveyColumns(source, spec, needed(source), [], known.units if known else {})

    def _check_match(self, spec: MatchSpec) -> None:
        from skysieve.catalogues.matching import needs_of_other, own_columns
        from skysieve.catalogues.opening import open_file

        first = (spec.files or self.jobs.fetch.spec.data)[0]
        if isinstance(first, CatalogueFile) and first.path.exists():
            open_file(first, spec.columns, lambda table: own_columns(table, spec.others, spec.position))
        for other in (each for each in spec.others if each.files[0].path.exists()):
            open_file(other.files[0], other.columns, needs_of_other(other))

    def _check_kept(self, spec: EvaluateSpec) -> None:
        from skysieve.stages.labelled import open_labelled_file

        for file in self._files.every if self._files and spec.keep else ():
            open_labelled_file(file, spec, [self.jobs.keys.target, *self._columns.inputs])

    def _check_demands(self, job: Job) -> None:
        from skysieve.candidates import demands

        if job.rule == "fit":
            demands.check_rows(job.spec.grid, self._dataset)
        elif job.rule == "evaluate":
            demands.check_choice(job.spec, self._dataset)
        elif job.rule == "apply" and any(each.positive_fraction for each in self.jobs.keys.apply_to.values()):
            demands.task_of(self._dataset).require_threshold("positive_fraction")

    def check(self, job: Job) -> None:
        if job.rule not in ("match", "split", "fit", "evaluate", "apply") or not _can_look():
            return
        if job.rule == "match":
            with warnings.catch_warnings(action="ignore"):
                return self._check_match(job.spec)
        if not self._files and job.rule != "apply" and not self.freshness.is_current(self.jobs.split):
            return  # there is nothing to look at yet
        with warnings.catch_warnings(action="ignore"):  # the job logs them
            if self._columns and self._dataset:
                self._check_demands(job)
            if job.rule == "apply" and all(map(self.freshness.is_current, job.after[1:])):
                self._check_survey(job.spec)
            elif job.rule == "evaluate":
                self._check_kept(job.spec)
