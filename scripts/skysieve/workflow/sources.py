"""From sources as the config names them to files, and the jobs that download and match them."""

import os
from pathlib import Path
from typing import Any

from skysieve.catalogues import download, tap
from skysieve.catalogues.folders import files_of
from skysieve.config import specs
from skysieve.config.keys import Matching, MatchKeys, PlaceKeys, Source
from skysieve.config.specs import CatalogueFile
from skysieve.core import records
from skysieve.core.errors import redact
from skysieve.core.layout import Folder
from skysieve.workflow.fingerprint import code
from skysieve.workflow.job import Job, job_of, made_with, slice_of

UNKNOWN_BYTES = 1e8  # of a file that is yet to be downloaded


def _redacted(source: Source) -> Source:
    return source.model_copy(update={key: redact(each) for key in ("url", "tap") if (each := getattr(source, key))})


def with_checksum(file: CatalogueFile) -> CatalogueFile:
    return file.model_copy(update={"sha256": records.content(file.path)})


def pinned(source: Source) -> list[Any]:
    """Local files with their checksums, or else the source itself."""
    if not source.path:
        return [_redacted(source)]
    return list(map(with_checksum, files_of(source.path, source.table)))


class Gathering:
    """What comes before the labelled table, or a survey, can be read. `data` is a survey's own."""

    def __init__(self, folder: Folder, side: str, keys: Matching, data: list[Source], after: list[Job]) -> None:
        self._home, self._remote = folder.downloaded(side), dict[str, Source]()
        self.jobs: dict[tuple[str, str], Job] = {}
        self.files = self._files(data)
        others = [
            specs.OtherCatalogue(**slice_of(each, MatchKeys), name=name, files=self._files(each.data))
            for name, each in keys.match.items()
        ]
        if self._remote:
            wanted = specs.DownloadSpec(**made_with(code("download")), sources=self._remote)
            self.jobs["download", side] = job_of(folder, "download", side, wanted, [], [])
        self.match: Job | None = None
        if others:
            own = made_with(code("match")) | slice_of(keys, PlaceKeys)
            spec = specs.MatchSpec(**own, files=self.files, others=others, out=folder.matched(side))
            self.match = job_of(folder, "match", side, spec, [*after, *self.jobs.values()], [spec.out / "matches.json"])
            self.match.megabytes = (
                sum(map(self.bytes_of, self.files + [f for each in others for f in each.files])) / 1e6
            )
            self.jobs["match", side] = self.match
            self.files = [file.model_copy(update={"matched": spec.out}) for file in self.files]

    def _downloaded(self, source: Source) -> CatalogueFile:
        name = f"{source.identity[:8]}-{download.file_name(source.url or '')}"
        path: Path = tap.answer_of(source) if source.tap else self._home / name
        self._remote[str(path)] = source = _redacted(source)
        return CatalogueFile(path=path, table=source.table, source=str(source.address))

    def _files(self, sources: list[Source]) -> list[CatalogueFile]:
        found = (files_of(each.path, each.table) if each.path else [self._downloaded(each)] for each in sources)
        return [file for files in found for file in files]

    def bytes_of(self, file: CatalogueFile) -> float:
        """It must be the same before the run and during it, when a cluster's node asks again."""
        return UNKNOWN_BYTES if str(file.path) in self._remote else os.path.getsize(file.path)
