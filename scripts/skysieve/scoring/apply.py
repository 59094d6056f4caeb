"""The apply stage: stream one catalogue through the champion."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from skysieve.errors import SieveError
from skysieve.files import write_json
from skysieve.layout import account_of
from skysieve.parallel import ordered_map
from skysieve.readers.formats import open_catalogue
from skysieve.readers.source import Batch
from skysieve.scoring.champion import Champion
from skysieve.scoring.kept import Misfit, convert, settle_types
from skysieve.scoring.writers import WRITERS


def apply(spec: dict[str, Any], scorer: Path, out: Path, workers: int) -> None:
    champion: Champion = pickle.loads(scorer.read_bytes())
    fraction = spec["positive_fraction"]
    if fraction is not None and not champion.cuts:
        raise SieveError("`positive_fraction` needs two classes. Name one as `positive`, or leave it out.")
    source = open_catalogue(Path(spec["path"]), spec["columns"])
    inputs = {name: source.column(name) for name in champion.recipe.placeholders}
    keep = list(dict.fromkeys(map(source.column, spec["keep"])))
    totals, reasons = Counter[str](), Counter[str]()

    def score(kinds: dict[str, pa.DataType], batch: Batch) -> pa.Table:
        table = champion.score({name: batch[own] for name, own in inputs.items()}, fraction)
        taken = {name.casefold() for name in table.column_names}
        for name in reversed(keep):
            title = f"input_{name}" if name.casefold() in taken else name
            table = table.add_column(0, title, convert(batch[name], kinds.get(name)))
        return table

    def scored(sample: Iterable[Batch]) -> Iterator[pa.Table]:
        kinds = settle_types(sample) if keep and not source.typed else {}
        totals.clear()
        reasons.clear()
        with tqdm(desc=out.name, total=source.rows, unit=" rows", unit_scale=True, mininterval=2) as progress:
            batches = source.batches([*inputs.values(), *keep])
            for table in ordered_map(partial(score, kinds), batches, workers, fork=not champion.streamlined):
                totals["rows"] += len(table)
                for flag in {"selected", "outside_training"} & set(table.column_names):
                    totals[flag] += pc.sum(table[flag]).as_py() or 0
                for each in table["reason"].drop_null().value_counts().to_pylist():
                    reasons[each["values"]] += each["counts"]
                progress.update(len(table))
                yield table
        if not totals["rows"]:
            raise SieveError(f"{source.path} is an empty table: it has no rows.")

    write = WRITERS[out.suffix[1:]]
    try:  # the first rows nearly always tell the kept columns' types, which spares a pass through the file
        write(scored(islice(source.batches(keep), 1)), out)
    except Misfit:
        write(scored(source.batches(keep)), out)
    facts = {
        "file": str(out),
        "sources": [spec["path"]],
        **totals,
        "not_scored": reasons,
        "simulated": champion.simulated,
    }
    facts |= {"positive_fraction": fraction, "operating_point": champion.operating_point(fraction)}
    write_json(account_of(out), facts, indent=1)
