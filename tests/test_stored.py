"""What a release wrote must open in every later one. tests/stored/<n> is a simulated study in format n."""

import json
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, survey_spec

from skysieve.errors import SieveError
from skysieve.layout import FORMAT_VERSION
from skysieve.models.streamline import streamline
from skysieve.report.index import write_index
from skysieve.scoring.apply import apply
from skysieve.scoring.saved import load_champion


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request):
    folder = shutil.copytree(ROOT / f"tests/stored/{request.param}", Path("results/stored"))
    (folder / "model/code").mkdir()  # stored without its own copy of the code, so that today's must read it
    return folder


def test_a_stored_model_gives_its_stored_scores(stored):
    import mlflow.pyfunc

    expected = pd.read_csv(stored / "scored.csv")
    Path("scorer.pkl").write_bytes(pickle.dumps(load_champion(stored / "model/data").streamline()))
    apply(survey_spec(stored / "scored.csv", "again.parquet"), Path("scorer.pkl"), 1)
    for scores in (
        pd.read_parquet("again.parquet"),
        mlflow.pyfunc.load_model(stored / "model").predict(expected),
    ):
        assert scores["probability"].tolist() == pytest.approx(expected["probability"].tolist(), rel=1e-6)
        assert scores["selected"].tolist() == expected["selected"].tolist()


def test_a_stored_network_on_a_logarithmic_feature_gives_its_stored_scores():
    member, X, expected = pickle.loads((ROOT / "tests/stored/1/simulated_network.pkl").read_bytes())
    assert member(X) == pytest.approx(expected) and streamline(member)(X) == pytest.approx(expected)


def test_a_stored_summary_is_listed(stored):
    (stored / "report.html").touch()
    summary = json.loads((stored / "summary.json").read_text())
    assert summary["format_version"] <= FORMAT_VERSION and summary["answer"] in write_index().read_text()


def test_a_later_format_is_refused_by_name(stored):
    (stored / "model/data/format.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(SieveError, match="from a later skysieve"):
        load_champion(stored / "model/data")
