"""The start and the end of a run: the follower that publishes its jobs, then the answers or the errors."""

import os
import subprocess
import threading
from contextlib import suppress
from importlib.util import find_spec

from snakemake.logging import logger

from skysieve.catalogues.match_wording import match_line
from skysieve.core import liveness
from skysieve.core.errors import ERROR
from skysieve.core.files import read_json
from skysieve.core.layout import INDEX, RULES, WORKFLOW, Folder, account_of
from skysieve.report.marks import sentences
from skysieve.tasks.survey_wording import scored_lines
from skysieve.tracking.follower import Awaited, Follower
from skysieve.workflow.job import Freshness, Job
from skysieve.workflow.jobs import StudyJobs
from skysieve.workflow.leaders import Leaders
from skysieve.workflow.plan import Plan
from skysieve.workflow.preloading import Standby, modules_of, the_standby
from skysieve.workflow.status import claim


def _commit() -> str:
    """Of the checkout that the workflow runs from, or that it was installed from."""
    with suppress(OSError, subprocess.CalledProcessError):
        if (WORKFLOW / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=WORKFLOW, capture_output=True, text=True, check=True).stdout.strip()
    for origin in WORKFLOW.parents[1].glob("skysieve-*.dist-info/direct_url.json"):
        return read_json(origin).get("vcs_info", {}).get("commit_id", "")
    return ""


def _study_lines(jobs: StudyJobs, wanted: set[Job]) -> list[str]:
    folder, freshness = jobs.folder, Freshness()
    made = {path for job in wanted if freshness.is_current(job) for path in job.made}
    if folder.summary not in made:
        return []
    summary = read_json(folder.summary)
    lines = [*map(match_line, summary["matches"]), *(f"Note: {each}" for each in summary["warnings"])]
    lines += [str(folder.report)] * (folder.report in made)
    for table in (each for each in jobs.results() if each.parent == folder.scored and each in made):
        lines += scored_lines(read_json(account_of(table)))
    if folder.tracked in made and (reason := read_json(folder.tracked)["behind"]):
        lines += [f"Tracking is behind: {reason}", "The results are complete, and the next run catches up."]
    return ["", f"{jobs.name}: {summary['answer']}", *(f"  {line}" for line in lines)]


def _awaited(job: Job, study: StudyJobs) -> Awaited:
    awaited = Awaited(study.name, study.keys.simulated, str(job.record))
    if job.rule == "track":
        awaited.journals, awaited.token = list(map(str, job.spec.journals)), job.spec.token
    return awaited


class Hooks:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.follower: Follower | None = None
        self.standby: Standby | None = None
        if plan.workflow.is_main_process:
            liveness.clear_dead_locks()
        self.others_locks = liveness.locks()

    def _jobs_run_here(self) -> bool:
        """On this machine, and in this environment."""
        workflow = self.plan.workflow
        return workflow.local_exec and not workflow.deployment_settings.deployment_method

    def start(self) -> None:
        plan, due = self.plan, self.plan.due()
        if plan.workflow.local_exec:
            liveness.announce(self.others_locks)
        logger.info("Starting the jobs.", extra={"leader": Leaders(plan).after})
        os.environ["SKYSIEVE_COMMIT"] = _commit()
        for job in due:
            job.log.unlink(missing_ok=True)  # an old error must not be taken for a new one
        for study in plan.wanted:
            claim(Folder(study), plan.config_file)
        plan.mark_results()  # now, in case the run is killed
        if due and find_spec("mlflow"):
            if self._jobs_run_here():
                self.standby = the_standby()
                self.standby.expect(modules_of(due))
            # A job that is not due may still be forced. Tiles log nothing.
            jobs = [(job, plan.jobs[study]) for study, wanted in plan.wanted.items() for job in wanted]
            jobs.sort(key=lambda each: RULES.index(each[0].rule))
            self.follower = Follower([_awaited(*each) for each in jobs if getattr(each[0].spec, "finish", True)])

    def finish(self) -> None:
        """Say what is finished, and what is left from earlier runs."""
        if self.follower:
            self.follower.finish()
        if self.standby:
            self.standby.close()
        # Snakemake's scheduler has stopped, but a timer to wake it would hold up the exit for a second.
        for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
            timer.cancel()
        plan = self.plan
        lines = [line for study in sorted(plan.wanted) for line in _study_lines(plan.jobs[study], plan.wanted[study])]
        for study, faults in plan.mark_results().items():
            lines += [line for sentence in sentences(faults) for line in ("", f"{Folder(study).root}: {sentence}")]
        if lines:
            lines += ["", f"All studies: {INDEX}. Every fit: skysieve ui"]
            logger.info("\n".join(lines), extra={"closing": True})

    def fail(self) -> None:
        with suppress(OSError):  # the disk may be full
            self.finish()
        logs = [job.log for jobs in self.plan.wanted.values() for job in jobs]
        texts = {str(log): log.read_text(encoding="utf-8") for log in logs if log.is_file()}
        if causes := {log: text[text.index(ERROR) :].strip() for log, text in texts.items() if ERROR in text}:
            lines = ["", *sorted(set(causes.values()))]
            logger.error("\n".join(lines), extra={"closing": True, "explained": list(causes)})
