"""The end of `apply` and of `join`: judge a scored survey as a whole, set its thresholds, and write its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skysieve.catalogues.counterparts import counterparts_in
from skysieve.catalogues.writers import write_scored
from skysieve.champion.champion import Champion
from skysieve.config.specs import Finish
from skysieve.core.errors import SieveError, listing
from skysieve.core.files import write_json
from skysieve.core.layout import Folder, densities_of
from skysieve.core.parallel import ordered_map
from skysieve.samples.dataset import Dataset
from skysieve.surveys.account import described, total
from skysieve.surveys.decisions import Decisions
from skysieve.surveys.details import details
from skysieve.surveys.estimate import Estimate
from skysieve.surveys.header import about_scores
from skysieve.surveys.lists import write_lists
from skysieve.surveys.overlap import training_rows
from skysieve.surveys.pieces import IN_TRAINING, Part, Pieces, single
from skysieve.surveys.qp_file import grid_for, write_qp
from skysieve.surveys.redshift_files import write_redshifts
from skysieve.surveys.reference import reference_for
from skysieve.surveys.verified import measure
from skysieve.tasks.wording import by_class

SAMPLE_ROWS = 200_000
UNJUDGED = (
    "These are the saved model's own scores and decisions. The survey's ranges and lists need the whole folder of "
    "a study that this version has run to its end."
)


def _sample(pieces: Pieces) -> Part:
    """Its scored rows, in random order."""
    sample = pieces.take(np.random.default_rng(0).choice(pieces.rows, min(pieces.rows, SAMPLE_ROWS), replace=False))
    return sample[np.flatnonzero(sample.scored)]


def _decide(
    pieces: Pieces, sample: Part, scored: int, data: Dataset, folder: Folder, fraction: float | None
) -> Decisions:
    champion = pieces.champion
    if not len(sample.rows):
        return Decisions(None, {}, None)
    train = data.narrowed(champion.recipe).train
    with ThreadPoolExecutor(1) as pool:
        fitted_on = pool.submit(training_rows, pieces, sample, single(train.X[train.fitted], champion.units))
        reference = reference_for(champion, train, np.load(folder.out_of_fold), sample.withheld)
        estimate = Estimate(champion, reference, sample, scored / len(sample.rows), fraction)
        return Decisions(estimate, {label: estimate.cut(label) for label in champion.task.sought}, fitted_on.result())


def _tables(pieces: Pieces, decisions: Decisions, flags: Counter[str], workers: int = 1) -> Iterator[pa.Table]:
    for table in ordered_map(lambda part: decisions.table(decisions(part)), pieces, workers, fork=False):
        for name in (each for each in ("outside_training", IN_TRAINING) if each in table.column_names):
            flags[name] += pc.sum(table[name]).as_py() or 0
        yield table


def _write_unjudged(pieces: Pieces, account: dict[str, Any], spec: Finish, folder: Folder) -> dict[str, Any]:
    decisions, flags = Decisions(None, {}, None), Counter[str]()
    account |= described(pieces.champion.task, decisions)[0] | {"verified": None, "file": str(spec.out)}
    account["warnings"].append(UNJUDGED)
    about = about_scores(pieces, decisions, account["units"], folder.root.name)
    write_scored(_tables(pieces, decisions, flags), lambda: account | flags, spec.out, about, spec.part_rows)
    return account | flags


def finish(champion: Champion, paths: Sequence[Path], spec: Finish, folder: Folder, workers: int = 1) -> dict[str, Any]:
    """`paths` are the survey's pieces. Returns its account."""
    pieces, task = Pieces(paths, champion), champion.task
    account: dict[str, Any] = total(pieces.accounts) | {
        "positive_fraction": spec.positive_fraction,
        "unlabelled": spec.is_unlabelled,
    }
    if not pieces.rows:
        raise SieveError(
            f"{listing(account['sources'], 3)} is an empty table: it has no rows, or none that pass `where`."
        )
    account["matches"] = counterparts_in(spec.matched).accounts if spec.matched else []
    if not spec.is_judged:
        return _write_unjudged(pieces, account, spec, folder)
    data = Dataset.load(folder.dataset)
    sample, scored = _sample(pieces), pieces.rows - sum(account["not_scored"].values())
    decisions = _decide(pieces, sample, scored, data, folder, spec.positive_fraction)
    figures, notes = described(task, decisions)
    account |= figures | {"verified": None}
    if spec.verified and decisions.cuts:
        measured, more = measure(spec.verified.path, pieces, decisions, data.facts.class_of)
        account["verified"], notes = by_class(task, measured), notes + more
    drawn: dict[str, Any] = {}
    if task.pools_densities:
        account["redshifts"], drawn = write_redshifts(pieces, decisions.estimate, spec)
    if spec.densities:
        write_qp(pieces, grid_for(sample, data.train.y.max()), densities_of(spec.out), workers)
    about = about_scores(pieces, decisions, account["units"], folder.root.name)
    decided, flags = decisions(sample), Counter[str]()
    with ThreadPoolExecutor(1) as pool:  # writing a table keeps only one core busy
        writing = pool.submit(write_lists, pieces, decisions, decided, spec)

        def whole() -> dict[str, Any]:
            lists = writing.result()
            selected = {"selected": by_class(task, lists.selected)} if task.classifying else {}
            return account | flags | selected | {"warnings": account["warnings"] + notes + lists.notes}

        write_scored(_tables(pieces, decisions, flags, workers), whole, spec.out, about, spec.part_rows)
    found = whole() | {"file": str(spec.out)}
    if spec.details:
        drawn |= details(decisions, decided, pieces.kept, writing.result().candidates) if decisions.estimate else {}
        write_json(spec.details, drawn | {"account": found})
    return found
