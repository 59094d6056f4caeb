from pathlib import Path

import numpy as np
import pytest
from astroML.classification import GMMBayes as Oracle
from sklearn.base import clone
from sklearn.neighbors import KernelDensity
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from skysieve.champion.member import form_of, member_of
from skysieve.config.models import MODELS
from skysieve.core import declared
from skysieve.models import bayes, fitted, library_forms, network, ridge, svm
from skysieve.models.build import build, check_parameters
from skysieve.models.kernels import kernel_sums
from skysieve.models.layers import forward, last_layer
from skysieve.models.leaf_masks import _bins, _sum_leaves, leaf_masks
from skysieve.models.outputs import plain
from skysieve.models.preprocessing import FeatureScaler
from skysieve.models.scaling import fit_scaling
from skysieve.models.thinning import thin
from skysieve.stats.density import Densities

# These draw rows at random or stop at a tolerance, so a weight is not a repeated row to seven digits.
INEXACT = [bayes.GMMBayes(), network.NetworkClassifier(), network.NetworkRegressor(), ridge.KernelRidge()]
INEXACT += [svm.LinearSVM(class_weight=None), svm.KernelSVM(class_weight=None)]


def fit(name, point, X, y, n_classes):
    return fitted.fit(name, point, (X, y, np.ones(len(y))), n_classes > 0)


def blobs(n, classes=2, seed=0, rare=0.2):
    rng = np.random.default_rng(seed)
    y = rng.choice(classes, n, p=[1 - rare * (classes - 1), *[rare] * (classes - 1)])
    return rng.normal(size=(n, 3)) + 2.5 * np.eye(3)[y], y


def problem(n_classes, n=400):
    X, y = blobs(n, n_classes or 2)
    return X, y if n_classes else X[:, 0] + X[:, 1] / 2


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "n_classes"),
    [(name, k) for name in MODELS for k in (0, 2, 3) if MODELS[name].estimator(k > 0)],
)
def test_every_model_keeps_the_contract(name, n_classes):
    X, y = problem(n_classes)
    check_parameters(name, n_classes > 0, MODELS[name].names)
    point = {"n_estimators": 30} if "n_estimators" in build(name, n_classes > 0, {}).get_params() else {}
    point |= {"max_iter": 40} if name == "mlp" else {}
    estimator = build(name, n_classes > 0, point)
    assert clone(estimator).get_params() == estimator.get_params()
    assert set(MODELS[name].names) - {"scale"} <= set(estimator.get_params()) | {"max_bin", "extra_trees"}
    result = fit(name, point, X, y, n_classes)
    scores = result.outputs(X, [point])[0]
    is_density = not n_classes and scores.ndim == 2
    assert scores.shape == ((len(y), n_classes) if n_classes else (len(y), *scores.shape[1:]))
    np.testing.assert_array_equal(scores, fit(name, point, X, y, n_classes).outputs(X, [point])[0])
    predicted = result.pipeline.predict(X)
    point_of = Densities(scores).at_levels([0.5])[0][:, 0] if is_density else scores
    np.testing.assert_allclose(scores.argmax(axis=1) if n_classes else point_of, predicted)

    declared.save(member_of(name, MODELS[name].estimator(n_classes > 0), result, point), Path("member.json"))
    stored = declared.load(Path("member.json"))
    np.testing.assert_allclose(stored(X), scores, atol=1e-12)
    np.testing.assert_allclose(stored.pipeline(list("abc"[:n_classes])).predict(X), predicted)
    assert not list(Path().glob("*.pkl"))
    if name != "baseline":
        assert (np.mean(predicted == y) if n_classes else np.corrcoef(predicted, y)[0, 1]) > 0.85


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        *(bayes.BinnedNB(), bayes.GMMBayes(), bayes.KDEBayes(0.5), svm.LinearSVM(), svm.KernelSVM()),
        *(
            network.NetworkClassifier(n_steps=80, batch_size=32),
            network.NetworkRegressor(n_steps=80, batch_size=32),
            network.NetworkClassifier(n_steps=80, batch_size=32, n_networks=2),
        ),
        ridge.KernelRidge(),
        FeatureScaler("robust"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_own_estimators_pass_scikit_learns_checks(estimator):
    name = "check_sample_weight_equivalence_on_dense_data"
    excused = {name: "tested below"} if type(estimator) in map(type, INEXACT) else {}
    results = check_estimator(estimator, expected_failed_checks=excused, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


@pytest.mark.parametrize("estimator", INEXACT, ids=lambda each: type(each).__name__)
def test_weights_count_as_repeated_rows_where_that_cannot_be_exact(estimator):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 1))
    y = (rng.normal(X[:, 0]) > 0).astype(int)
    weight, grid = 1 + 3 * y, np.linspace(-1, 1, 9)[:, None]
    plainly, weighted = (plain(clone(estimator).fit(X, y, each), grid) for each in (None, weight))
    repeated = plain(clone(estimator).fit(X.repeat(weight, axis=0), y.repeat(weight)), grid)
    assert np.abs(weighted - repeated).mean() < 0.2 * np.abs(plainly - repeated).mean()


