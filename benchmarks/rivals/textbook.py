"""The textbook grid as a notebook has it: plain estimators, and a figure for each model."""

import numpy as np
from astroML.classification import GMMBayes
from astroML.utils import completeness_contamination, split_samples
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

GRID = {
    "gaussian_nb": ([0], lambda _: GaussianNB()),
    "lda": ([0], lambda _: LinearDiscriminantAnalysis()),
    "qda": ([0], lambda _: QuadraticDiscriminantAnalysis(tol=1e-12)),
    "logistic": ([0], lambda _: LogisticRegression(class_weight="balanced")),
    "gmm_bayes": ([1, 3, 5], lambda n: GMMBayes(n, reg_covar=1e-5, random_state=0)),
    "knn": ([1, 2, 5, 10, 40], KNeighborsClassifier),
    "tree": (
        [3, 5, 7, 12],
        lambda n: DecisionTreeClassifier(max_depth=n, criterion="entropy", random_state=0),
    ),
    "linear_svm": ([0], lambda _: SVC(kernel="linear", class_weight="balanced")),
    "rbf_svm": ([20], lambda gamma: SVC(gamma=gamma, class_weight="balanced")),
}
COLOURS = (1, 2, 3, 4)


def load(path):
    saved = np.load(path)
    return split_samples(saved["data"][:, [1, 0, 2, 3]], saved["labels"].astype(int), [0.75, 0.25], 0)


def fit_one(data, model, value, colours):
    (X_train, X_test), (y_train, y_test) = data
    estimator = GRID[model][1](value).fit(X_train[:, :colours], y_train)

    def score(X):
        margins = isinstance(estimator, SVC)
        return estimator.decision_function(X) if margins else estimator.predict_proba(X)[:, 1] - 0.5

    scores = score(X_test[:, :colours])
    completeness, contamination = completeness_contamination(scores > 0, y_test)
    result = {"completeness": float(completeness), "contamination": float(contamination), "scores": scores}
    if colours == 2:
        mesh = np.meshgrid(np.linspace(-0.15, 0.4, 72), np.linspace(0.7, 1.35, 72), indexing="ij")
        result["plane"] = score(np.column_stack([each.ravel() for each in mesh])).reshape(72, 72)
    return result | {"auc": roc_auc_score(y_test, scores)}


def draw(data, results):
    from matplotlib.figure import Figure

    (X_train, _), (y_train, y_test) = data
    together = Figure((10, 4))
    roc, efficiency = together.subplots(1, 2)
    for model, (values, _) in GRID.items():
        figure = Figure((10, 4))
        plane, *rates = figure.subplots(1, 3)
        extent = (0.7, 1.35, -0.15, 0.4)
        plane.imshow(results[model, values[-1], 2]["plane"], origin="lower", aspect="auto", extent=extent)
        plane.contour(results[model, values[-1], 2]["plane"], [0], extent=extent)
        plane.scatter(X_train[:6000, 1], X_train[:6000, 0], c=y_train[:6000], s=2)
        for axes, metric in zip(rates, ("completeness", "contamination"), strict=True):
            for value in values:
                axes.plot(COLOURS, [results[model, value, n][metric] for n in COLOURS], "o-", label=value)
            axes.set(xlabel="colours", ylabel=metric)
        figure.savefig(f"{model}.png")
        roc.plot(*roc_curve(y_test, results[model, values[-1], 4]["scores"])[:2], label=model)
        efficiency.plot(*precision_recall_curve(y_test, results[model, values[-1], 4]["scores"])[:2])
    roc.legend()
    together.savefig("roc.png")


if __name__ == "__main__":
    import sys

    data = load(sys.argv[1])
    fits = [(model, value, n) for model, (values, _) in GRID.items() for value in values for n in COLOURS]
    draw(data, {fit: fit_one(data, *fit) for fit in fits})
