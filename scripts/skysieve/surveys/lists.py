"""Write a survey's lists of objects: the candidates, and those to follow up."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from skysieve.catalogues.writers import write_csv
from skysieve.config.specs import Finish
from skysieve.core.files import replacing
from skysieve.core.layout import candidates_of, follow_up_of
from skysieve.surveys.candidates import Candidates
from skysieve.surveys.decisions import Decided, Decisions
from skysieve.surveys.follow_up import FollowUp, why_kept
from skysieve.surveys.pieces import Pieces


@dataclass
class Lists:
    candidates: list[pa.Table]  # of each class
    selected: dict[int, int]
    notes: list[str]


def _write(tables: list[pa.Table], path: Path) -> None:
    """Less the kept columns that text cannot hold, such as arrays. `row` leads to them in the scored table."""
    plain = [at for at, kind in enumerate(tables[0].schema.types) if not (kind.num_fields or "binary" in str(kind))]
    with replacing(path) as partial:
        write_csv((each.select(plain) for each in tables), partial)


def write_lists(pieces: Pieces, decisions: Decisions, sample: Decided, spec: Finish) -> Lists:
    if not decisions.cuts:
        if pieces.champion.task.classifying:
            _write([pa.table({"rank": pa.nulls(0)})], candidates_of(spec.out))
        return Lists([], {}, [])
    candidates, follow_up, kept_because = Candidates(decisions), None, None
    if spec.follow_up:
        wanted, target = min(spec.follow_up, pieces.rows), pieces.champion.recipe.target
        if (kept_because := why_kept(follow_up_of(spec.out), target, pieces.identity, wanted)) is None:
            follow_up = FollowUp(sample, wanted)
    for decided in map(decisions, pieces):
        candidates.note(decided)
        if follow_up:
            follow_up.note(decided)
    _write(tables := list(candidates.tables(pieces, spec.is_unlabelled)), candidates_of(spec.out))
    if follow_up:
        _write([follow_up.table(pieces)], follow_up_of(spec.out))
    return Lists(tables, candidates.counts(), candidates.notes() + ([kept_because] if kept_because else []))
