"""The match stage: find the counterparts of the labelled rows, or of a survey's."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from skysieve.config.specs import CatalogueFile, Files, MatchSpec
from skysieve.core.layout import Folder
from skysieve.core.records import Seen, see
from skysieve.stages.fetch import origin_of


def match(spec: MatchSpec, folder: Folder) -> tuple[list[dict[str, Any]], Seen]:
    """Returns each match's account, and the files as they were read."""
    labelled = None if spec.files else Files.read(folder.fetched)
    paths = [file.path for files in (spec.files, *(each.files for each in spec.others)) for file in files]
    with ThreadPoolExecutor(1) as pool:
        seeing = pool.submit(see, paths)
        from skysieve.catalogues.matching import find_counterparts  # scipy takes as long to import as the checksums

        seen = seeing.result()

    def pinned(files: Sequence[CatalogueFile]) -> list[CatalogueFile]:
        return [
            each.model_copy(update={"sha256": seen[str(each.path)][1], "source": origin_of(each)}) for each in files
        ]

    others = [each.model_copy(update={"files": pinned(each.files)}) for each in spec.others]
    found = find_counterparts(labelled.every if labelled else spec.files, spec, spec.position, others, bool(labelled))
    found.save(spec.out)
    if labelled:
        labelled.with_counterparts(spec.out).write(spec.out)
    return found.accounts, seen
