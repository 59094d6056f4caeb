"""
What the config demands of the labelled rows. The plan checks these before the first job where it can read the
rows, and the stage that depends on each checks it too. Nothing heavy is imported here.
"""

from typing import Any

from skysieve.errors import SieveError
from skysieve.models.table import lookup

FOR_REDSHIFTS = ("sigma_mad", "outlier_fraction")


def check_rows(estimator: str, facts: dict[str, Any]) -> None:
    if (limit := lookup(estimator).max_rows) and facts["n_fitted"] > limit:
        raise SieveError(
            f"The time of {estimator} grows faster than the data, so it takes at most {limit:,} training rows, "
            f"and there are {facts['n_fitted']:,}. Use neural_net or lightgbm, or cut the rows with `max_per_class`."
        )


def check_two_classes(key: str, class_names: list[str]) -> None:
    if len(class_names) != 2:
        raise SieveError(f"`{key}` needs two classes. Name one as `positive`, or leave it out.")


def check_choice(spec: dict[str, Any], facts: dict[str, Any]) -> None:
    if spec["operating_point"]:
        check_two_classes("operating_point", facts["class_names"])
    if spec["select_by"] in FOR_REDSHIFTS and facts["cv_folds"] and facts["least_target"] <= -1:
        raise SieveError(
            f"`select_by: {spec['select_by']}` is for redshifts, and this target reaches -1. Use rms or mae."
        )
