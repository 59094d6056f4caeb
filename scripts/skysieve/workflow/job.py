"""A job, and whether it is done."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from skysieve.config.keys import Section
from skysieve.core import records
from skysieve.core.files import canonical
from skysieve.core.layout import Folder, journal_of
from skysieve.workflow.fingerprint import versions


@dataclass(eq=False)
class Job:
    rule: str
    record: Path
    log: Path
    spec: Any
    after: list[Job]
    leaves: list[Path]
    may_leave: dict[Path, Path] = field(default_factory=dict)  # results that only some runs have, by what shows it
    megabytes: float = 0  # of the catalogues that it goes through

    @property
    def made(self) -> list[Path]:
        return self.leaves + [result for result, sign in self.may_leave.items() if sign.exists()]

    @cached_property
    def text(self) -> str:
        return canonical(self.spec.model_dump(mode="json", exclude_defaults=self.rule in ("apply", "match")))


def job_of(folder: Folder, rule: str, part: str, spec: Any, after: list[Job], leaves: list[Path]) -> Job:
    record = folder.record(rule, part)
    return Job(rule, record, folder.log(rule, part), spec, after, [*leaves, journal_of(record)])


def made_with(code_digest: str, *libraries: str) -> dict[str, Any]:
    return {"code": code_digest, "versions": versions(*libraries)}


def slice_of(section: Section, keys: type[Section]) -> dict[str, Any]:
    return {name: getattr(section, name) for name in keys.model_fields}


class Freshness:
    """Which jobs are done, as of the first time that each is asked about."""

    def __init__(self) -> None:
        self._known: dict[Job, bool] = {}

    def is_current(self, job: Job) -> bool:
        if job not in self._known:
            self._known[job] = (
                all(map(self.is_current, job.after))
                and all(map(Path.exists, job.made))
                and records.holds(job.record, job.text, [each.record for each in job.after])
            )
        return self._known[job]
