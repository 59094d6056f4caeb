"""What a study says of itself and of a survey, against simulated truth."""

import re

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import Study, two_classes
from scipy.stats import norm

from skysieve.champion.stored import data_of, read_champion
from skysieve.core.errors import SieveError

GOAL = {"max_contamination": 0.1}
GAP = 2.5


def true_rates(study, share, positive_fraction=None):
    """Of the saved threshold of a study on `a` alone. A ladder of values gives its exact rates."""
    ladder = np.arange(-3, 9, 0.005)
    selected = study.model().predict({"a": ladder}, positive_fraction)["selected"].to_numpy()
    found, wrong = (share * norm.pdf(ladder, GAP) @ selected, (1 - share) * norm.pdf(ladder) @ selected)
    point = read_champion(data_of(study.folder.model)).rule.operating_point(positive_fraction)
    return wrong / (found + wrong), found * 0.005 / share, point


def assert_kept(outcomes, scatter):
    contamination, completeness, points = zip(*outcomes, strict=True)
    points, contamination = pd.DataFrame(points), np.array(contamination)
    error = points["expected_contamination"] - contamination
    assert abs(error.mean()) < scatter / 2 and error.abs().mean() < scatter
    assert abs((points["expected_completeness"] - np.array(completeness)).mean()) < 0.025
    assert ((points["contamination_lo"] <= contamination) & (contamination <= points["contamination_hi"])).mean() >= 0.9
    assert (contamination[points["reached"]] < 0.2).all()
    return points


@pytest.mark.slow
def test_expected_contamination_at_any_share():
    outcomes = {share: [] for share in (None, 0.05, 1e-2, 1e-3, 1e-4)}
    for seed in range(30):
        study = Study(two_classes(2000, 0.3, GAP, seed), features=["a"], operating_point=GOAL)
        for share, found in outcomes.items():
            found.append(true_rates(study, share or 0.3, positive_fraction=share))
    points = {share: assert_kept(found, 0.02 if share is None else 0.12) for share, found in outcomes.items()}
    assert points[None]["reached"].all() and not points[1e-3]["reached"].any()


@pytest.mark.parametrize("goal", [{}, {"min_completeness": 0.9}])
@pytest.mark.slow
def test_expected_contamination_at_other_operating_points(goal):
    studies = (Study(two_classes(1500, 0.1, GAP, seed), features=["a"], operating_point=goal) for seed in range(30))
    outcomes = [true_rates(study, 0.1) for study in studies]
    errors = [point["expected_contamination"] - truth for truth, _, point in outcomes]
    assert abs(np.mean(errors)) < 0.025


@pytest.mark.parametrize(
    "shortcut", [{"max_per_class": 300}, {"models": {"gaussian_nb": {"thin": True}}}], ids=["max_per_class", "thin"]
)
@pytest.mark.slow
def test_fitting_on_fewer_rows_changes_no_promise(shortcut):
    outcomes, held = [], []
    for seed in range(20):
        table = two_classes(20_000, 0.03, GAP, seed).sort_values("a")  # the first rows are no fair sample
        study = Study(table, features=["a"], operating_point=GOAL, **shortcut)
        outcomes.append(true_rates(study, 0.03))
        test = study.summary["champion"]["test"]
        held.append(test["contamination_lo"] <= outcomes[-1][0] <= test["contamination_hi"])
    assert_kept(outcomes, 0.04)
    assert np.mean(held) >= 0.9
    assert np.mean(study.score(two_classes(50_000, 0.03, GAP, 99))[0]["probability"]) == pytest.approx(0.03, rel=0.12)


def test_the_cap_and_the_least_class_size_hold_with_many_labels():
    table = two_classes(6000, 0.1)
    table["y"] = np.where(table["y"], "nova", "kind" + (table["id"] % 150).astype(str))
    table.loc[:2, "y"] = "rare"
    summary = Study(table, positive="nova", max_per_class=5, min_class_size=4, cv_folds=2).summary
    assert summary["n_fitted"] == 151 * 5 and summary["rows"]["dropped"] == {"class below min_class_size": 3}


def test_a_goal_beyond_the_negatives_is_said_to_be_so():
    study = Study(two_classes(200, 0.3, 9), operating_point={"max_contamination": 0.001})
    assert re.search(r"beyond what 1\d\d negatives can show", study.summary["answer"])


NEAREST = {"knn": {"n_neighbors": 1}}


