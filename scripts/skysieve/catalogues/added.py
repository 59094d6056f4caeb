"""Columns that are not in a table's own file: a partition's keys, and those of its counterparts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from skysieve.catalogues.source import Batch, Source

Maker = Callable[[int, int], pa.Array]  # gives a column from one row of the table up to another


def with_columns(source: Source, makers: Mapping[str, Maker], unlisted: Collection[str] = ()) -> Source:
    def read(names: Sequence[str]) -> Iterator[Batch]:
        own, start = [name for name in names if name not in makers] or source.names[:1], 0
        for batch in source.batches(own):
            stop = start + len(batch[own[0]])
            added = {name: makers[name](start, stop) for name in names if name in makers}
            batch |= added if source.typed else {name: each.cast(pa.string()) for name, each in added.items()}
            yield {name: batch[name] for name in names}
            start = stop

    listed = [name for name in makers if name not in unlisted]
    return replace(source, names=source.names + listed, unlisted=[*source.unlisted, *unlisted], read=read)


def with_keys(source: Source, keys: Mapping[str, Any]) -> Source:
    def repeating(value: Any) -> Maker:
        return lambda start, stop: pa.repeat(value, stop - start)

    makers = {name: repeating(value) for name, value in keys.items() if not source.find(name)}
    return with_columns(source, makers) if makers else source
