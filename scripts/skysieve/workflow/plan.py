"""
What the rules ask of the config. The plan decides which jobs are due, from their records, and tells Snakemake
through their inputs: a job that is due has one input that is new, and a job that is done has only ancient ones.
"""

import os
import shlex
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.utils import update_config

from skysieve.config.file import default_config, read_config
from skysieve.config.studies import resolve
from skysieve.core.addresses import hand_on
from skysieve.core.errors import ERROR, NoColumn, SieveError, redact
from skysieve.core.files import read_json, write_text
from skysieve.core.layout import CACHE, INDEX, LISTED, RESULTS, WORKFLOW
from skysieve.core.parallel import calm_collector
from skysieve.report.index import write_index
from skysieve.report.marks import Status, mark, marked
from skysieve.workflow.job import Freshness, Job
from skysieve.workflow.jobs import StudyJobs
from skysieve.workflow.preflight import Preflight, check_names
from skysieve.workflow.status import status

NEW = CACHE / "new"  # written afresh by each plan


def _leave(message: str) -> None:
    """With the message alone: Snakemake would put a traceback round it."""
    print(redact(f"{ERROR}{message}"), file=sys.stderr, flush=True)
    os._exit(1)  # SystemExit does not get cleanly through Snakemake's event loop


def prepare_interpreter() -> None:
    calm_collector()
    # Jobs must import the code that was fingerprinted, even if another skysieve is installed.
    search = [str(WORKFLOW / "scripts"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    # Snakemake puts the interpreter's path on a command line unquoted, so one with a space is found by name.
    if shlex.quote(sys.executable) != sys.executable:
        folder, sys.executable = os.path.split(sys.executable)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]


def _backdate(record: Path) -> None:
    """A record from a machine whose clock is ahead would pass for newer than anything written here."""
    with suppress(FileNotFoundError):
        if record.stat().st_mtime > (earlier := time.time() - 60) + 59:
            os.utime(record, (earlier, earlier))


class Plan:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.workflow = workflow
        files = [Path(path) for path in workflow.overwrite_configfiles] or [default_config()]
        self.config_file = os.path.relpath(files[-1])
        try:
            # Snakemake has merged the files that it was given into `config`, but lets a repeated key pass.
            first, *_ = map(read_config, files)
            written = {} if workflow.overwrite_configfiles else first
            update_config(written, config)
            keys, self.studies = resolve(written)
            check_names({name: self.studies[name] for name in keys.studies})
        except SieveError as error:
            _leave(str(error))
        self.listed = list(keys.studies)
        self.jobs = {name: StudyJobs(name, study) for name, study in self.studies.items()}
        self.freshness = Freshness()
        self._preflights = {name: Preflight(jobs, self.freshness) for name, jobs in self.jobs.items()}
        self.wanted: dict[str, set[Job]] = {}  # by study, the jobs that this run's targets rest on
        hand_on({key: each for study in self.studies.values() for key, each in study.keys.addresses.items()})
        # What the scripts and captions need that must not rerun anything.
        config.clear()
        config["data_dirs"] = [*keys.data_dirs, os.environ.get("ASTROML_DATA", "~/astroML_data")]
        listings = {name: jobs.folder.captions for name, jobs in self.jobs.items()}
        config["captions"] = {name: read_json(listing) for name, listing in listings.items() if listing.exists()}

    def due(self) -> list[Job]:
        """The jobs that this run must do."""
        return [job for jobs in self.wanted.values() for job in jobs if not self.freshness.is_current(job)]

    def mark_results(self) -> Status:
        """As they stand on disk now."""
        found = status(self.jobs, Freshness())
        mark(found)
        write_index()
        return found

    @contextmanager
    def _stopping(self, study: str) -> Iterator[StudyJobs]:
        try:
            yield self.jobs[study]
        except SieveError as error:
            if RESULTS.exists() and self.workflow.is_main_process and not self.workflow.dryrun:
                self.mark_results()
            _leave(f"study '{study}': {error}")

    def job(self, rule: str, wildcards: Any) -> Job:
        with self._stopping(wildcards.study) as jobs:
            return jobs.find(rule, wildcards.get("part") or wildcards.get("survey"))

    def spec(self, rule: str) -> Callable[[Any], str]:
        return lambda wildcards: self.job(rule, wildcards).text

    @cached_property
    def _new(self) -> str:
        write_text(NEW, uuid.uuid4().hex)  # Snakemake would pass over a newer file with the same content
        return str(NEW)

    def _check(self, study: str, job: Job) -> None:
        try:
            self._preflights[study].check(job)
        except SieveError as error:
            # With --keep-going, a bad file fails its own job and spares the others.
            if isinstance(error, NoColumn) or not getattr(self.workflow.execution_settings, "keep_going", False):
                raise

    def inputs(self, rule: str) -> Callable[[Any], dict[str, Any]]:
        def of_job(wildcards: Any) -> dict[str, Any]:
            job = self.job(rule, wildcards)
            after = [str(each.record) for each in job.after]
            if not self.workflow.is_main_process:  # a cluster's node runs the job that it was given
                return {"after": after}
            wanted = self.wanted.setdefault(wildcards.study, set())
            is_new = job not in wanted
            wanted.add(job)
            if self.freshness.is_current(job):
                forcing = self.workflow.dag_settings.forcerun  # what follows a forced job runs too
                return {"after": after if forcing else list(map(ancient, after)), "due": ancient(self._new)}
            if is_new:
                _backdate(job.record)
                with self._stopping(wildcards.study):
                    self._check(wildcards.study, job)
            return {"after": after, "due": self._new}

        return of_job

    def marks_due(self, wildcards: Any) -> str:
        if not self.workflow.is_main_process:
            return str(NEW)
        if INDEX.exists() and status(self.jobs, self.freshness) == marked():
            return ancient(self._new)
        _backdate(LISTED)
        return self._new

    def targets(self, *studies: str, result: Path | None = None) -> Callable[[Any], list[str]]:
        """For the whole of these studies, or for one result."""

        def records(wildcards: Any) -> list[str]:
            found = []
            for study in studies:
                with self._stopping(study) as jobs:
                    found += [jobs.maker(result)] if result else [jobs.track, *map(jobs.maker, jobs.results())]
            return [*dict.fromkeys(str(job.record) for job in found), str(LISTED)]

        return records

    def survey_mb(self, rule: str) -> Callable[[Any], float]:
        return lambda wildcards: self.job(rule, wildcards).megabytes
