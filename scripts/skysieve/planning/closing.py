"""The start and the end of a run: the commit for the journals, then the answers or the errors."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from skysieve.files import read_json
from skysieve.job import ERROR
from skysieve.layout import INDEX, WORKFLOW, Folder, account_of
from skysieve.planning.jobs import Freshness, Job, StudyJobs
from skysieve.planning.plan import Plan
from skysieve.planning.status import claim
from skysieve.report.marks import sentences
from skysieve.report.wording import scored_lines


def _commit() -> str:
    """Of the checkout that the workflow runs from, or that it was installed from."""
    with suppress(OSError, subprocess.CalledProcessError):
        if (WORKFLOW / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=WORKFLOW, capture_output=True, text=True, check=True).stdout.strip()
    for origin in WORKFLOW.parents[1].glob("skysieve-*.dist-info/direct_url.json"):
        return read_json(origin).get("vcs_info", {}).get("commit_id", "")
    return ""


def _logs(workflow: Any) -> list[Path]:
    return [Path(log) for job in workflow.dag.needrun_jobs() for log in job.log]


def start(plan: Plan) -> None:
    os.environ["SKYSIEVE_COMMIT"] = _commit()
    for log in _logs(plan.workflow):
        log.unlink(missing_ok=True)  # an old error must not be taken for a new one
    for study in plan.wanted:
        claim(Folder(study), plan.config_file)
    plan.mark_results()  # now, in case the run is killed


def _cancel_timers() -> None:
    """Snakemake's rate limit leaves timers running, and Python would wait a second for them after the last job."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "snakemake" in getattr(thread.function, "__module__", ""):
            thread.cancel()


def _study_lines(jobs: StudyJobs, wanted: set[Job]) -> list[str]:
    folder, freshness = jobs.folder, Freshness()
    made = {path for job in wanted if freshness.is_current(job) for path in job.leaves}
    if folder.summary not in made:
        return []
    summary = read_json(folder.summary)
    lines = [f"Note: {each}" for each in summary["warnings"]] + [str(folder.report)] * (folder.report in made)
    for table in (each for each in map(jobs.scored, jobs.study["apply_to"]) if each in made):
        lines += scored_lines(read_json(account_of(table)))
    if folder.tracked in made and (reason := read_json(folder.tracked)["behind"]):
        lines += [f"Tracking is behind: {reason}", "The results are complete, and the next run catches up."]
    return ["", f"{jobs.name}: {summary['answer']}", *(f"  {line}" for line in lines)]


def finish(plan: Plan) -> None:
    """What is finished, and what is left from earlier runs."""
    _cancel_timers()
    lines = [line for study in sorted(plan.wanted) for line in _study_lines(plan.jobs[study], plan.wanted[study])]
    for study, faults in plan.mark_results().items():
        lines += [line for sentence in sentences(faults) for line in ("", f"{Folder(study).root}: {sentence}")]
    if lines:
        print(*lines, "", f"All studies: {INDEX}. Every fit: skysieve ui", "", sep="\n", file=sys.stderr)


def fail(plan: Plan) -> None:
    with suppress(OSError):  # the disk may be full
        finish(plan)
    texts = [log.read_text(encoding="utf-8") for log in _logs(plan.workflow) if log.is_file()]
    for message in sorted({text[text.index(ERROR) :] for text in texts if ERROR in text}):
        print(f"\n{message}", file=sys.stderr)
