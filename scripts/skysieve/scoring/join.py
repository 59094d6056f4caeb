"""Join the scored pieces of a survey of several files, in order."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from skysieve.files import read_json, write_json
from skysieve.layout import account_of
from skysieve.readers.source import BATCH_ROWS
from skysieve.scoring.writers import WRITERS


def _common(kinds: set[pa.DataType]) -> pa.DataType:
    """A kept column may have another type in each file. Text holds what no kind of number can."""
    if len(kinds) == 1:
        return kinds.pop()
    if all(map(pa.types.is_signed_integer, kinds)):
        return pa.int64()
    numeric = all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in kinds)
    return pa.float64() if numeric and any(map(pa.types.is_floating, kinds)) else pa.string()


def join(pieces: Sequence[Path], out: Path) -> None:
    schemas = [pq.read_schema(piece) for piece in pieces]
    schema = pa.schema(
        [(fields[0].name, _common({each.type for each in fields})) for fields in zip(*schemas, strict=True)]
    )
    batches = (batch for piece in pieces for batch in pq.ParquetFile(piece, pre_buffer=False).iter_batches(BATCH_ROWS))
    WRITERS[out.suffix[1:]]((pa.table(batch.columns, names=schema.names).cast(schema) for batch in batches), out)
    accounts = [read_json(account_of(piece)) for piece in pieces]
    total = {
        key: sum(each[key] for each in accounts)
        for key in ("rows", "selected", "outside_training")
        if key in accounts[0]
    }
    total |= {"file": str(out), "sources": [each["sources"][0] for each in accounts]}
    total["not_scored"] = sum((Counter(each["not_scored"]) for each in accounts), Counter())
    write_json(account_of(out), accounts[0] | total, indent=1)
