"""The apply stage: stream one file of a survey through the saved model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from tqdm import tqdm

from skysieve.catalogues.formats import open_catalogue
from skysieve.catalogues.writers import write_scored
from skysieve.champion.stored import data_of, read_champion
from skysieve.champion.survey import Scoring, needs_of
from skysieve.config.specs import ApplySpec
from skysieve.core.errors import SieveError


def apply(spec: ApplySpec, model: Path, workers: int) -> dict[str, Any]:
    """Returns the scored table's account."""
    champion = read_champion(data_of(model))
    source = open_catalogue(
        Path(str(spec.file.path)), spec.columns, spec.file.table, needs_of(spec, champion.recipe.inputs)
    )
    keep = [*filter(source.find, spec.carried), *spec.keep]
    scoring = Scoring(champion, source, spec.model_copy(update={"keep": keep}), workers)

    def with_progress(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        with tqdm(desc=spec.out.name, total=source.rows, unit=" rows", unit_scale=True, mininterval=2) as progress:
            for table in tables:
                progress.update(len(table))
                yield table
        if not scoring.totals["rows"] and not spec.is_tile:
            raise SieveError(f"{source.path} is an empty table: it has no rows.")

    scoring.into(lambda tables: write_scored(with_progress(tables), scoring.account, spec.out))
    return scoring.account()
