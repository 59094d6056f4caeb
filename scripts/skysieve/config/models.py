"""Every model by name. To add one, add an entry."""

from dataclasses import dataclass, field
from typing import Any

Params = dict[str, Any]


@dataclass(frozen=True)
class Model:
    about: str
    classifier: str | None  # import paths
    regressor: str | None = None
    defaults: Params = field(default_factory=dict)
    classifier_defaults: Params = field(default_factory=dict)
    with_flags: Params = field(default_factory=dict)  # more defaults, where gaps or categories add columns of 0 and 1
    grid: Params = field(default_factory=dict)
    usual: tuple[str, ...] = ()  # more parameters known to exist, which spares importing the estimator to check
    sweep: str | None = None  # the entry of sweeps.py by which one fit serves several grid points
    cost: float = 1.0  # rough seconds for one fit on 50,000 rows; orders and sizes the jobs
    max_rows: int | None = None
    cite: str = ""  # the paper that a methods section owes

    @property
    def names(self) -> set[str]:
        return {*self.defaults, *self.grid, *self.usual}

    def estimator(self, classifying: bool) -> str | None:
        return self.classifier if classifying else self.regressor


def _both(stem: str) -> tuple[str, str]:
    return f"{stem}Classifier", f"{stem}Regressor"


KERNEL_ROWS = 100_000

MODELS = {
    "baseline": Model("the class prior, or the mean", *_both("sklearn.dummy.Dummy"), cost=0.01),
    "gaussian_nb": Model("Gaussian naive Bayes", "sklearn.naive_bayes.GaussianNB", cost=0.02),
    "binned_nb": Model(
        "naive Bayes on binned features",
        "skysieve.models.bayes.BinnedNB",
        grid={"n_bins": [16, 64]},
        cost=0.05,
    ),
    "lda": Model("linear discriminant analysis", "sklearn.discriminant_analysis.LinearDiscriminantAnalysis", cost=0.02),
    "qda": Model(
        "quadratic discriminant analysis",
        "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
        defaults={"tol": 1e-12},
        with_flags={"reg_param": 1e-4},  # a flag may be constant within a class
        cost=0.02,
    ),
    "gmm_bayes": Model(
        "a Gaussian mixture for each class",
        "skysieve.models.bayes.GMMBayes",
        grid={"n_components": [1, 3, 5]},
        usual=("max_rows", "reg_covar", "tol"),
        cost=0.4,
        cite="Ivezić et al. 2014",
    ),
    "kde_bayes": Model(
        "kernel discriminant analysis",
        "skysieve.models.bayes.KDEBayes",
        cost=3,
        max_rows=KERNEL_ROWS,
        cite="Ivezić et al. 2014",
    ),
    "knn": Model(
        "nearest neighbours",
        *_both("sklearn.neighbors.KNeighbors"),
        grid={"n_neighbors": [1, 2, 5, 10, 40]},
        sweep="neighbours",
        cost=0.6,
    ),
    "logistic": Model(
        "logistic regression",
        "sklearn.linear_model.LogisticRegression",
        defaults={"class_weight": "balanced", "max_iter": 1000},
        cost=0.1,
    ),
    "linear_svm": Model(
        "linear support vector machine",
        "skysieve.models.svm.LinearSVM",
        cost=0.1,
        cite="Cortes & Vapnik 1995",
    ),
    "rbf_svm": Model(
        "support vector machine with a Gaussian kernel",
        "skysieve.models.svm.KernelSVM",
        grid={"gamma": ["scale"]},
        cost=4,
        max_rows=KERNEL_ROWS,
        cite="Cortes & Vapnik 1995",
    ),
    "tree": Model(
        "decision tree",
        *_both("sklearn.tree.DecisionTree"),
        classifier_defaults={"criterion": "entropy"},
        grid={"max_depth": [3, 5, 7, 12]},
        cost=0.1,
        cite="Breiman et al. 1984",
    ),
    "bagging": Model(
        "bagged trees",
        *_both("sklearn.ensemble.Bagging"),
        grid={"n_estimators": [30]},
        cost=3,
        cite="Breiman 1996",
    ),
    "random_forest": Model(
        "random forest",
        *_both("sklearn.ensemble.RandomForest"),
        grid={"min_samples_leaf": [1, 5]},
        cost=3,
        cite="Breiman 2001",
    ),
    "extra_trees": Model(
        "extremely randomised trees",
        *_both("sklearn.ensemble.ExtraTrees"),
        grid={"min_samples_leaf": [1, 5]},
        usual=("n_estimators", "max_features", "max_leaf_nodes", "criterion"),
        cost=2,
        cite="Geurts et al. 2006",
    ),
    "adaboost": Model(
        "adaptive boosting",
        *_both("sklearn.ensemble.AdaBoost"),
        grid={"n_estimators": [10, 30, 100]},
        sweep="stages",
        cost=2,
        cite="Freund & Schapire 1997",
    ),
    "gradient_boosting": Model(
        "gradient boosting",
        *_both("sklearn.ensemble.GradientBoosting"),
        grid={"n_estimators": [10, 30, 100]},
        sweep="stages",
        cost=5,
        cite="Friedman 2001",
    ),
    "lightgbm": Model(
        "histogram gradient boosting",
        *_both("lightgbm.LGBM"),
        defaults={"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True},
        # Without it, leaves that hold a few rows of a rare class take huge steps.
        classifier_defaults={"reg_lambda": 1.0},
        grid={"n_estimators": [30, 100, 300]},
        usual=(
            "learning_rate",
            "num_leaves",
            "colsample_bytree",
            "max_bin",
            "extra_trees",
            "min_child_samples",
        ),
        sweep="rounds",
        cost=2.5,
        cite="Ke et al. 2017",
    ),
    "mlp": Model(
        "scikit-learn's multi-layer perceptron",
        *_both("sklearn.neural_network.MLP"),
        defaults={"scale": "whiten"},
        grid={"hidden_layer_sizes": [[64, 64]]},
        cost=8,
    ),
    "neural_net": Model(
        "a perceptron with a fixed budget of steps",
        *_both("skysieve.models.network.Network"),
        defaults={"scale": "robust"},
        usual=("hidden_layer_sizes", "weight_decay", "n_networks", "batch_size", "n_steps", "noise", "balance"),
        cost=2,
    ),
    "density_net": Model(
        "perceptrons that give each row a whole density",
        None,
        "skysieve.models.network.DensityNetwork",
        defaults={"scale": "straight", "batch_size": 128, "weight_decay": 0.17, "noise": 0.035},
        usual=("hidden_layer_sizes", "n_networks", "n_steps", "learning_rate"),
        cost=8,
        cite="Bishop 1994",
    ),
    "kernel_ridge": Model(
        "ridge regression on Gaussian kernels at sampled rows",
        None,
        "skysieve.models.ridge.KernelRidge",
        defaults={"scale": "robust"},
        cost=1,
        cite="Williams & Seeger 2001",
    ),
}

ENSEMBLE = "ensemble"  # blended from the others' out-of-fold scores, so it has no fit job
OPTIONS = {"scale": "none", "thin": False}  # what every model takes beside its estimator's parameters


def lookup(name: str) -> Model:
    """A model of the table, or any scikit-learn-compatible estimator by its import path."""
    return MODELS.get(name) or Model(name, name, name)