@pytest.mark.parametrize("seed", range(3))
def test_linear_svm_matches_svc(seed):
    X, y = blobs(1500, seed=seed, rare=0.05)
    X = X * [1, 0.2, 3] + 18
    ours = svm.LinearSVM().fit(X, y).decision_function(X)
    theirs = SVC(kernel="linear", class_weight="balanced", tol=1e-5).fit(X, y).decision_function(X)
    assert np.abs(ours - theirs).max() < 0.03
    assert np.mean((ours > 0) != (theirs > 0)) < 0.002


@pytest.mark.parametrize("seed", range(3))
def test_working_set_svm_matches_svc(seed, monkeypatch):
    X, y = blobs(6000, seed=seed, rare=0.03)
    X[3000:] = X[3000:].round()  # equal rows
    monkeypatch.setattr(svm, "ROUGH_ROWS", 300)
    ours = svm.KernelSVM(gamma=0.5).fit(X, y).decision_function(X)
    np.testing.assert_allclose(ours, SVC(gamma=0.5, class_weight="balanced").fit(X, y).decision_function(X), atol=0.01)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("name", "key", "fixed"),
    [
        ("knn", "n_neighbors", {}),
        ("knn", "n_neighbors", {"weights": "distance"}),
        *((name, "n_estimators", {}) for name in ("gradient_boosting", "adaboost", "lightgbm")),
    ],
)
def test_one_fit_serves_the_whole_axis(name, key, fixed, n_classes):
    X, y = problem(n_classes)
    points = [fixed | {key: value} for value in (1, 4, 12)]
    shared = fit(name, points[-1], X[:300], y[:300], n_classes)
    for point, scores in zip(points, shared.outputs(X, points), strict=True):
        alone = plain(build(name, n_classes > 0, point).fit(X[:300], y[:300]), X)
        np.testing.assert_allclose(scores, alone, atol=1e-9)
        np.testing.assert_allclose(member_of(name, "", shared, point)(X), alone, atol=1e-9)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("leaves", [2, 8, 14, 64])
