"""`skysieve score`, which must give what the `apply` rule gives."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import ROOT, survey

import skysieve
from skysieve.core.errors import SieveError
from skysieve.score import score


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "skysieve", "score", *arguments], capture_output=True, text=True)


def files_in(folder):
    return {each: each.stat().st_mtime_ns for each in Path(folder).rglob("*")}


def test_it_writes_what_apply_does_and_leaves_the_study_alone(built):
    study, before = built.path / "results/small", files_in(built.path / "results")
    Path("new/.Scored.FITS.killed.scoring").mkdir(parents=True)
    done = command(study, built.path / "survey.parquet", "--output", "new/Scored.FITS", "--keep", "id")
    assert (done.returncode, done.stderr) == (0, "")
    assert "new/Scored.FITS: 300 rows, 0 not scored" in done.stdout and "estimated share" in done.stdout
    ours, theirs = Table.read("new/Scored.FITS", format="fits"), pd.read_parquet(study / "scored/survey.parquet")
    assert all(np.array_equal(ours[name], theirs[name]) for name in ("id", "probability", "selected"))
    assert Path("new/Scored.candidates.csv").read_text() == (study / "scored/survey.candidates.csv").read_text()
    accounts = [
        json.loads(Path(f"{each}.json").read_text()) for each in ("new/Scored.FITS", study / "scored/survey.parquet")
    ]
    assert accounts[0] | {"file": "", "sources": ""} == accounts[1] | {"file": "", "sources": ""}
    assert ours.meta["STUDY"] == "small" and files_in(built.path / "results") == before
    assert sorted(each.name for each in files_in(".")) == [
        "Scored.FITS",
        "Scored.FITS.json",
        "Scored.candidates.csv",
        "new",
    ]


@pytest.mark.slow
def test_tiles_a_filter_and_a_follow_up_serve_as_in_apply_to(project):
    rows, study = survey(3000, seed=3), project.path / "results/small"
    Path("tiles").mkdir()
    for tile in range(3):
        rows[tile::3].drop(columns="class").to_csv(f"tiles/{tile}.csv", index=False)
    keys = {"data": str(Path("tiles").resolve()), "where": "r < 20"}
    project.study["keep"], project.study["apply_to"] = ["id"], {"v": keys | {"follow_up": 60}}
    project.run("results/small/scored/v.parquet")
    score(str(study), keys | {"follow_up": 60}, Path("out.parquet"), 2)
    found, listed = pd.read_parquet("out.parquet"), pd.read_csv("out.follow_up.csv")
    assert found.equals(pd.read_parquet(study / "scored/v.parquet")) and len(found) == (rows["r"] < 20).sum() < 3000
    assert listed.equals(pd.read_csv(study / "scored/v.follow_up.csv"))
    listed.assign(**{"class": rows.set_index("id")["class"][listed["id"]].to_numpy()}).to_csv(
        "checked.csv", index=False
    )
    assert score(str(study), keys | {"verified": "checked.csv"}, Path("out.parquet"), 1)["verified"]["checked"] == 60


@pytest.mark.parametrize("fault", ["the model alone", "a run that stopped after its split"])
@pytest.mark.slow
def test_without_its_labelled_rows_the_saved_threshold_stands(project, fault):
    study, data = project.path / "results/small", str(project.path / "survey.parquet")
    if fault == "the model alone":
        study = shutil.copytree(study / "model", "copy")
    else:
        project.study["split"] = {"seed": 5}
        project.run("--until", "split")
    account = score(str(study), {"data": data, "positive_fraction": 0.3}, Path("out.parquet"), 1)
    assert pd.read_parquet("out.parquet").equals(skysieve.load(study).predict(data, positive_fraction=0.3))
    assert account["operating_point"] is None and "saved model's own" in account["warnings"][-1]
    with pytest.raises(SieveError, match="`follow_up` needs the folder of a study"):
        score(str(study), {"data": data, "follow_up": 20}, Path("out.parquet"), 1)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_format_gives_its_stored_scores(version):
    with tarfile.open(ROOT / f"tests/stored/{version}/simulated.tar.xz") as archive:
        archive.extractall(filter="data")
    for name, column in (("two-lda", "probability"), ("value-ensemble", "prediction")):
        score(name, {"data": "survey.csv"}, Path("out.parquet"), 1)
        found, stored = (pd.read_parquet(each)[column] for each in ("out.parquet", f"{name}/scored.parquet"))
        np.testing.assert_allclose(found, stored, rtol=1e-5)


@pytest.mark.parametrize(
    ("keys", "out", "message"),
    [
        ({}, "in.csv", "overwrite its own input"),
        ({}, "link.csv", "overwrite its own input"),
        ({"data": "old.candidates.csv"}, "old.fits", "overwrite its own input"),
        ({}, "old.candidates.csv", "is no scored table"),
        ({}, "out.xlsx", "must end in one of: .parquet"),
        ({"data": "im.csv"}, "out.csv", "Did you mean 'in.csv'"),
        ({"data": ["in.csv", "in.csv"]}, "out.csv", "twice"),
        ({"keep": ["idd"]}, "out.csv", "Did you mean 'id'"),
        ({"bins": [0, 1]}, "out.csv", "`bins` is for redshift, not classification"),
        ({"positive_fraction": 2}, "out.csv", "positive_fraction"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(built, keys, out, message):
    for name in ("in.csv", "old.candidates.csv"):
        survey(30).to_csv(name, index=False)
    Path("link.csv").symlink_to("in.csv")
    before = files_in(".")
    with pytest.raises(SieveError, match=message):
        score(str(built.path / "results/small"), {"data": "in.csv"} | keys, Path(out), 1)
    assert files_in(".") == before


def test_the_command_gives_one_line_for_a_mistake():
    survey(30).to_csv("in.csv")
    done = command("results/none", "in.csv", "-o", "out.csv")
    assert done.returncode == 1 and done.stderr.startswith("skysieve error: results/none holds no model.")
    assert len(done.stderr.splitlines()) == 1
