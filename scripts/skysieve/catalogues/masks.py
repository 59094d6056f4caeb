"""astropy saves the mask of a column `a` beside it, as `a.mask`, in the formats that it writes without loss."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.source import Batch, Source


def _masked(column: pa.Array, mask: pa.Array | None) -> pa.Array:
    return column if mask is None or mask.type != pa.bool_() else pc.if_else(mask, None, column)


def with_side_masks(source: Source) -> Source:
    known = set(source.names)
    beside = {re.sub(r"\.mask(?=(\[\d+\])?$)", "", name): name for name in source.names if ".mask" in name}
    masks = {name: mask for name, mask in beside.items() if name in known and name != mask}

    def read(names: Sequence[str]) -> Iterator[Batch]:
        for batch in source.batches([*names, *(masks[name] for name in names if name in masks)]):
            yield {name: _masked(batch[name], batch.get(masks.get(name, ""))) for name in names}

    return replace(source, read=read) if masks else source