@pytest.mark.parametrize(
    "config",
    [{}, {"split": {"stratify": False}}, {"cv_scheme": "consecutive"}, {"group": "field"}],
    ids=lambda config: "".join(config),
)
@pytest.mark.parametrize("new_ids", [False, True])
def test_copies_stay_together(config, new_ids):
    table = pd.concat([two_classes(300, 0.5, 0)] * 4, ignore_index=True)
    table = table.assign(id=table.index if new_ids else table["id"], field=table.index // 2)
    study = Study(table, models=NEAREST, **config)
    assert study.summary["copies"] == 900 and study.summary["rows"]["used"] == 1200
    assert study.board["accuracy"][0] < 0.65 and study.board["cv_accuracy"][0] < 0.6


def test_an_oversampled_class_and_test_rows_that_were_trained_on():
    table = two_classes(600, 0.05, 0)
    study = Study(pd.concat([table, *[table[table["y"] == 1]] * 15]), models=NEAREST)
    assert study.board["completeness"][0] < 0.5
    pd.concat([table[:100], two_classes(200, 0.3, 0, seed=1)]).to_csv("test.csv", index=False)
    dropped = Study(table, test_data="test.csv").summary["rows"]["dropped"]
    assert dropped == {"test row that copies a training row": 100}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_coarse_features_make_no_copies_but_their_ids_may(seed):
    table = two_classes(3000, seed=seed)
    kinds = pd.get_dummies(table["id"] % 2 + table["y"], dtype=int).set_axis(list("abc"), axis=1)
    unseen = table.assign(a=table["a"].where(table["id"] % 5 > 0, 0), b=table["b"].where(table["id"] % 5 > 0, 0))
    for coarse in (table.round(0), table.round(1), table.round(2), kinds.assign(y=table["y"]), unseen):
        assert (
            Study(coarse).summary["copies"] == Study(coarse.drop(columns="id", errors="ignore")).summary["copies"] == 0
        )
    assert Study(pd.concat([table.round(1)] * 2)).summary["copies"] == 3000


@pytest.mark.parametrize("task", ["two", "three", "value"])
@pytest.mark.slow
def test_noise_is_called_chance_and_a_signal_is_not(task):
    def says_chance(gap, seed):
        table = two_classes(400, 0.6, gap, seed)
        third = {"two": 0, "three": table["id"] % 3 // 2 * (2 - table["y"]), "value": np.cos(table["id"]) / 9}[task]
        config = {"task": "regression", "models": ["knn"]} if task == "value" else {"models": ["lda", "knn"]}
        return (
            "no better than chance" in Study(table.assign(y=table["y"] + third), cv_folds=3, **config).summary["answer"]
        )

    assert all(says_chance(0, seed) for seed in range(12)) and not any(says_chance(1.5, seed) for seed in range(4))


def test_a_feature_that_gives_the_target_away_is_named():
    table = two_classes(600)
    code = table["id"] % 3
    for leaky, config in (
        (table.assign(b=table["y"] + 0.0), {}),
        (table.assign(b=table["y"] * (table["b"] * 9).round().clip(-1, 1).replace(0, 1)), {}),  # in no one direction
        (table.assign(y=code, b=np.array([5, 1, 9])[code] + table["b"] / 9), {}),
        (table.assign(y=np.exp(table["b"])), {"task": "regression"}),
    ):
        answer = Study(leaky, models=["tree"], **config).summary["answer"]
        assert "'b' alone gives" in answer and "'a'" not in answer
    assert "alone" not in Study(two_classes(600, gap=3.5).sort_values("y").assign(b=1.0)).summary["answer"]


@pytest.mark.parametrize(
    ("model", "key", "fixed"),
    [
        ("lightgbm", "n_estimators", {"boosting_type": "dart"}),
        ("lightgbm", "n_estimators", {"subsample": 0.5, "subsample_freq": 1}),
        ("gradient_boosting", "n_estimators", {"subsample": 0.5}),
        ("knn", "n_neighbors", {}),
        ("knn", "n_neighbors", {"weights": "distance"}),
    ],
)
def test_a_candidate_does_not_depend_on_the_rest_of_its_grid(model, key, fixed):
    table = two_classes(300).round(0 if model == "knn" else 4)  # equal distances
    alone, among = (Study(table, models={model: fixed | {key: values}}, cv_folds=3).board for values in (4, [4, 9, 90]))
    among = among[among["params"] == alone["params"][0]]
    metrics = alone.filter(regex="average_precision|accuracy").columns
    np.testing.assert_allclose(among[metrics], alone[metrics], atol=1e-12)


def flags(study, survey):
    return study.score(survey)[0]["outside_training"].to_numpy(zero_copy_only=False)


def test_rows_that_fail_the_filter_are_outside_training():
    def table(seed):
        rng = np.random.default_rng(seed)
        return two_classes(3000, seed=seed).assign(r=rng.uniform(15, 20, 3000), flags=np.arange(3000) % 8, zwarn=0)

    study = Study(table(0), where="r < 18 and not (flags & 2 != 0 or zwarn > 0) and y in (0, 1)")
    survey = table(1).assign(y=7).drop(columns="zwarn").rename(columns={"r": "R"})
    survey.loc[:9, "R"] = [np.nan, -9999] * 5
    passes = (survey["R"].between(0, 18) & (survey["flags"] & 2 == 0)).to_numpy()
    assert flags(study, survey)[~passes].all() and flags(study, survey)[passes].mean() < 0.03
    assert "no column 'zwarn'" in study.score(survey)[1]["warnings"][0]

    import mlflow.pyfunc

    served = mlflow.pyfunc.load_model(study.results / "model").predict(survey.rename(columns={"R": "r"}))
    assert served["outside_training"].tolist() == flags(study, survey).tolist()


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("flags & 4 != 0", lambda f: f.flags_ & 4 != 0),
        ("(flags & 4) = 0", lambda f: f.flags_ & 4 == 0),
        ("0 != flags & 0x6", lambda f: f.flags_ & 6 != 0),
        ("flags & 4", lambda f: f.flags_ & 4 != 0),
        ("flags | 1 == 7", lambda f: f.flags_ | 1 == 7),
        ("flags & (1 | 8) == 9", lambda f: f.flags_ & 9 == 9),
        ("flags & ~3 == 4", lambda f: f.flags_ & ~3 == 4),
        ("flags & n > 0", lambda f: f.flags_ & f.n > 0),
        ("b > 0 & flags & 4 != 0", lambda f: (f.b > 0) & (f.flags_ & 4 != 0)),
        ("flags & 4 != 0 | n > 2", lambda f: (f.flags_ & 4 != 0) | (f.n > 2)),
        ("n > 1 & flags < 6", lambda f: (f.n > 1) & (f.flags_ < 6)),
        ("(n > 1) & ~(flags < 6)", lambda f: (f.n > 1) & (f.flags_ >= 6)),
        ("n > 2 & good", lambda f: (f.n > 2) & f.good),
        ("good & n > 2", lambda f: (f.n > 2) & f.good),
        ("~good & flags & 2 = 2", lambda f: ~f.good & (f.flags_ & 2 == 2)),
        ("long & 1 != 0", lambda f: f.flags_ & 1 != 0),
        ("long & 0x4000000000000002 = 0x4000000000000002", lambda f: f.flags_ & 2 != 0),
        ("long % 4 == 1", lambda f: f.flags_ % 4 == 1),
        ("long > 4611686018427387911", lambda f: f.flags_ > 7),
    ],
)
def test_bits_between_whole_numbers_and_logic_between_conditions(where, holds):
    table = two_classes(1600).assign(flags_=lambda f: f.id % 16, n=lambda f: f.id % 5, good=lambda f: f.id % 3 > 0)
    table.assign(flags=table.flags_, long=table.flags_ + 2**62).to_csv("t.csv", index=False)
    assert Study("t.csv", where=where, cv_folds=0).summary["rows"]["used"] == holds(table).sum()


