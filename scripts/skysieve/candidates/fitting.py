"""Fit a grid's candidates on every fold and on all training rows."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from skysieve.candidates.candidate import Candidate, set_suffix
from skysieve.candidates.judge import Judge, Judged
from skysieve.config.grid import Bundle, Grid, describe
from skysieve.config.models import Params
from skysieve.core.parallel import ordered_map
from skysieve.models.build import settings
from skysieve.models.fitted import Fitted, Prepared, fit, prepare
from skysieve.samples.dataset import Dataset, Samples
from skysieve.tasks.task import Prediction, Task

WHOLE = -1  # in place of a fold: all of the training rows
SHARED_BYTES = 10**8
Places = tuple[int, ...]


@dataclass
class _Fit:
    """Of one bundle on one fold. Each list has the bundle's grid points."""

    start: float
    end: float = 0
    seconds: float = 0
    held_out: list[Prediction] | None = None
    in_sample: list[Prediction] | None = None
    fitted: Fitted | None = None
    reason: str | None = None


class Fitting:
    def __init__(self, grid: Grid, task: Task, data: Dataset) -> None:
        self.grid, self.task, self.data, self.judge = grid, task, data, Judge(task, data)
        self.folds = [WHOLE, *range(data.facts.cv_folds)]
        # The points of a grid have the same rows and inputs, and making those takes longer than a small fit.
        room = SHARED_BYTES // (2 * data.train.X.nbytes) if len(grid.bundles()) > 1 else 0
        self._used = lru_cache(len(self.folds) if room >= len(self.folds) else 1)(self._rows_of)
        self._prepared = lru_cache(room)(self._prepare)

    def _rows_of(self, fold: int) -> Samples:
        train = self.data.train
        return train[(train.fold != fold) & train.fitted]

    def _prepare(self, fold: int, columns: Places, categories: Places, scale: str, native: bool) -> Prepared:
        used = self._used(fold)
        return prepare(used.X, used.y, self.task.classifying, list(columns), list(categories), scale, native)

    def _fit(self, work: tuple[Bundle, int]) -> _Fit:
        (bundle, fold), train, result = work, self.data.train, _Fit(time.time())
        points, used = bundle.points, self._used(fold)
        largest = max(points, key=lambda point: point[str(self.grid.swept_key)]) if points[1:] else points[0]
        own = self.data.recipe_of(bundle.feature_set, bundle.n_features)
        columns = self.data.recipe.places_of(own)
        categories = [columns[each] for each in own.categories]

        def prepared(scale: str, native: bool) -> Prepared:
            scaler, inputs = self._prepared(fold, tuple(columns), tuple(categories), scale, native)
            return scaler, inputs.copy("K")  # an estimator may write to what it is given

        try:
            rows, share = (used.X, used.y.copy(), used.weight.copy()), len(used) / train.fitted.sum()
            fitted = fit(
                self.grid.estimator, largest, rows, self.task.classifying, columns, categories, share, prepared
            )
            result.seconds = time.time() - result.start

            def predict(rows: Samples) -> list[Prediction]:
                return list(map(self.task.from_estimator, fitted.outputs(rows.X, points)))

            result.held_out = predict(self.data.test if fold == WHOLE else train[train.fold == fold])
            if fold == WHOLE:
                result.in_sample, result.fitted = predict(self.judge.sample), fitted
        except MemoryError:
            raise  # the machine's fault, not the candidate's: a retry with more memory may pass
        except Exception as error:
            result.reason = " ".join(f"{type(error).__name__}: {error}".split())[:500]
        result.end = time.time()
        return result

    def _candidate(self, point: Params, bundle: Bundle, place: int, fits: list[_Fit]) -> Candidate:
        grid, classifying = self.grid, self.task.classifying
        # The name leaves out what is the same throughout the grid.
        telling = {key: value for key, value in point.items() if grid.axes[key][1:] or key in grid.model.grid}
        name = " ".join(filter(None, [grid.name, describe(telling), f"n_features={bundle.n_features}"]))
        return Candidate(
            model=grid.name,
            name=name + set_suffix(bundle.feature_set),
            params=point,
            n_features=bundle.n_features,
            feature_set=bundle.feature_set,
            place=place,
            off_centre=grid.off_centre(place),
            estimator=str(grid.model.estimator(classifying)),
            settings=settings(grid.estimator, classifying, point),
            reason=next((each.reason for each in fits if each.reason), None),
            start=min(each.start for each in fits),
            end=max(each.end for each in fits),
        )

    def _out_of_fold(self, parts: list[Prediction]) -> Prediction:
        in_fold_order = np.concatenate([each.values for each in parts])
        values = np.empty_like(in_fold_order)
        values[np.argsort(self.data.train.fold, kind="stable")] = in_fold_order
        return self.task.prediction(values)

    def _collect(self, bundle: Bundle, fits: list[_Fit]) -> Iterator[Judged]:
        whole, *parts = fits
        for index, (point, place) in enumerate(zip(bundle.points, bundle.places, strict=True)):
            candidate = self._candidate(point, bundle, place, fits)
            if candidate.reason and bundle.points[1:]:
                # The largest value may be the only one at fault, as with more neighbours than rows.
                alone = replace(bundle, points=[point], places=[place])
                yield from self._collect(alone, [self._fit((alone, fold)) for fold in self.folds])
            elif candidate.reason:
                yield Judged(candidate)
            else:
                assert whole.held_out and whole.in_sample
                held = [part.held_out[index] for part in parts if part.held_out]
                candidate.fit_seconds = round(whole.seconds, 4)
                out_of_fold = self._out_of_fold(held) if held else None
                judged = self.judge(candidate, whole.held_out[index], whole.in_sample[index], out_of_fold)
                judged.fitted = whole.fitted
                yield judged

    def run(self, bundles: list[Bundle], workers: int) -> Iterator[Judged]:
        results = ordered_map(self._fit, ((bundle, fold) for bundle in bundles for fold in self.folds), workers)
        for bundle in bundles:
            yield from self._collect(bundle, list(islice(results, len(self.folds))))
        next(results, None)  # lets the workers go
