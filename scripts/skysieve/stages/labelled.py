"""labelled.parquet: an honest prediction for each labelled row, and which labels are probably wrong."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from skysieve.catalogues.kept import beside, convert, settle_kinds
from skysieve.catalogues.opening import open_file
from skysieve.catalogues.source import Source
from skysieve.catalogues.tables import having
from skysieve.champion.champion import Champion, spread
from skysieve.config.specs import CatalogueFile, EvaluateSpec
from skysieve.core.arrays import Array
from skysieve.samples.dataset import Dataset


def open_labelled_file(file: CatalogueFile, spec: EvaluateSpec, needed: list[str]) -> Source:
    source = open_file(file, spec.columns, having(needed))
    having(spec.keep)(source)
    return source


def read_kept(files: Sequence[CatalogueFile], spec: EvaluateSpec, needed: list[str]) -> pa.Table:
    """The target as written and the `keep` columns, of every row that was read."""
    sources = [open_labelled_file(file, spec, needed) for file in files]
    names, batches = list(dict.fromkeys(map(sources[0].column, [*spec.keep, needed[0]]))), []
    for source in sources:
        own = [
            {name: each[source.column(name)] for name in names}
            for each in source.batches(list(map(source.column, names)))
        ]
        kinds = settle_kinds(names, own, source.typed, whole=True)
        batches += [{name: convert(each[name], kinds[name]) for name in names} for each in own]
    kinds = settle_kinds(names, batches, typed=True, whole=True)  # each file may have its own
    return pa.concat_tables(pa.table({name: convert(each[name], kinds[name]) for name in names}) for each in batches)


def labelled_table(champion: Champion | None, data: Dataset, values: Array | None, kept: pa.Table) -> pa.Table:
    """`values` are the calibrated predictions of the training rows, out of fold, and then of the test rows."""
    row, y = (np.concatenate([getattr(each, name) for each in (data.train, data.test)]) for name in ("row", "y"))
    is_test, fold = np.arange(len(row)) >= len(data.train), np.concatenate([data.train.fold, data.test.fold])
    columns = {
        "row": row,
        "split": np.where(is_test, "test", "train"),
        "fold": pa.array(fold, mask=is_test | (not champion)),
    }
    if champion and values is not None:
        prediction = champion.task.prediction(values)
        columns |= {name: spread(each, None) for name, each in champion.decided(prediction).items()}
        columns["suspect"] = champion.task.suspect(y, prediction)
        columns |= {"training_data": pa.repeat("simulated", len(row))} if champion.simulated else {}
    return beside(dict(zip(kept.column_names, kept.take(row).columns, strict=True)), pa.table(columns)).take(
        np.argsort(row)
    )
