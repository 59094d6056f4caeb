"""The published numbers, on the real data."""

import json

import pandas as pd
import pytest
import yaml
from helpers import ROOT, SHARED, Project, run_stages, shared

CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())


def built_in(name, models, **changes):
    study = CONFIG["studies"][name]
    models = {model: study["models"][model] for model in models}
    return run_stages(name, [str(shared("data"))], **study | {"models": models} | changes)[1:]


def expected():
    return pd.read_csv(shared("reference/rrlyrae_expected.csv")).dropna(subset="tolerance")


def assert_reference_rows(board):
    rows = expected().merge(board, on=["model", "params", "n_features"], suffixes=("", "_ours"))
    assert len(rows) == 51
    for metric in ("completeness", "contamination"):
        missed = rows[~((rows[metric] - rows[f"{metric}_ours"]).abs() <= rows["tolerance"])]
        assert missed.empty, missed[["model", "params", "n_features", metric, f"{metric}_ours"]].to_string()


@pytest.mark.slow
def test_rr_lyrae():
    summary, board = built_in("rrlyrae", set(expected()["model"]), cv_folds=0)
    assert summary["classes"] == {"0": 92_658, "1": 483} and summary["n_test"] == 23_286
    assert_reference_rows(board)


def test_the_labs_three_numbers():
    _, board = built_in("heights", ["logistic"])
    rows = {point["C"]: row for _, row in board.iterrows() if (point := json.loads(row["params"]))["scale"] == "none"}
    found = [rows[1]["accuracy"], rows[1]["cv_accuracy"], rows[0.001]["accuracy"]]
    assert found == pytest.approx([0.9252, 0.917067, 0.9256], abs=1e-6)


def test_stars_and_galaxies():
    summary, board = built_in("star_galaxy", ["gaussian_nb"])
    assert summary["rows"]["read"] == 14_800 and board["accuracy"][0] == pytest.approx(0.995, abs=0.003)


def test_the_forests_photometric_redshifts():
    _, board = built_in("photoz", ["random_forest"], cv_folds=0)
    (row,) = board[board["params"].str.contains('"max_depth": 12')].itertuples()
    assert [row.rms, row.mae] == pytest.approx([0.0206, 0.0159], abs=5e-5)


@pytest.mark.slow
def test_the_four_studies_end_to_end(tmp_path):
    shared("data")
    project = Project(tmp_path, CONFIG | {"data_dirs": [str(SHARED / "data")]})
    output = project.run("--cores", "8").stdout
    assert_reference_rows(project.leaderboard("rrlyrae"))
    for name in CONFIG["studies"]:
        board = project.leaderboard(name)
        assert f"{name}: The best of" in output and board["champion"].sum() == 1 and (board["status"] == "ok").all()
        assert len(project.runs(study=name)) == len(board) + 4
    assert project.leaderboard("photoz")["rms"][0] < 0.0206
