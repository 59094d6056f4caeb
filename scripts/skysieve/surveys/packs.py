"""Score a few tiles together, and remember that they were. A pack is scored again only if something of it changes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa

from skysieve.catalogues.counterparts import counterparts_in
from skysieve.catalogues.opening import open_file
from skysieve.catalogues.source import BATCH_ROWS, Batch, Source
from skysieve.catalogues.tables import end_to_end
from skysieve.champion.champion import Champion
from skysieve.champion.survey import needs_of
from skysieve.config.specs import ApplySpec, CatalogueFile, pack_name
from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, text_digest, write_json
from skysieve.core.records import Seen, see, unchanged
from skysieve.features.survey_filter import filtered
from skysieve.surveys.pieces import PieceScoring, Through


def _pooled(source: Source, names: Sequence[str]) -> Source:
    """Small tiles, read once and put in large batches. A model takes as long over 200 rows as over 2,000."""
    pools: list[Batch] = []
    for _, alike in groupby(source.batches(names), lambda batch: [each.type for each in batch.values()]):
        table = pa.concat_tables(map(pa.table, alike)).combine_chunks()
        pools += [dict(zip(each.column_names, each.columns, strict=True)) for each in table.to_batches(BATCH_ROWS)]
    return replace(source, read=lambda wanted: ({name: each[name] for name in wanted} for each in pools))


class Packs:
    def __init__(self, champion: Champion, spec: ApplySpec, model: str) -> None:
        """`model` is a digest of the champion."""
        self.champion, self.spec = champion, spec
        self.made_with = [model, spec.model_dump(mode="json", exclude={"packs", "finish"})]

    def _digest(self, pack: list[CatalogueFile]) -> str:
        matched = pack[0].matched and counterparts_in(pack[0].matched).digest(pack)
        return text_digest([self.made_with, [each.model_dump(mode="json") for each in pack], matched])

    def _listing(self, pack: list[CatalogueFile]) -> Path:
        return self.spec.store / f"{pack_name(pack)}.json"

    def remembered(self, pack: list[CatalogueFile]) -> Seen | None:
        """Its files as they were, if its scores still stand."""
        if not (path := self._listing(pack)).exists() or (listing := read_json(path))["digest"] != self._digest(pack):
            return None
        is_whole = all((self.spec.store / name).exists() for name in listing["pieces"])
        return listing["files"] if is_whole and unchanged(listing["files"]) else None

    def _open(self, pack: list[CatalogueFile]) -> list[Source]:
        sources, faults, needs = [], [], needs_of(self.spec, self.champion.recipe.inputs)
        for file in pack:
            try:
                sources.append(open_file(file, self.spec.columns, needs))
            except SieveError as fault:
                faults.append(str(fault))
        if faults:
            raise SieveError("\n".join(faults))
        return sources

    def _piece(self, parts: list[Source], path: Path, seen: Seen, workers: int, through: Through) -> None:
        spec, source = self.spec, end_to_end(parts)
        keys = spec.model_copy(update={"keep": [*filter(source.find, spec.carried), *spec.keep]})
        source = filtered(source, spec.where, self.champion.recipe) if spec.where else source
        scoring = PieceScoring(self.champion, source, keys, workers)
        scoring.source = _pooled(source, scoring.needed) if parts[1:] else source
        scoring.write(path, through, parts, [seen[str(each.path)][1] + (spec.where or "") for each in parts])

    def score(self, pack: list[CatalogueFile], workers: int, through: Through) -> Seen:
        (path := self._listing(pack)).unlink(missing_ok=True)
        seen, pieces = see((file.path for file in pack), self.spec.checksums), list[str]()

        def layout(source: Source) -> Any:
            return source.names, source.units, source.typed

        for _, parts in groupby(self._open(pack), layout):
            pieces.append(f"{path.stem}.{len(pieces)}.arrow")
            self._piece(list(parts), self.spec.store / pieces[-1], seen, workers, through)
        write_json(path, {"digest": self._digest(pack), "files": seen, "pieces": pieces})
        return seen


def pieces_of(store: Path, packs: Sequence[str]) -> list[Path]:
    """Of a whole survey. What is left of packs that it no longer has is removed."""
    current = set(packs)
    for path in (each for each in list(store.iterdir()) if each.name.split(".")[0] not in current):
        path.unlink()
    return [store / name for pack in packs for name in read_json(store / f"{pack}.json")["pieces"]]
