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
from skysieve.layout import WORKFLOW, Folder, account_of
from skysieve.report.index import write_index


def _commit() -> str:
    """Of the checkout that the workflow runs from, or that it was installed from."""
    with suppress(OSError, subprocess.CalledProcessError):
        if (WORKFLOW / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=WORKFLOW, capture_output=True, text=True, check=True).stdout.strip()
    for origin in WORKFLOW.parents[1].glob("skysieve-*.dist-info/direct_url.json"):
        return read_json(origin).get("vcs_info", {}).get("commit_id", "")
    return ""


def start(workflow: Any) -> None:
    os.environ["SKYSIEVE_COMMIT"] = _commit()
    for job in workflow.dag.needrun_jobs():
        for log in job.log:
            Path(log).unlink(missing_ok=True)  # an old error must not be taken for a new one


def _scored(account: dict[str, Any]) -> str:
    line = f"{account['file']}: {account['rows']:,} rows, {sum(account['not_scored'].values()):,} not scored"
    if point := account["operating_point"]:
        line += f", {account['selected']:,} selected, expected contamination {point['expected_contamination']:.1%}"
        line += "" if point["reached"] else " (the nearest to the operating point, which cannot be reached)"
    return line


def _cancel_timers() -> None:
    """Snakemake's rate limit leaves timers running, and Python would wait a second for them after the last job."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "snakemake" in getattr(thread.function, "__module__", ""):
            thread.cancel()


def succeed(workflow: Any) -> None:
    _cancel_timers()
    jobs, lines = list(workflow.dag.jobs), []
    for study in sorted({job.wildcards.study for job in jobs if job.rule.name == "report"}):
        folder = Folder(study)
        summary = read_json(folder.summary)
        lines += ["", f"{study}: {summary['answer']}", *(f"  Note: {each}" for each in summary["warnings"])]
        lines.append(f"  {folder.report}")
        tables = [Path(job.output.table) for job in jobs if job.rule.name in ("apply", "join")]
        lines += [f"  {_scored(read_json(account_of(each)))}" for each in tables if each.parent == folder.scored]
        if folder.tracked.exists() and (reason := read_json(folder.tracked)["behind"]):
            lines.append(f"  Tracking is behind: {reason}\n  The results are complete, and the next run catches up.")
    if lines:
        print(*lines, "", f"All studies: {write_index()}. Every fit: skysieve ui", "", sep="\n", file=sys.stderr)


def fail(workflow: Any) -> None:
    _cancel_timers()
    logs = [Path(log) for job in workflow.dag.needrun_jobs() for log in job.log]
    texts = [log.read_text(encoding="utf-8") for log in logs if log.is_file()]
    for message in sorted({text[text.index(ERROR) :] for text in texts if ERROR in text}):
        print(f"\n{message}", file=sys.stderr)
