"""Fit candidates on every fold and on all training rows, and measure them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from skysieve.arrays import Array, evenly
from skysieve.data.dataset import Dataset
from skysieve.fitting.grid import Bundle, swept_key
from skysieve.models.fitted import Fitted, Member, fit
from skysieve.parallel import ordered_map
from skysieve.stats.curves import roc_curves
from skysieve.stats.names import SELECTABLE
from skysieve.stats.scorer import Scorer

IN_SAMPLE_ROWS = 10_000  # the train_ metrics use at most this many
WHOLE = -1  # in place of a fold: all of the training rows


@dataclass
class Scores:
    """Each array has the bundle's grid points along its first axis."""

    held_out: Array
    seconds: float
    in_sample: Array | None = None
    fitted: Fitted | None = None


@dataclass
class Candidate:
    row: dict[str, Any]
    member: Member | None = None
    out_of_fold: Array | None = None
    test: Array | None = None
    replicates: Array | None = None  # of the selectable cv_ metrics, for the paired comparison


class Judge:
    """Turns a candidate's scores into its leaderboard row."""

    def __init__(self, data: Dataset) -> None:
        self.data, train = data, data.train
        self.test = Scorer(data.test.y, data.n_classes, data.test.groups)
        self.cv = Scorer(train.y, data.n_classes, train.groups)
        fitted = np.flatnonzero(train.to_fit)
        self.sample = fitted[evenly(len(fitted), IN_SAMPLE_ROWS)]
        self.in_sample = Scorer(train.y[self.sample], data.n_classes)

    def __call__(self, row: dict[str, Any], test: Array, in_sample: Array | None, oof: Array | None) -> Candidate:
        metrics, replicates = self.test.with_intervals(test), None
        if in_sample is not None:
            metrics |= {f"train_{name}": value for name, value in self.in_sample.values(in_sample).items()}
        if oof is not None:
            metrics |= {f"cv_{name}": value for name, value in self.cv.values(oof).items()}
            drawn = self.cv.replicates(oof)
            replicates = np.array([drawn[name] for name in SELECTABLE[self.data.facts["task"]] if name in drawn])
        curves = roc_curves(self.data.test.y, test) if self.data.n_classes else []
        return Candidate(row | {"status": "ok", "metrics": metrics, "roc": curves}, None, oof, test, replicates)


def fit_candidates(estimator: str, bundles: list[Bundle], data: Dataset, workers: int) -> Iterator[Candidate]:
    train, judge, key = data.train, Judge(data), swept_key(estimator)
    folds = [WHOLE, *range(data.facts["cv_folds"])]

    def score(task: tuple[Bundle, int]) -> Scores | str:
        bundle, fold = task
        largest = max(bundle.points, key=lambda point: point[str(key)]) if bundle.points[1:] else bundle.points[0]
        used, start = (train.fold != fold) & train.to_fit, time.perf_counter()
        try:
            fitted = fit(estimator, largest, bundle.n_features, train.X[used], train.y[used], data.n_classes)
            seconds = time.perf_counter() - start
            if fold != WHOLE:
                return Scores(fitted.scores(train.X[train.fold == fold], bundle.points), seconds)
            in_sample = fitted.scores(train.X[judge.sample], bundle.points)
            return Scores(fitted.scores(data.test.X, bundle.points), seconds, in_sample, fitted)
        except MemoryError:
            raise  # the machine's fault, not the candidate's: a retry with more memory may pass
        except Exception as error:
            return " ".join(f"{type(error).__name__}: {error}".split())[:500]

    def collect(bundle: Bundle, results: list[Any]) -> Iterator[Candidate]:
        rows: list[dict[str, Any]] = [
            {"params": point, "n_features": bundle.n_features, "place": place}
            for point, place in zip(bundle.points, bundle.places, strict=True)
        ]
        reason = next((result for result in results if isinstance(result, str)), None)
        if reason and len(rows) > 1:
            # The largest value may be the only one at fault, as with more neighbours than rows.
            for row in rows:
                alone = Bundle(bundle.n_features, [row["params"]], [row["place"]])
                yield from collect(alone, [score((alone, fold)) for fold in folds])
        elif reason:
            yield Candidate(rows[0] | {"status": "failed", "reason": reason, "metrics": {}, "roc": []})
        else:
            whole, *parts = results
            for index, row in enumerate(rows):
                oof = np.empty((len(train.y), *whole.held_out.shape[2:])) if parts else None
                for fold, part in enumerate(parts):
                    oof[train.fold == fold] = part.held_out[index]  # type: ignore[index]
                row["fit_seconds"] = round(whole.seconds, 4)
                candidate = judge(row, whole.held_out[index], whole.in_sample[index], oof)
                candidate.member = whole.fitted.member(row["params"])
                yield candidate

    results = ordered_map(score, ((bundle, fold) for bundle in bundles for fold in folds), workers)
    for bundle in bundles:
        yield from collect(bundle, list(islice(results, len(folds))))
    next(results, None)  # lets the workers go