def test_leaf_masks_give_lightgbms_predictions(leaves, n_classes):
    X, y = problem(n_classes, 2000)
    point = {"n_estimators": 12, "num_leaves": leaves, "min_child_samples": 2}
    estimator = build("lightgbm", n_classes > 0, point).fit(X.round(1), y)
    for rounds in (5, None):
        expected = plain(estimator, X.round(2), num_iteration=rounds)
        np.testing.assert_allclose(leaf_masks(estimator.booster_, rounds)(X.round(2)), expected, atol=1e-12)
    assert len(_sum_leaves.signatures) == len(_bins.signatures) == 1  # more can corrupt numba's shared cache


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("constant", [False, True], ids=["", "with no cut"])
@pytest.mark.parametrize("name", ["extra_trees", "random_forest", "lightgbm"])
def test_the_kernels_for_many_rows_change_no_score(name, constant, n_classes, monkeypatch):
    X, y = problem(n_classes, 700)
    result = fit(name, {"n_estimators": 15}, X[:200].round(1) * (not constant), y[:200], n_classes)
    member = member_of(name, "", result, {})
    # Twentieths fall on the cuts between tenths, where single precision decides the side.
    rows = np.asfortranarray(np.vstack([(X * 20).round() / 20, X * 1e6]))
    monkeypatch.setattr(library_forms.Compilable, "fewest_rows", 0)
    np.testing.assert_allclose(member(rows), plain(result.estimator, rows), atol=1e-12)
    assert member.form._masks if name == "lightgbm" else member.form._packed


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["extra_trees", "random_forest", "lightgbm"])
def test_the_kernels_route_gaps_as_the_libraries_do(name, seed, n_classes, monkeypatch):
    """The first feature has telling gaps while it is fitted, the second idle ones, and the third none."""
    (X, y), rng = problem(n_classes, 900), np.random.default_rng(seed)
    rows = np.where(rng.random(X.shape) < 0.3, np.nan, X)
    X[(y > np.median(y)) & (rng.random(900) < 0.5), 0] = X[rng.random(900) < 0.2, 1] = np.nan
    estimator = build(name, n_classes > 0, {"n_estimators": 15, "random_state": seed}).fit(X, y)
    monkeypatch.setattr(library_forms.Compilable, "fewest_rows", 0)
    form = form_of(estimator, None, {})
    np.testing.assert_allclose(form(rows), plain(estimator, rows), atol=1e-12)
    assert form._masks if name == "lightgbm" else form._packed


@pytest.mark.parametrize(
    "point",
    [
        {"boosting_type": "dart"},
        {"linear_tree": True},
        {"objective": "poisson"},
        {"objective": "l1"},
        {"num_leaves": 99},
    ],
    ids=str,
)
def test_an_unusual_lightgbm_scores_many_rows_as_it_does_few(point, monkeypatch):
    X, y = problem(0, 3000)
    result = fit("lightgbm", point | {"n_estimators": 15}, X, np.abs(y), 0)
    monkeypatch.setattr(library_forms.Compilable, "fewest_rows", 0)
    np.testing.assert_allclose(member_of("", "", result, {})(X), result.estimator.predict(X), atol=1e-12)


@pytest.mark.parametrize("shape", ["full", "diag", "tied", "spherical"])
@pytest.mark.parametrize("components", [1, 3, [4, 2]])
def test_gmm_bayes_matches_astroml(components, shape):
    X, y = blobs(800)
    theirs = Oracle(components, covariance_type=shape, reg_covar=1e-5, random_state=0).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(clone(bayes.GMMBayes(components, shape)).fit(X, y).predict_proba(X), theirs, atol=1e-9)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("wild", [1, 1e40], ids=["", "beyond single precision"])
def test_a_network_scores_large_batches_as_small_ones(n_classes, wild):
    X, y = problem(n_classes, 10_000)
    member = member_of("", "", fit("neural_net", {"scale": "standard"}, X[:500], y[:500], n_classes), {})
    X[0] *= wild
    np.testing.assert_allclose(member(X), np.concatenate([member(X[:5000]), member(X[5000:])]), rtol=0, atol=1e-5)


def test_the_compiled_kernel_sums_keep_double_precision():
    """Kernel ridge's weights are large and cancel, so single precision would move its fits by a part in a hundred."""
    rng = np.random.default_rng(0)
    X, centres, weights = rng.standard_t(2, (10_000, 3)), rng.normal(size=(50, 3)), rng.normal(0, 1e4, 50)
    expected = np.exp(-0.3 * ((X[:, None] - centres) ** 2).sum(axis=2)) @ weights
    np.testing.assert_allclose(kernel_sums(X, centres, weights, 0.3, float), expected, rtol=0, atol=1e-8)


