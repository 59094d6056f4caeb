"""Scoring 10 million simulated rows, against pandas with the same champion."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from astropy.table import Table
from catalogues import STARS, real, stars, study_of, write_millions
from measure import RIVALS, compare, empty, skysieve, timed
from pyarrow import csv

from skysieve.core.files import read_json

ONE_MODEL = {"lightgbm": {}, "random_forest": {"min_samples_leaf": 5}, "gmm_bayes": {"n_components": 3}, "lda": {}}


def _like(frame, seed):
    """A million rows drawn from a catalogue's features, with a little noise so that no two are equal."""
    rng, features = np.random.default_rng(seed), frame.drop(columns="y")
    rows = features.sample(10**6, replace=True, random_state=rng, ignore_index=True)
    rows += 0.02 * features.std().to_numpy() * rng.normal(size=rows.shape)
    return rows.assign(id=rows.index + seed * 10**6)


def _race(name, folder, study, survey, repeats):
    skysieve(folder, {"s": study})
    champion = read_json(folder / "results/s/summary.json")["champion"]
    members = " + ".join(each["model"] for each in champion.get("members", [champion]))
    scored = folder / "results/s/scored/survey.parquet"

    def ours():
        scored.unlink(missing_ok=True)
        return skysieve(
            folder,
            {"s": study | {"apply_to": {"survey": {"data": survey, "keep": ["id"]}}}},
            str(scored.relative_to(folder)),
            memory=True,
        )

    rival = [sys.executable, RIVALS / "score_with_pandas.py", "results/s/model", survey]
    compare(f"{name} ({members})", {"skysieve": ours, "pandas": partial(timed, rival, folder, True)}, repeats)
    if read_json(scored.with_suffix(".parquet.json"))["differs"] != "shares":  # or else ours have been moved
        np.testing.assert_allclose(
            *(pd.read_parquet(each).iloc[:, 1] for each in (scored, folder / "pandas.parquet")), atol=1e-9
        )


def scoring(repeats):
    for name, (kind, frame) in real().items():
        if kind != "multiclass":  # pandas would take many minutes
            frame.to_parquet((folder := empty("scoring")) / "train.parquet")
            write_millions(folder / "survey.parquet", partial(_like, frame))
            _race(f"default list, {name}", folder, study_of(kind, frame), "survey.parquet", repeats)
    stars(50_000).to_parquet((folder := empty("scoring")) / "stars.parquet")
    write_millions(folder / "survey.parquet", partial(stars, 10**6))
    for model, grid in ONE_MODEL.items():
        _race("one model", folder, STARS | {"models": {model: grid}}, "survey.parquet", repeats)


def formats(repeats):
    stars(50_000).to_parquet((folder := empty("formats")) / "stars.parquet")
    write_millions(folder / "survey.csv", partial(stars, 10**6), csv.CSVWriter)
    Table.from_pandas(stars(10**7, 1).drop(columns="class")).write(folder / "survey.fits")
    for survey in ("survey.csv", "survey.fits"):
        _race(survey, folder, STARS | {"models": {"gmm_bayes": ONE_MODEL["gmm_bayes"]}}, survey, repeats)
    empty("formats")
