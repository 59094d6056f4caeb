"""The jobs that score one survey."""

from pathlib import Path

from skysieve.catalogues.folders import one_file
from skysieve.config import specs
from skysieve.config.keys import Study
from skysieve.core.layout import Folder, account_of, candidates_of, densities_of, follow_up_of, nz_of
from skysieve.surveys.dealing import Pack, deal
from skysieve.surveys.guards import refuse_overwriting, refuse_repeats
from skysieve.workflow.fingerprint import code
from skysieve.workflow.job import Job, job_of, made_with
from skysieve.workflow.sources import Gathering, with_checksum


class SurveyJobs:
    """A small survey is scored and finished in one job. A large one has several, and a last job joins them."""

    def __init__(self, folder: Folder, study: Study, name: str, out: Path, evaluate: Job) -> None:
        self.folder, self.study, self.name, self.keys = folder, study, name, study.apply_to[name]
        self.gathering = Gathering(folder, name, self.keys, self.keys.data, [])
        self.jobs, self._after = dict(self.gathering.jobs), [evaluate, *self.gathering.jobs.values()]
        self._bytes = {str(file.path): self.gathering.bytes_of(file) for file in self.gathering.files}
        finish, leaves = self._finish(out)
        refuse_repeats(self.gathering.files)
        refuse_overwriting(self.gathering.files, leaves)
        sizes = [self._bytes[str(file.path)] for file in self.gathering.files]
        lots = deal(self.gathering.files, sizes, self.keys.job_mb * 1e6)
        self.last = self._join(lots, finish, leaves) if lots[1:] else self._apply(name, lots[0], finish, leaves)

    def _finish(self, out: Path) -> tuple[specs.Finish, list[Path]]:
        """With the files that it leaves."""
        survey, match = self.keys, self.gathering.match
        checked = one_file(survey.verified, "verified") if survey.verified else None
        leaves = [out, account_of(out), self.folder.details(self.name), *[candidates_of(out)] * self.study.classifying]
        leaves += [nz_of(out)] * (self.study.task == "redshift") + [densities_of(out)] * survey.densities
        finish = specs.Finish.of(
            survey,
            out=out,
            verified=checked and with_checksum(checked),
            matched=match and match.spec.out,
            details=self.folder.details(self.name),
        )
        return finish, leaves + [follow_up_of(out)] * bool(survey.follow_up)

    def _add(self, rule: str, part: str, spec: specs.Spec, after: list[Job], leaves: list[Path]) -> Job:
        self.jobs[rule, part] = job_of(self.folder, rule, part, spec, after, leaves)
        return self.jobs[rule, part]

    def _apply(self, part: str, packs: list[Pack], finish: specs.Finish | None, leaves: list[Path]) -> Job:
        own = {"carried": self.study.keep, "packs": packs, "store": self.folder.packs(self.name), "finish": finish}
        spec = specs.ApplySpec.of(self.keys, **made_with(code("apply")), **own)
        leaves = leaves or [spec.store / f"{specs.pack_name(pack)}.json" for pack in packs]
        job = self._add("apply", part, spec, self._after, leaves)
        job.megabytes = sum(self._bytes[str(file.path)] for pack in packs for file in pack) / 1e6
        return job

    def _join(self, lots: list[list[Pack]], finish: specs.Finish, leaves: list[Path]) -> Job:
        after = [self._apply(f"{self.name}+{specs.pack_name(lot[0][:1])[:10]}", lot, None, []) for lot in lots]
        packs = [specs.pack_name(pack) for lot in lots for pack in lot]
        spec = specs.JoinSpec(**made_with(code("join")), store=self.folder.packs(self.name), packs=packs, finish=finish)
        job = self._add("join", self.name, spec, after, leaves)
        job.megabytes = sum(each.megabytes for each in after)
        return job
