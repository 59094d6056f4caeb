"""The apply stage: stream one file of a survey through the saved model. A survey of one file is then finished."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from skysieve.catalogues.formats import open_catalogue
from skysieve.champion.stored import data_of, read_champion
from skysieve.champion.survey import needs_of
from skysieve.config.specs import ApplySpec
from skysieve.core.errors import SieveError
from skysieve.core.layout import Folder
from skysieve.stages.finish import finish
from skysieve.surveys.pieces import PieceScoring


def apply(spec: ApplySpec, folder: Folder, workers: int) -> dict[str, Any] | None:
    """Returns the survey's account, unless this is one of its tiles."""
    champion = read_champion(data_of(folder.draft(folder.model)))
    needs = needs_of(spec, champion.recipe.inputs)
    source = open_catalogue(Path(str(spec.file.path)), spec.columns, spec.file.table, needs)
    keep = [*filter(source.find, spec.carried), *spec.keep]
    scoring = PieceScoring(champion, source, spec.model_copy(update={"keep": keep}), workers)

    def with_progress(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        with tqdm(desc=spec.piece.stem, total=source.rows, unit=" rows", unit_scale=True, mininterval=2) as progress:
            for table in tables:
                progress.update(len(table))
                yield table
        if not scoring.totals["rows"] and spec.finish:
            raise SieveError(f"{source.path} is an empty table: it has no rows.")

    scoring.write(spec.piece, with_progress)
    if not spec.finish:
        return None
    try:
        return finish(champion, [spec.piece], spec.finish, folder, workers)
    finally:
        spec.piece.unlink()
