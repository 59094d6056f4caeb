"""Join the scored pieces of a survey of several files, in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from skysieve.catalogues.kept import Kind, Misfit, convert, settle_kinds
from skysieve.catalogues.source import BATCH_ROWS, Batch
from skysieve.catalogues.writers import write_scored
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json
from skysieve.core.layout import account_of


def _total(accounts: list[dict[str, Any]]) -> dict[str, Any]:
    counted = [key for key in ("rows", "incomplete", "selected", "outside_training") if key in accounts[0]]
    total = accounts[0] | {key: sum(each[key] for each in accounts) for key in counted}
    return total | {
        "sources": [each["sources"][0] for each in accounts],
        **{key: sum((Counter(each[key]) for each in accounts), Counter()) for key in ("not_scored", "missing")},
        "warnings": list(dict.fromkeys(warning for each in accounts for warning in each["warnings"])),
    }


def _batches(pieces: Sequence[Path], names: list[str], wanted: list[str]) -> Iterator[Batch]:
    """Under the first piece's `names`: another file may spell a kept column in another case."""
    for piece in pieces:
        file = pq.ParquetFile(piece, pre_buffer=False)
        own = dict(zip(names, file.schema_arrow.names, strict=True))
        for batch in file.iter_batches(BATCH_ROWS, columns=[own[name] for name in wanted]):
            yield {name: batch[own[name]] for name in wanted}


def join(pieces: Sequence[Path], out: Path, **remarks: Any) -> dict[str, Any]:
    """Returns the joined table's account, with the `remarks`."""
    total = _total([read_json(account_of(piece)) for piece in pieces]) | remarks
    if not total["rows"]:
        raise SieveError(f"All {len(pieces)} files of the survey are empty tables, from {total['sources'][0]} on.")
    schemas = [pq.read_schema(piece) for piece in pieces]
    names = schemas[0].names
    kinds = {field.name: Kind(field.type) for field in schemas[0]}
    # A kept column may have another type in each file, as when pandas saves whole numbers with gaps as floats.
    if mixed := [name for at, name in enumerate(names) if len({schema.types[at] for schema in schemas}) > 1]:
        kinds |= settle_kinds(mixed, _batches(pieces, names, mixed), typed=True, whole=True)
    batches = _batches(pieces, names, names)
    try:
        write_scored((pa.table({n: convert(each[n], kinds[n]) for n in names}) for each in batches), lambda: total, out)
    except Misfit:
        raise SieveError(
            f"The files of the survey give unlike types to the kept columns: {', '.join(mixed)}."
        ) from None
    return total
