"""
A quiet terminal, through Snakemake's logger interface: progress, the leader so far, and the answer or the cause.

Snakemake imports this for every workflow, before the Snakefile has chosen which skysieve to use. So it imports none,
and workflow/closing.py speaks to it through these attributes of a log record:

- `leader`, at the start: a function from a finished fit job's study and part to that study's leader.
- `closing`: the record is text for the user.
- `explained`: the logs of the failed jobs whose causes that text gives.
"""

import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_skysieve.progress import Progress

VERBOSE = "SKYSIEVE_VERBOSE"
IDLE = "Nothing to be done"


class LogHandler(LogHandlerBase):
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.held: list[logging.LogRecord] = []  # until it is known whether the user needs them
        self.progress: Progress | None = None
        self.leader: Callable[[str, str], str | None] = lambda study, part: None
        self.fits: dict[int, Any] = {}  # their wildcards, by job
        self.explained: list[str] = []
        if self.writes_to_stream:
            # The jobs' own bars go under ours and then vanish. In a pipe they would be noise.
            os.environ |= {"TQDM_POSITION": "1", "TQDM_LEAVE": ""} if sys.stderr.isatty() else {"TQDM_DISABLE": "1"}

    @property
    def writes_to_stream(self) -> bool:
        """If not, Snakemake shows its own log."""
        asked = self.common_settings
        return not (os.environ.get(VERBOSE) or asked.verbose or asked.dryrun or asked.debug_dag or asked.printshellcmds)

    def emit(self, record: logging.LogRecord) -> None:
        if not self.writes_to_stream:
            return
        about, event = vars(record), getattr(record, "event", None)
        if "leader" in about:
            self.leader, self.progress = about["leader"], Progress()
        elif "closing" in about:
            self._end_progress()
            self.explained += about.get("explained", [])
            print(record.getMessage(), file=sys.stderr, flush=True)
        elif event == LogEvent.JOB_INFO and about["rule_name"] == "fit":
            self.fits[about["jobid"]] = about["wildcards"]
        elif event == LogEvent.JOB_FINISHED and self.progress and (fit := self.fits.get(about["job_id"])):
            self.progress.lead(self.leader(fit["study"], fit["part"]))
        elif event == LogEvent.PROGRESS and self.progress:
            self.progress.show(about["done"], about["total"])
        elif not self.progress or record.levelno >= logging.WARNING:
            self.held.append(record)

    def _end_progress(self) -> None:
        if self.progress:
            self.progress.close()

    def _last_words(self) -> list[str]:
        if self.progress and self.progress.is_complete:  # a job that failed was tried again
            return []
        failed = [vars(each) for each in self.held if getattr(each, "event", None) == LogEvent.JOB_ERROR]
        if silent := [each for each in failed if not set(map(str, each["log"])) & set(self.explained)]:
            which = ", ".join(dict.fromkeys(str((each["log"] or [each["rule_name"]])[0]) for each in silent))
            return [
                f"skysieve error: a job stopped without a message ({which}). It was interrupted, ran out of memory or "
                "time, or failed to start. Finished results are kept. `skysieve run --verbose` shows more."
            ]
        if failed:
            return []
        faults = [each for each in self.held if each.levelno >= logging.ERROR]
        idle = [each for each in self.held if each.getMessage().startswith(IDLE)]
        # With no run, the command was one such as --unlock or --report, and Snakemake's words are its result.
        return [self.format(each) for each in faults or idle or ([] if self.progress else self.held)]

    def close(self) -> None:
        self._end_progress()
        for line in self._last_words():
            print(line, file=sys.stderr, flush=True)
        self.held.clear()
        super().close()
