"""Score the rows of the study's own table that have no label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from skysieve.catalogues.source import Batch, Source
from skysieve.champion.champion import Champion
from skysieve.config.keys import ApplyKeys
from skysieve.config.specs import CatalogueFile, EvaluateSpec, Finish
from skysieve.core.arrays import Array
from skysieve.core.files import read_json
from skysieve.core.layout import Folder, account_of, candidates_of, nz_of
from skysieve.stages.finish import finish
from skysieve.stages.labelled import open_labelled_file
from skysieve.surveys.candidates import ROW
from skysieve.surveys.pieces import PieceScoring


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


def score_unlabelled(
    champion: Champion, files: list[CatalogueFile], wanted: list[Array], spec: EvaluateSpec, folder: Folder
) -> dict[str, Any] | None:
    """Returns their account, if there are any."""
    keys, pieces, first = ApplyKeys(keep=spec.keep, units=spec.units), list[Path](), 0
    for file, own in zip(files, wanted, strict=True):
        if own.any():
            source = open_labelled_file(file, spec, [champion.recipe.target, *champion.recipe.inputs])
            pieces.append(folder.unlabelled_pieces / f"{len(pieces)}.arrow")
            scoring = PieceScoring(champion, _only(source, own), keys)
            scoring.reserved = (*scoring.reserved, ROW)
            scoring.write(pieces[-1], partial(_numbered, numbers=first + np.flatnonzero(own)), [source], [file.sha256])
        first += len(own)
    out = spec.unlabelled_out
    if pieces:
        return finish(champion, pieces, Finish(out=out, is_unlabelled=True, details=folder.details(out.stem)), folder)
    if account_of(out).exists() and read_json(account_of(out)).get("unlabelled"):  # they have all been labelled since
        for path in (out, candidates_of(out), nz_of(out), account_of(out)):
            path.unlink(missing_ok=True)
    return None