def test_kde_bayes_matches_kernel_density_even_far_away():
    X, y = blobs(300)
    joint = [KernelDensity(bandwidth=0.7).fit(X[y == k]).score_samples(X) + np.log(np.mean(y == k)) for k in (0, 1)]
    model = bayes.KDEBayes(0.7).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(joint[0] - joint[1])), atol=1e-6)
    assert model.predict([[0, 500, 0], [500, 0, 0]]).tolist() == [1, 0]


def test_laplace_smoothing_leaves_no_class_impossible():
    model = bayes.BinnedNB(n_bins=2).fit(np.array([[0.0], [0], [0], [1]]), [0, 0, 0, 1])
    first, second = 3 / 4 * 4 / 5, 1 / 4 * 1 / 3
    assert model.predict_proba([[0.0]])[0, 1] == pytest.approx(second / (first + second))


def test_thinning_keeps_the_rare_class_and_the_total_weight():
    X, y = blobs(60_000, rare=0.01)
    rows, weight = thin(X + 2 * np.eye(3)[y], y)
    assert len(rows) < 10_000 and y[rows].sum() == y.sum()
    assert weight.sum() == pytest.approx(len(y), rel=0.05)


def test_whitening_drops_redundant_features_and_robust_tames_outliers():
    X, _ = blobs(2000)
    X = np.column_stack([X, X[:, 0] - X[:, 1], np.full(len(X), 0.1)])
    np.testing.assert_allclose(np.cov(fit_scaling("whiten", X)(X).T, bias=True), np.eye(3), atol=1e-9)
    X[0, 2] = 1e12
    tamed = fit_scaling("robust", X)(X)
    assert np.abs(tamed).max() < 10 and tamed.std(axis=0).min() > 0.1


@pytest.mark.parametrize("seed", range(3))
def test_robust_straightens_heavy_tails_wherever_they_are_centred(seed):
    hidden = np.random.default_rng(seed).normal(size=4000)
    for feature in (100 + np.sinh(2.5 * hidden), -np.exp(2 * hidden), 1e-12 * (np.exp(2 * hidden) - 5)):
        scaled = fit_scaling("robust", feature[:, None])(feature[:, None])
        assert abs(np.corrcoef(scaled[:, 0], hidden)[0, 1]) > 0.95


def test_robust_keeps_colours_linear_in_a_magnitude_limited_sample():
    rng = np.random.default_rng(0)
    r, colour = 18 - rng.exponential(0.7, 4000), rng.normal(0.8, 0.1, 4000)
    assert fit_scaling("robust", r[:, None]).logged.all()
    assert not fit_scaling("robust", np.column_stack([r, r + colour])).logged.any()


def test_averaged_networks_beat_a_single_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1400, 5))
    truth = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]
    y = truth[:400] + rng.normal(0, 0.5, 400)
    single, several = (
        np.std(network.NetworkRegressor(n_networks=n, batch_size=64).fit(X[:400], y).predict(X[400:]) - truth[400:])
        for n in (1, 4)
    )
    assert several < 0.95 * single


@pytest.mark.parametrize("hidden", [(), (5,), (5, 3, 4)])
@pytest.mark.parametrize("rows", [0, 1, 1300])
def test_a_network_scores_as_it_was_trained(hidden, rows):
    X, y = blobs(1300)
    layers = network.NetworkClassifier(hidden, n_steps=60, n_networks=2).fit(X, y).form_.layers
    np.testing.assert_allclose(last_layer(layers, X[:rows]), forward(layers, X[:rows])[-1].mean(axis=0), atol=1e-12)


def test_a_forest_with_its_own_categories_scores_large_batches_as_small_ones():
    from sklearn.ensemble import RandomForestClassifier

    from skysieve.models.library_forms import Estimator
    from skysieve.models.outputs import WORTH_KERNELS

    X = np.random.default_rng(0).integers(8, size=(WORTH_KERNELS, 2)).astype(float)
    forest = RandomForestClassifier(5, categorical_features=[0], random_state=0).fit(X[:500], X[:500, 0] % 2)
    assert Estimator.of(forest)(X) == pytest.approx(forest.predict_proba(X))
