import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from astropy.table import Table
from helpers import run_stages, survey

from skysieve.catalogues import binary, lines, records
from skysieve.config.specs import ApplySpec
from skysieve.core.errors import SieveError
from skysieve.core.layout import Folder
from skysieve.stages.apply import apply


@pytest.fixture
def model(built):
    shutil.copytree(built.path / "results", "results")
    return Folder("small")


def score(model, path, out="out.parquet", keep=(), fraction=None, workers=1):
    finish = {"out": out, "positive_fraction": fraction}
    apply(ApplySpec(packs=[[{"path": path}]], store="packs", keep=keep, finish=finish), model, workers)
    return json.loads(Path(f"{out}.json").read_text())


def test_every_row_comes_back_in_order_with_a_score_or_a_reason(model):
    frame = survey(50, seed=2).astype({"g": object})
    frame.loc[1:5, "g"] = [None, 99.0, "faint", 5.0, 1e39]
    frame.loc[6:7, list("uriz")], frame.loc[7, "g"] = np.nan, "faint"
    frame.to_csv("in.csv", index=False)
    account = score(model, "in.csv", keep=["ID"])
    out = pq.read_table("out.parquet").to_pydict()
    assert list(out)[:3] == ["id", "probability", "selected"] and out["id"] == list(range(50))
    assert out["missing"][:7] == [None, "g", None, "g", None, "g", "r, u, i, z"]
    assert out["reason"][:9] == [None] * 6 + ["missing r", "text in g", None]
    assert [each is None for each in out["probability"]] == [each is not None for each in out["reason"]]
    assert out["outside_training"][:5] == [False, False, True, False, True]
    assert account["rows"] == 50 and account["not_scored"] == {"missing r": 1, "text in g": 1}


@pytest.mark.parametrize("form", ["parquet", "fits", "csv"])
def test_chunks_and_workers_change_nothing(model, form, monkeypatch):
    frame = survey(1000, seed=2)
    {"fits": Table.from_pandas(frame).write, "csv": frame.to_csv, "parquet": frame.to_parquet}[form](f"in.{form}")
    score(model, f"in.{form}", "whole.parquet", ["id"])
    for module in (binary, records):
        monkeypatch.setattr(module, "BATCH_ROWS", 77)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 5000)
    score(model, f"in.{form}", keep=["id"], workers=2)
    assert pq.ParquetFile("out.parquet").num_row_groups > 10
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), pd.read_parquet("whole.parquet"))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("last", "kind"), [("7", "int64"), (" NaN", "int64"), ("2.5", "double"), ("007", "string")])
def test_a_kept_column_takes_the_type_that_its_last_row_needs(model, last, kind, workers, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 2000)
    survey(200).assign(n=[*range(199), last]).to_csv("in.csv", index=False)
    account = score(model, "in.csv", keep=["n"], workers=workers)
    kept = pq.read_table("out.parquet")["n"]
    assert str(kept.type) == kind and len(kept) == account["rows"] == 200
    assert str(kept[-1].as_py()) == last.replace(" NaN", "None")


@pytest.mark.parametrize("form", ["parquet", "fits", "csv"])
def test_ids_and_text_survive_in_every_format(model, form):
    kept = {"long": [2**63 - 1, 1237648704577142823], "longer": [2**64 - 2, 3], "longest": [10**25 + 1, 1]}
    kept |= {"zeros": ["007", "010"], "name": ["=HYPERLINK(1)", "a, b"], "ra": [-1.5, 2.25]}
    survey(2).assign(**kept, **dict.fromkeys("uri", [20.0, np.nan]), selected=[1, 2]).to_csv("in.csv", index=False)
    score(model, "in.csv", f"out.{form}", [*kept, "selected"])
    if form == "fits":
        table = Table.read("out.fits", character_as_bytes=False)
        out = {name: table[name].tolist() for name in table.colnames}
    else:
        out = (pd.read_csv("out.csv", dtype=str) if form == "csv" else pd.read_parquet("out.parquet")).to_dict("list")
    if form == "csv":
        kept["name"][0] = "'=HYPERLINK(1)"
    assert {name: list(map(str, out[name])) for name in kept} == {k: list(map(str, v)) for k, v in kept.items()}
    assert pd.isna(out["probability"][1]) and out["reason"][1] == "missing r" and "input_selected" in out


def test_positive_fraction_matches_the_survey():
    stars = survey(200_000, seed=3)
    variable = stars["class"] == "variable"
    pd.concat([stars[variable][:1500], stars[~variable][:15_000]]).to_csv("stars.csv", index=False)
    folder, _, _ = run_stages(models={"gmm_bayes": {"n_components": 3}}, operating_point={"max_contamination": 0.15})
    survey(100_000, seed=4).to_parquet("in.parquet")
    account = score(folder, "in.parquet", keep=["class"], fraction=0.02)
    out = pd.read_parquet("out.parquet")
    assert out["probability"].mean() == pytest.approx(0.02, rel=0.1)
    found = (out["class"][out["selected"]] == "star").mean()
    assert found == pytest.approx(account["operating_point"]["expected_contamination"], abs=0.04)


def test_a_survey_that_lacks_a_column_says_which(model):
    survey(10).rename(columns={"g": "gg"}).to_parquet("in.parquet")
    with pytest.raises(SieveError, match="no column 'g'. Did you mean 'gg'"):
        score(model, "in.parquet")


@pytest.mark.slow
def test_the_registered_model_gives_what_apply_wrote(project):
    project.run()  # the store follows the copied folder
    script = """if True:
        import sys
        sys.path = [each for each in sys.path if not each.endswith("scripts")]  # as if skysieve were not installed
        import mlflow, pandas as pd
        model = mlflow.pyfunc.load_model("models:/small@champion")
        assert model.metadata.signature.inputs.input_names() == list("gruiz")
        model.predict(pd.read_parquet("survey.parquet")).to_parquet("again.parquet")
    """
    subprocess.run([sys.executable, "-c", script], cwd=project.path, check=True)
    written = pd.read_parquet(project.path / "results/small/scored/survey.parquet")
    again = pd.read_parquet(project.path / "again.parquet").astype(written.dtypes[["reason", "missing"]])
    pd.testing.assert_frame_equal(again, written.drop(columns="id"))


@pytest.mark.slow
def test_several_jobs_are_joined_in_order(project):
    frame = pd.read_parquet(project.path / "survey.parquet")
    frame[:100].to_parquet(project.path / "part {1}.parquet")
    frame[100:].to_csv(project.path / "part 2.csv", index=False)
    project.study["apply_to"]["parts"] = {"data": ["part {*", "part 2.csv"], "keep": ["id"], "format": "csv"}
    project.study["apply_to"]["parts"]["job_mb"] = 0.1
    assert project.run().stdout.count("rule apply:") == 2
    joined = pd.read_csv(project.path / "results/small/scored/parts.csv")
    whole = pd.read_parquet(project.path / "results/small/scored/survey.parquet")
    pd.testing.assert_frame_equal(joined.iloc[:, :3], whole.iloc[:, :3])
