"""The apply stage: stream some tiles of a survey through the saved model. If they are all of it, finish it too."""

import shutil
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from skysieve.champion.champion import Champion
from skysieve.champion.stored import data_of, read_champion
from skysieve.config.specs import ApplySpec, CatalogueFile, pack_name
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, sha256, text_digest
from skysieve.core.layout import Folder
from skysieve.core.parallel import ordered_map
from skysieve.core.records import Seen
from skysieve.stages.finish import finish
from skysieve.surveys.packs import Packs, pieces_of

MOST_FAULTS = 10


def _model_digest(folder: Folder) -> str:
    """By what it was made from, since equal models may be saved as unlike bytes. The fits stand for users' own code."""
    record = folder.record("evaluate")
    fits = read_json(record)["after"] if record.exists() else []
    return text_digest([fits, sha256(folder.made_by), sha256(folder.out_of_fold)])


def _score(packs: Packs, due: list[list[CatalogueFile]], workers: int) -> Seen:
    """A bad tile stops its own pack alone. Many packs get a process each, and a few share the cores in turn."""
    seen, faults, is_many = Seen(), list[str](), len(due) > 2 * workers
    total, unit = (sum(map(len, due)), " tiles") if is_many else (None, " rows")
    with tqdm(desc=packs.spec.store.name, total=total, unit=unit, unit_scale=not is_many, mininterval=2) as progress:

        def counted(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
            for table in tables:
                progress.update(len(table))
                yield table

        def one(at: int) -> Seen | str:
            try:
                return packs.score(due[at], 1, iter) if is_many else packs.score(due[at], workers, counted)
            except SieveError as fault:
                return str(fault)

        for pack, found in zip(due, ordered_map(one, range(len(due)), workers if is_many else 1), strict=True):
            progress.update(len(pack) * is_many)
            faults += found.splitlines() if isinstance(found, str) else []
            seen |= {} if isinstance(found, str) else found
    if faults:
        more = [f"So it is with {len(faults) - MOST_FAULTS:,} more tiles."] * (len(faults) > MOST_FAULTS)
        raise SieveError("\n".join(faults[:MOST_FAULTS] + more))
    return seen


def apply(spec: ApplySpec, folder: Folder, workers: int) -> tuple[dict[str, Any] | None, Seen]:
    """Returns the survey's account, if it is finished here, and the files as they were read."""
    return apply_champion(
        read_champion(data_of(folder.draft(folder.model))), _model_digest(folder), spec, folder, workers
    )


def apply_champion(
    champion: Champion, digest: str, spec: ApplySpec, folder: Folder, workers: int
) -> tuple[dict[str, Any] | None, Seen]:
    packs, seen, due = Packs(champion, spec, digest), Seen(), []
    for pack in spec.packs:
        seen |= (known := packs.remembered(pack) or {})
        due += [] if known else [pack]
    seen |= _score(packs, due, workers) if due else {}
    if not spec.finish:
        return None, seen
    try:
        pieces = pieces_of(spec.store, list(map(pack_name, spec.packs)))
        return finish(champion, pieces, spec.finish, folder, workers), seen
    finally:
        if len(seen) == 1:  # the one file's scores would only double what is on disk
            shutil.rmtree(spec.store)
