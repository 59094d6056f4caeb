from pathlib import Path

import numpy as np
import pytest
from astroML.utils import split_samples
from helpers import COLOURS, Study, dataset, shared, survey
from sklearn.model_selection import KFold, train_test_split

from skysieve.config.keys import Split
from skysieve.core.errors import SieveError
from skysieve.features.placeholders import learn
from skysieve.samples.partition import fold_numbers, split_rows


def saved(frame, name="stars.csv"):
    frame.to_csv(name, index=False)
    return frame


@pytest.mark.parametrize("seed", range(8))
def test_plain_splits_are_astromls_and_scikit_learns_row_for_row(seed):
    rng = np.random.default_rng(seed)
    rows, fraction = np.arange(rng.integers(50, 5000)), float(rng.choice([0.1, 0.25, 0.3, 1 / 3]))
    options = Split(**{"test_fraction": fraction, "seed": seed, "stratify": False, "test_first": False})
    theirs = split_samples(rows, rows, [1 - fraction, fraction], random_state=seed)[0]
    assert all(map(np.array_equal, split_rows(rows * 0, None, options), theirs, strict=True))
    theirs = train_test_split(rows, test_size=fraction, random_state=seed)
    assert all(
        map(
            np.array_equal,
            split_rows(rows * 0, None, options.model_copy(update={"test_first": True})),
            theirs,
            strict=True,
        )
    )
    fold = fold_numbers(rows * 0, None, 7, "consecutive", 0)
    assert all(np.array_equal(rows[fold == k], held) for k, (_, held) in enumerate(KFold(7).split(rows)))


@pytest.mark.parametrize("seed", range(8))
def test_every_class_gets_its_share_and_groups_stay_whole(seed):
    rng = np.random.default_rng(seed)
    y, groups = rng.choice(3, 2000, p=[0.9, 0.08, 0.02]), rng.integers(150, size=2000)
    options = Split(**{"test_fraction": 0.25, "seed": seed, "stratify": True})
    train, test = split_rows(y, None, options)
    assert sorted([*train, *test]) == list(range(2000))
    assert np.abs(np.bincount(y[test]) - np.bincount(y) / 4).max() <= 1
    fold = fold_numbers(y, None, 5, "stratified", seed)
    assert np.ptp([np.bincount(y[fold == k]) for k in range(5)], axis=0).max() <= 1
    train, test = split_rows(y, groups, options)
    assert not set(groups[train]) & set(groups[test]) and 400 < len(test) < 600
    assert len(set(zip(groups, fold_numbers(y, groups, 5, "stratified", seed), strict=True))) == len(set(groups))


def test_rows_are_accounted_for_and_no_placeholder_enters():
    frame = survey().astype({"u": object, "class": object})
    frame.loc[:6, "u"] = [-9999, 99.0, np.nan, np.inf, "", "null", 99.999]
    frame.loc[7, ["r", "i"]] = -9999  # their difference would be a harmless-looking 0
    frame.loc[8:9, "class"] = ["", None]
    saved(frame)
    data = dataset(where="id < 2900")
    dropped = {"excluded by where": 100, "missing class": 2}
    assert data.facts.rows == {"read": 3000, "used": 2898, "dropped": dropped}
    assert data.facts.n_incomplete == 6 and data.facts.undetected["u"]["rows"] == 2
    assert np.nanmax(np.abs(np.vstack([data.train.X, data.test.X]))) < 10 and not data.facts.warnings


@pytest.mark.parametrize(
    ("name", "ordinary", "value", "is_placeholder"),
    [
        ("r", np.linspace(14, 24, 999), 99, True),
        ("r", np.linspace(14, 24, 999), np.float32(99.99), True),
        ("n_obs", np.arange(20.0, 300), 99, False),
        ("percent", np.repeat(np.arange(60.0, 100), [1] * 39 + [200]), 99, False),
        ("flux", np.geomspace(1, 1e5, 999), 9999, False),
        ("flux", np.geomspace(1, 1e5, 999), -99, True),
        ("flux", np.geomspace(1, 1e5, 999), 1e20, True),
        ("luminosity", np.geomspace(1e38, 1e44, 999), 1e42, False),
        ("velocity", np.linspace(-300, 300, 999), -99, False),
        ("GR", np.linspace(0.1, 1, 999), -10013.9, True),
        ("u_g", np.linspace(0.1, 1, 999), 99 - 21.3, True),
        ("chi2", np.geomspace(0.1, 200, 999), 77.7, False),
    ],
)
def test_a_placeholder_is_told_from_an_ordinary_value(name, ordinary, value, is_placeholder):
    values = np.append(ordinary, [value] * 3)
    for seen in (values, ordinary):  # a survey may have placeholders that the training rows lacked
        mask = learn(name, seen).mask(values)
        assert mask[-1] == is_placeholder and not mask[:-3].any()


def test_real_colours_made_from_placeholders_are_gaps():
    path = shared("catalogues/Nair-Abraham-2010-edited-for-class-all.fits")
    data = dataset(data=str(path), target="CLASS", features=["UG", "GR", "RI", "IZ"], missing={"class": [-9]})
    X = np.vstack([data.train.X, data.test.X])
    assert np.nanmax(np.abs(X)) < 30 and not (X == 0).all(axis=1).any() and len(X) > 13_500


