"""The figures say what is so. All tables here are simulated."""

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import Study, two_classes
from sklearn.metrics import roc_auc_score

from skysieve.candidates.candidate import read_candidates
from skysieve.champion.importance import importance
from skysieve.report.gallery import figures_of
from skysieve.report.results import Results
from skysieve.samples.dataset import Dataset
from skysieve.stages.apply import _model_digest
from skysieve.stages.evaluate import view_of
from skysieve.stats.stretch import Stretch
from skysieve.tasks.scorer import Scorer
from skysieve.tasks.several_classes import ClassScores, SeveralClasses

RNG = np.random.default_rng(0)


def drawn(study):
    return {each.name: each.draw() for each in figures_of(Results(study.folder))}


def legend(figure):
    return [each.get_text() for each in (figure.legends or [figure.axes[0].get_legend()])[0].get_texts()]


def test_names_and_declared_units_reach_the_answer_and_the_axes():
    frame = two_classes(600).assign(c=RNG.normal(size=600))
    Table.from_pandas(frame, units={"a": "mag", "b": "km/s", "c": "mag"}).write("stars.ecsv")
    study = Study("stars.ecsv", features=["a-c", "b"], names={1: "RR Lyrae", "A - C": "colour", "bb": "speed"})
    figure, _ = drawn(study)["model-lda"]
    assert (figure.axes[0].get_ylabel(), figure.axes[0].get_xlabel()) == ("colour (mag)", "b (km / s)")
    assert [each.split(" (")[0] for each in legend(figure)] == ["y 0", "RR Lyrae"]
    assert "of them RR Lyrae," in study.summary["answer"] and "has 'bb'" in study.summary["warnings"][0]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (RNG.normal(size=999), "linear"),
        (np.append(RNG.normal(18, 0.1, 970), RNG.uniform(10, 30, 30)), "linear"),
        (RNG.random(999) < 0.05, "linear"),
        (1e-14 * RNG.lognormal(0, 2, 999), "log"),
        (RNG.lognormal(0, 2, 999) + RNG.normal(size=999), "asinh"),
    ],
)
def test_only_heavy_tails_are_stretched(values, kind):
    stretch = Stretch.of(values)
    assert stretch.kind == kind and stretch.forward(stretch.steps(-2, 2, 5)) == pytest.approx([-2, -1, 0, 1, 2])


def test_a_boundary_is_where_the_model_decides_and_every_row_is_accounted_for():
    frame = two_classes(800, 0.5).assign(a=lambda rows: 10 ** rows["a"], b=lambda rows: rows["b"] ** 5)
    study = Study(frame, models={"tree": {"max_depth": 1}})
    figure, caption = drawn(study)["model-tree"]
    (axes,), train = figure.axes, Dataset.load(study.folder.dataset).train
    assert (axes.get_yscale(), axes.get_xscale()) == ("log", "asinh")
    cut = study.model().estimators.popitem()[1]["model"].tree_.threshold[0]
    assert np.log10(axes.collections[0].get_paths()[0].vertices[:, 1]) == pytest.approx(np.log10(cut), abs=0.12)
    (low, high), (left, right) = axes.get_ylim(), axes.get_xlim()
    inside = (([low, left] < train.X) & ([high, right] >= train.X)).all(axis=1).sum()
    assert 0.9 * inside <= sum(len(each.get_xdata()) for each in axes.lines) <= inside  # some coincide
    assert "all 600 training rows" in caption and (inside == 600 or f"frame: {600 - inside}." in caption)


def test_more_features_get_no_plane_but_the_decisions_on_those_that_matter():
    frame = two_classes(1200).assign(c=RNG.normal(size=1200), d=lambda rows: RNG.normal(1.5 * rows["y"]))
    models = ["lda", "qda", "gaussian_nb", "logistic", "baseline", "binned_nb"]
    study = Study(frame, features=["b", "c", "d", "a"], models=models)
    figures, ((rejected, wrong), (missed, found)) = drawn(study), study.summary["champion"]["confusion"]
    for name in ("decisions", "model-qda"):
        (axes,) = figures[name][0].axes
        assert (axes.get_ylabel(), axes.get_xlabel()) == ("a", "d") and not axes.images
    counts = [each.split("(")[1] for each in legend(figures["decisions"][0])]
    assert counts == [f"{each})" for each in (rejected, found, missed, wrong)]
    assert len({caption for _, caption in figures.values()}) == len(figures)

    champion, *rivals, point = figures["efficiency"][0].axes[0].lines
    assert champion.get_label() == f"champion: {study.summary['champion']['test']['average_precision']:.3f}"
    assert all(each.get_zorder() < champion.get_zorder() for each in rivals)
    assert np.ravel(point.get_data()) == pytest.approx([found / (found + wrong), found / (found + missed)])


