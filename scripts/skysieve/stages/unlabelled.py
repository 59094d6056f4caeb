"""Score the rows of the study's own table that have no label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.formats import open_catalogue
from skysieve.catalogues.source import Batch, Source
from skysieve.catalogues.tables import having
from skysieve.catalogues.writers import write_scored
from skysieve.champion.champion import Champion
from skysieve.champion.survey import Scoring
from skysieve.config.keys import ApplyKeys
from skysieve.config.specs import CatalogueFile, EvaluateSpec
from skysieve.core.arrays import Array
from skysieve.core.files import read_json
from skysieve.core.layout import Folder, account_of
from skysieve.stages.join import join

ROW = "row"


def _only(source: Source, wanted: Array) -> Source:
    def read(names: Sequence[str]) -> Iterator[Batch]:
        start = 0
        for batch in source.batches(names):
            own = wanted[start : (start := start + len(batch[names[0]]))]
            if own.any():
                yield {name: column.filter(own) for name, column in batch.items()}

    return replace(source, read=read, rows=int(wanted.sum()))


def _numbered(tables: Iterator[pa.Table], numbers: Array) -> Iterator[pa.Table]:
    for table in tables:
        yield table.add_column(0, ROW, pa.array(numbers[: len(table)]))
        numbers = numbers[len(table) :]


def _score_file(champion: Champion, source: Source, keys: ApplyKeys, wanted: Array, first: int, out: Path) -> None:
    scoring = Scoring(champion, _only(source, wanted), keys, reserved=[ROW])
    scoring.into(lambda tables: write_scored(_numbered(tables, first + np.flatnonzero(wanted)), scoring.account, out))


def open_labelled_file(file: CatalogueFile, spec: EvaluateSpec, needed: list[str]) -> Source:
    source = open_catalogue(file.path, spec.columns, file.table, having(needed))
    having(spec.keep)(source)
    return source


def score_unlabelled(
    champion: Champion, files: list[CatalogueFile], wanted: list[Array], spec: EvaluateSpec, folder: Folder
) -> dict[str, Any] | None:
    """Returns their account, if there are any."""
    keys, pieces, first = ApplyKeys(keep=spec.keep, units=spec.units), list[Path](), 0
    for file, own in zip(files, wanted, strict=True):
        if own.any():
            source = open_labelled_file(file, spec, [champion.recipe.target, *champion.recipe.inputs])
            pieces.append(folder.unlabelled_pieces / f"{len(pieces)}.parquet")
            _score_file(champion, source, keys, own, first, pieces[-1])
        first += len(own)
    out = spec.unlabelled_out
    if pieces:
        return join(pieces, out, unlabelled=True) | {"file": str(out)}
    if account_of(out).exists() and read_json(account_of(out)).get("unlabelled"):  # they have all been labelled since
        out.unlink(missing_ok=True)
        account_of(out).unlink()
    return None