def test_heavy_losses_are_announced():
    frame = survey()
    frame.loc[:900, list("ugriz")] = np.nan
    frame.loc[:30, "class"] = "ghost"
    saved(frame)
    assert [each[:22] for each in dataset().facts.warnings[:2]] == [
        "30% of the rows were d",
        "Every row of these cla",
    ]


@pytest.mark.parametrize(
    ("star", "variable", "positive"),
    [
        (0, 1, None),
        (0.0, 1.0, 1),
        (False, True, None),
        ("no", "yes", True),
        (" star ", "RR  ", "rr"),
        (b"a", b"b", "b"),
    ],
)
def test_labels_of_any_kind(star, variable, positive):
    frame = survey()
    expected = (frame["class"] == "variable").sum()
    frame["class"] = [variable if each == "variable" else star for each in frame["class"]]
    frame.to_parquet("stars.parquet")
    data = dataset(data="stars.parquet", positive=positive)
    assert data.train.y.sum() + data.test.y.sum() == expected


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("r < 20", "r < 20"),
        ("17 < R <= 20 & g-r > 0.2", "17 < r <= 20 and g - r > 0.2"),
        ("class = 'Variable' OR NOT `u-g` > 1", "`class` == 'variable' or u - g <= 1"),
        ("abs(z - 19) < 1.5e0 and id % 4 not in (0, 1)", "abs(z - 19) < 1.5 and id % 4 > 1"),
        ("not (half > 0)", "half <= 0"),
        ("half > 0 or r < 19", "half > 0 or r < 19"),
    ],
)
def test_where(where, query):
    frame = survey()
    frame["half"] = np.where(frame["id"] % 3, frame["r"] - 18, np.nan)
    saved(frame)
    assert dataset(where=where).facts.rows["used"] == len(frame.query(query))


@pytest.mark.parametrize(
    ("change", "study", "message"),
    [
        ({}, {"target": "clas"}, "no column 'clas'. Did you mean 'class'"),
        ({}, {"features": ["g-rr"]}, "no column 'rr'. Did you mean 'r'"),
        ({"g": "bright"}, {}, "Column 'g' of stars.csv must hold numbers, but row 6 has the text 'bright'"),
        ({}, {"features": [*COLOURS, "CLASS"]}, "target 'class' is among the features"),
        ({}, {"target": "z", "task": "regression"}, "target 'z' is among the features, in 'i-z'"),
        ({}, {"positive": "varible"}, "never occurs in 'class'. Did you mean 'variable'"),
        ({}, {"where": "class == 'star'"}, "only one class"),
        ({"class": "nova"}, {}, "'nova' has too few members: 1 training rows, for 5 folds"),
        ({"class": "Star"}, {}, "differ only in letter case"),
        ({}, {"target": "z", "features": ["g-r"]}, "set `task: regression`"),
        ({}, {"where": "r < 0"}, "Only 0 of 3,000 rows are usable"),
        ({}, {"where": "__import__('os').getcwd()"}, "no column|not a condition"),
        ({}, {"where": "open('x', 'w') > 1"}, "not a condition"),
    ],
)
def test_bad_input_names_its_cause(change, study, message):
    frame = survey().astype(object)
    for column, value in change.items():
        frame.loc[5, column] = value
    saved(frame)
    with pytest.raises(SieveError, match=message):
        dataset(**study)
    assert not Path("x").exists()


def test_the_cures_that_the_messages_offer_work():
    frame = survey().astype(object)
    frame.loc[5:7, ["class", "g"]] = [["Star", 18], ["nova", 18], ["star", "faint"]]
    saved(frame)
    facts = dataset(relabel={"Star": "star"}, min_class_size=5, missing=["faint"]).facts
    assert facts.rows["dropped"] == {"class below min_class_size": 1} and facts.n_incomplete == 1
    assert facts.class_names == ["star", "variable"]


def test_a_group_never_straddles_two_files():
    saved(survey().assign(field=lambda frame: frame["id"] // 10))
    saved(survey(seed=1).assign(field=lambda frame: 290 + frame["id"] // 10), "test.csv")
    data = dataset(test_data="test.csv", group="field")
    assert data.facts.rows["dropped"] == {"test row of a training group": 100}


@pytest.mark.parametrize(
    ("feature", "value"),
    [
        ("log10(g / r)", lambda f: np.log10(f.g / f.r)),
        ("abs(u-g) * 2 - z", lambda f: abs(f.u - f.g) * 2 - f.z),
        ("u-g-r", lambda f: f.u - f.g - f.r),
        ("id & 6", lambda f: f.id & 6),
        ("[Fe/H]", lambda f: f["[Fe/H]"]),
        ("`[Fe/H]` + 1", lambda f: f["[Fe/H]"] + 1),
    ],
)
def test_features_speak_the_language_of_where_and_are_saved_with_the_model(feature, value):
    frame = survey(600).assign(**{"[Fe/H]": lambda f: f.i - 20})
    study = Study(frame, target="class", features=[feature], where="`id` < 500")
    assert study.summary["rows"]["used"] == 500
    np.testing.assert_allclose(study.model().features(frame)[:, 0], value(frame))


def test_a_feature_that_is_undefined_for_a_row_is_its_reason():
    frame = survey(600)
    study, undefined = Study(frame, target="class", features=["sqrt(r - 16)"]), (frame["r"] < 16).sum()
    assert study.summary["rows"]["dropped"] == {"no feature": undefined}
    assert study.score(frame)[1]["not_scored"] == {"undefined sqrt(r - 16)": undefined}
