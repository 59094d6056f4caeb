"""Each hand-written estimator and kernel alone, on one core, against the library's. The stars are simulated."""

import time
import warnings
from functools import partial

import numpy as np
from astroML.classification import GMMBayes
from catalogues import stars
from measure import show
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KernelDensity
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from skysieve.champion.member import member_of
from skysieve.config.file import resource
from skysieve.models import bayes, fitted, network, svm
from skysieve.models.kernels import kernel_sums
from skysieve.models.outputs import plain
from skysieve.models.scaling import fit_scaling


def _colours(rows, seed):
    frame = stars(rows, seed)
    return np.column_stack([frame[a] - frame[b] for a, b in ("gr", "ug", "ri", "iz")]), frame["class"].eq(
        "variable"
    ).to_numpy(int)


def _race(name, ours, theirs, repeats, truth=None):
    found = []
    for work in (ours, theirs):
        seconds = []
        for _ in range(repeats):
            start, scores = time.process_time(), work()
            seconds.append(time.process_time() - start)
        found.append(
            (np.median(seconds), "" if truth is None else f" (AP {average_precision_score(truth, scores):.3f})")
        )
    (mine, own), (library, other) = found
    show(name, f"{mine:.2f} s{own} against {library:.2f} s{other}, ratio {library / mine:.1f}")


def _fits(repeats):
    (X, y), (Z, z) = _colours(30_000, 0), _colours(30_000, 1)
    X, Z = map(fit_scaling("whiten", X), (X, Z))

    def scores(estimator):
        return lambda: plain(estimator.fit(X, y), Z)[:, 1]

    def densities():
        other, member = (KernelDensity(bandwidth=0.5).fit(X[y == k]).score_samples(Z) for k in (0, 1))
        return member - other

    mixtures = GMMBayes(5, reg_covar=1e-5, random_state=0)
    balanced = partial(SVC, class_weight="balanced")
    for name, ours, theirs in (
        ("gmm_bayes", bayes.GMMBayes(5), lambda: mixtures.fit(X, y).predict_proba(Z)[:, 1]),
        ("kde_bayes", bayes.KDEBayes(0.5), densities),
        ("linear_svm", svm.LinearSVM(), scores(balanced(kernel="linear"))),
        ("rbf_svm", svm.KernelSVM(), scores(balanced())),
        ("neural_net", network.NetworkClassifier(), scores(MLPClassifier((48, 48, 48), random_state=0))),
    ):
        _race(f"{name}: fit 30,000 rows and score as many", scores(ours), theirs, repeats, z)


def _scoring(repeats):
    (X, y), (Z, _) = _colours(50_000, 0), _colours(300_000, 1)
    defaults = resource("default_models.yaml")["classification"]
    for name, point in (
        ("lightgbm", defaults["lightgbm"] | {"n_estimators": 400}),
        ("extra_trees", defaults["extra_trees"]),
        ("random_forest", {"min_samples_leaf": 5}),
    ):
        result = fitted.fit(name, point, (X, y, np.ones(len(y))), True)
        form, rows = member_of(name, "", result, point).form, result.scaler.transform(Z)
        form(rows)  # compiles the kernel
        _race(f"{name}: score 300,000 rows", partial(form, rows), partial(plain, result.estimator, rows), repeats)
    centres, weights = X[:300], np.ones(300)

    kernel_sums(Z, centres, weights, 0.1, float)  # compiles it

    def by_library():
        return [rbf_kernel(rows, centres, gamma=0.1) @ weights for rows in np.array_split(Z, 100)]

    _race(
        "kernel sums: 300,000 rows, 300 centres",
        partial(kernel_sums, Z, centres, weights, 0.1, float),
        by_library,
        repeats,
    )


def kernels(repeats):
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        _fits(repeats)
        _scoring(repeats)