def test_the_table_of_thresholds_counts_what_the_model_selects():
    study = Study(two_classes(1000))
    rows, labelled = Results(study.folder).details["thresholds"], pd.read_parquet(study.results / "labelled.parquet")
    test, train = (labelled[labelled["split"] == part] for part in ("test", "train"))
    for row in rows:
        chosen = test["y"][test["probability"] >= row["threshold"]]
        assert (row["contamination"]["n"], row["members"]) == (len(chosen), chosen.sum())
        assert row["cv_completeness"] == pytest.approx(
            (train.query("y == 1")["probability"] >= row["threshold"]).mean()
        )
    (own,), answer = [row for row in rows if row["is_own"]], study.summary["champion"]["test"]
    for name in ("completeness", "contamination"):
        assert [own[name][part] for part in ("value", "lo", "hi")] == [answer[name + end] for end in ("", "_lo", "_hi")]


@pytest.mark.parametrize("share", [0.3, 0.06])
@pytest.mark.slow
def test_an_importances_interval_holds_the_truth(share):
    def table(rows, seed):
        return two_classes(rows, share, 1.2, seed).assign(b=lambda frame: frame["b"] + 0.6 * frame["y"])

    study = Study(table(1600, 0))
    model, test, huge = study.model(), Dataset.load(study.folder.dataset).test, table(400_000, 1)
    metric, held = model._champion.task.metric("roc_auc"), []
    whole, *without = (
        roc_auc_score(huge["y"], model.predict_proba(huge.assign(**changed))[:, 1])
        for changed in [{}, *({name: RNG.permutation(huge[name])} for name in "ab")]
    )
    truth = {name: whole - score for name, score in zip("ab", without, strict=True)}
    for seed in range(2, 152):
        fresh = table(len(test), seed)
        test.X, test.y = fresh[["a", "b"]].to_numpy(), fresh["y"].to_numpy()
        held += [
            each["lo"] <= truth[each["feature"]] <= each["hi"] for each in importance(model._champion, test, metric)
        ]
    assert 0.92 <= np.mean(held) < 1


def test_a_class_that_is_never_chosen_does_not_dilute_the_contamination():
    y, always_first = np.repeat([0, 1, 2], [50, 30, 20]), ClassScores(np.tile([0.5, 0.3, 0.2], (100, 1)))
    found = Scorer(SeveralClasses(list("abc")), y).with_intervals(always_first)
    assert found["contamination"] == 0.5 and 0.39 < found["contamination_lo"] < found["contamination_hi"] < 0.61


def test_an_empty_sample_has_no_contamination_but_in_the_csv():
    study = Study(two_classes(600), models=["lda", "baseline"], n_features=[1, 2])
    assert study.board.query("model == 'baseline'")["contamination"].tolist() == [0, 0]
    assert np.isnan(drawn(study)["model-baseline"][0].axes[-1].lines[0].get_ydata()).all()
    assert study.report().read_text().count("Nothing is selected.") == 2


def test_new_names_leave_the_scored_tiles_valid():
    two_classes(400).to_parquet("stars.parquet")
    edits = [{}, {"names": {1: "rare"}, "credit": "Simulated."}, {"operating_point": {"max_contamination": 0.3}}]
    first, renamed, changed = (_model_digest(Study("stars.parquet", **keys).folder) for keys in edits)
    assert first == renamed != changed


def test_mlflow_sorts_by_a_column_of_the_champions_own_when_another_scored_higher():
    study = Study(two_classes(400), models=["lda", "baseline"])
    candidates = read_candidates(study.folder.evaluation)
    assert view_of(study.summary, candidates)["order"] == "cv_average_precision"
    candidates[1].metrics["cv_average_precision"] = 1
    assert view_of(study.summary, candidates)["order"] == "champion_average_precision"
