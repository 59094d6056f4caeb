"""Scoring 10 million simulated rows, against pandas with the same champion."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from astropy.table import Table
from catalogues import STARS, stars, study_of, write_millions
from measure import BIN, RIVALS, compare, empty, skysieve, timed
from pyarrow import csv
from real_tables import real

from skysieve.core.files import read_json

ONE_MODEL = {"lightgbm": {}, "random_forest": {"min_samples_leaf": 5}, "gmm_bayes": {"n_components": 3}, "lda": {}}


def _like(frame, seed):
    """A million rows drawn from a catalogue's features, with a little noise so that no two are equal."""
    rng, features = np.random.default_rng(seed), frame.drop(columns="y")
    rows = features.sample(10**6, replace=True, random_state=rng, ignore_index=True)
    rows += 0.02 * features.std().to_numpy() * rng.normal(size=rows.shape)
    return rows.assign(id=rows.index + seed * 10**6)


def _race(name, folder, study, survey, repeats, by_rule=False):
    skysieve(folder, {"s": study})
    champion = read_json(folder / "results/s/summary.json")["champion"]
    members = " + ".join(each["model"] for each in champion.get("members", [champion]))
    out, target = "ours.parquet", "results/s/scored/survey.parquet"

    def rule():
        (folder / target).unlink(missing_ok=True)
        return skysieve(folder, {"s": study | {"apply_to": {"survey": {"data": survey, "keep": ["id"]}}}}, target)

    commands = {
        "skysieve score": [BIN / "skysieve", "score", "results/s", survey, "--output", out, "--keep", "id"],
        "pandas": [sys.executable, RIVALS / "score_with_pandas.py", "results/s/model", survey],
    }
    contenders = {tool: partial(timed, command, folder, True) for tool, command in commands.items()}
    compare(f"{name} ({members})", contenders | ({"skysieve run": rule} if by_rule else {}), repeats)
    if read_json(folder / f"{out}.json")["differs"] != "shares":  # or else ours have been moved
        ours, theirs = (pd.read_parquet(folder / each).iloc[:, 1] for each in (out, "pandas.parquet"))
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def scoring(repeats):
    for name, (kind, frame) in real().items():
        if name in ("RR Lyrae", "HTRU2", "SDSS_MGS"):
            frame.to_parquet((folder := empty("scoring")) / "train.parquet")
            write_millions(folder / "survey.parquet", partial(_like, frame))
            _race(f"default list, {name}", folder, study_of(kind, frame), "survey.parquet", repeats)
    stars(50_000).to_parquet((folder := empty("scoring")) / "stars.parquet")
    write_millions(folder / "survey.parquet", partial(stars, 10**6))
    for model, grid in ONE_MODEL.items():
        _race("one model", folder, STARS | {"models": {model: grid}}, "survey.parquet", repeats, model == "lda")


def formats(repeats):
    stars(50_000).to_parquet((folder := empty("formats")) / "stars.parquet")
    write_millions(folder / "survey.csv", partial(stars, 10**6), csv.CSVWriter)
    Table.from_pandas(stars(10**7, 1).drop(columns="class")).write(folder / "survey.fits")
    for survey in ("survey.csv", "survey.fits"):
        _race(survey, folder, STARS | {"models": {"gmm_bayes": ONE_MODEL["gmm_bayes"]}}, survey, repeats)
    empty("formats")