def test_bits_of_a_fraction_are_refused():
    with pytest.raises(SieveError, match="numbers that are not whole"):
        Study(two_classes(100), where="b & 4 != 0")


@pytest.mark.parametrize(("features", "rows"), [(1, 150), (2, 150), (4, 400), (20, 400), (100, 1000), (300, 3000)])
@pytest.mark.slow
def test_few_rows_like_the_training_rows_are_outside(features, rows):
    shares = []
    for seed in range(5 if rows < 1000 else 1):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.standard_t(9, (rows + 2000, features))).add_prefix("x")
        study = Study(table[:rows].assign(y=np.arange(rows) % 2), features=list(table), cv_folds=3)
        shares.append(flags(study, table[rows:]).mean())
    assert np.mean(shares) < 0.025
    assert flags(study, table[rows:].assign(x0=table["x0"][rows:] + 30)).all()
    assert features < 100 or flags(study, table[rows:] + 2).mean() > 0.9


def with_unit(table, name, unit, factor=1):
    result = Table.from_pandas(table.assign(a=(table["a"] + 5).where(table["id"] > 0, -9999 / factor) * factor))
    result["a"].unit = unit
    result.write(name, overwrite=True)
    return name


@pytest.mark.parametrize("form", ["fits", "vot", "ecsv", "parquet", "csv"])
def test_declared_units_are_converted(form):
    table = two_classes(300)
    study = Study(with_unit(table, "jy.fits", "Jy"))
    name = with_unit(table, f"mjy.{form}".replace("vot", "fits"), "mJy", 1000)
    if form == "vot":
        Table.read(name).write(name := "mjy.vot", format="votable")
    elif form == "csv":
        header, *rows = open(name).readlines()  # noqa: SIM115
        open(name, "w").writelines([header, ",[mJy],,\n", *rows])  # noqa: SIM115
    same, converted = (study.score(each)[0].to_pandas() for each in ("jy.fits", name))
    pd.testing.assert_frame_equal(converted, same)
    assert same["missing"][0] == "a"


def test_units_among_labelled_files_and_units_that_do_not_fit():
    first, second = two_classes(300), two_classes(300, seed=1)
    jy = with_unit(first, "jy.fits", "Jy")
    alike = Study([jy, with_unit(second, "b.fits", "Jy")]).board["average_precision"][0]
    study = Study([jy, with_unit(second, "b.fits", "mJy", 1000)])
    assert study.board["average_precision"][0] == pytest.approx(alike) and study.summary["gaps"] == {"a": {"-9999": 2}}
    with pytest.raises(SieveError, match="Column 'a' of c.fits is in 'km s-1'.*'Jy'.*units"):
        study.score(with_unit(first, "c.fits", "km/s"))
    assert study.score("c.fits", units={"a": "Jy"})[0].equals(study.score(jy)[0])
