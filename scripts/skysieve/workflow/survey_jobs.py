"""The jobs that score one survey."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from skysieve.config import specs
from skysieve.config.keys import ApplyKeys, Source, Study
from skysieve.core.errors import SieveError
from skysieve.core.layout import Folder, account_of, candidates_of, densities_of, follow_up_of, nz_of
from skysieve.workflow.dealing import Pack, deal
from skysieve.workflow.fingerprint import code
from skysieve.workflow.job import Job, job_of, made_with, slice_of
from skysieve.workflow.sources import Gathering, pinned


class SurveyJobs:
    """A small survey is scored and finished in one job. A large one has several, and a last job joins them."""

    def __init__(self, folder: Folder, study: Study, name: str, out: Path, evaluate: Job) -> None:
        self.folder, self.study, self.name, self.keys = folder, study, name, study.apply_to[name]
        self.gathering = Gathering(folder, name, self.keys, self.keys.data, [])
        self.jobs, self._after = dict(self.gathering.jobs), [evaluate, *self.gathering.jobs.values()]
        self._bytes = {str(file.path): self.gathering.bytes_of(file) for file in self.gathering.files}
        finish, leaves = self._finish(out)
        self._refuse_bad_files(leaves)
        sizes = [self._bytes[str(file.path)] for file in self.gathering.files]
        lots = deal(self.gathering.files, sizes, self.keys.job_mb * 1e6)
        self.last = self._join(lots, finish, leaves) if lots[1:] else self._apply(name, lots[0], finish, leaves)

    def _finish(self, out: Path) -> tuple[specs.Finish, list[Path]]:
        """With the files that it leaves."""
        survey, match = self.keys, self.gathering.match
        checked = pinned(Source.model_validate({"path": survey.verified})) if survey.verified else []
        if checked[1:]:
            raise SieveError(f"`verified: {survey.verified}` matches {len(checked)} files. Name one.")
        keys = survey.model_dump(include={"positive_fraction", "follow_up", "bins", "weight", "densities", "part_rows"})
        leaves = [out, account_of(out), self.folder.details(self.name), *[candidates_of(out)] * self.study.classifying]
        leaves += [nz_of(out)] * (self.study.task == "redshift") + [densities_of(out)] * survey.densities
        keys |= {"verified": checked[0] if checked else None, "matched": match and match.spec.out}
        return specs.Finish(out=out, **keys), leaves + [follow_up_of(out)] * bool(survey.follow_up)

    def _refuse_bad_files(self, leaves: list[Path]) -> None:
        (path, _), count = Counter((str(file.path), file.table) for file in self.gathering.files).most_common(1)[0]
        if count > 1:
            raise SieveError(f"The survey '{self.name}' lists {path} twice.")
        made = [each for leaf in leaves for each in (leaf.iterdir() if leaf.is_dir() else [leaf]) if each.exists()]
        sizes = {each.stat().st_size for each in made}
        for path in (path for path, size in self._bytes.items() if size in sizes):
            if own := next((each for each in made if os.path.samefile(each, path)), None):
                raise SieveError(f"Scoring '{self.name}' would overwrite its own input, {own}. Give it another name.")

    def _add(self, rule: str, part: str, spec: specs.Spec, after: list[Job], leaves: list[Path]) -> Job:
        self.jobs[rule, part] = job_of(self.folder, rule, part, spec, after, leaves)
        return self.jobs[rule, part]

    def _apply(self, part: str, packs: list[Pack], finish: specs.Finish | None, leaves: list[Path]) -> Job:
        survey = self.keys
        keys: dict[str, Any] = made_with(code("apply")) | slice_of(survey, ApplyKeys) | {"where": survey.where}
        keys["keep"] = survey.keep + ([survey.weight] if survey.weight else [])
        keys |= {"positive_fraction": None, "carried": self.study.keep}  # a piece has the labelled table's shares
        spec = specs.ApplySpec(**keys, packs=packs, store=self.folder.packs(self.name), finish=finish)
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
