"""A scored table's account, as the parameters and metrics of a run."""

from pathlib import Path
from typing import Any

from skysieve.core.errors import listing
from skysieve.core.journal import Journal
from skysieve.core.layout import account_of, nz_of
from skysieve.tasks.survey_wording import each_class


def _metrics(account: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {
        name: account[name] for name in ("rows", "incomplete", "outside_training", "in_training") if name in account
    }
    for name, own in each_class(account):
        point, measured = own.pop("operating_point") or {}, own.pop("verified") or {}
        own |= {key: float(value) for key, value in point.items() if key != "goal"}
        own |= {f"verified_{key}": value for key, value in measured.items()}
        found |= {f"{key}.{name}" if name else key: value for key, value in own.items()}
    if redshifts := account.get("redshifts"):
        found |= {key: value for key, value in redshifts.items() if key.startswith(("sigma", "outlier"))}
        found |= {f"{key}.{each['bin']}": each[key] for each in redshifts["bins"] for key in each if key != "bin"}
    return found | {"not_scored": sum(account["not_scored"].values())}


def log_survey(journal: Journal, account: dict[str, Any]) -> None:
    points = [own["operating_point"] for _, own in each_class(account) if own["operating_point"]]
    params = {"data": listing(account["sources"]), **{name: account[name] for name in ("positive_fraction", "differs")}}
    params, table = params | (points[0]["goal"] if points else {}), Path(account["file"])
    files = [account_of(table), *[nz_of(table)] * ("redshifts" in account)]
    journal.log(f"apply {table.stem}", stage="apply", params=params, metrics=_metrics(account), artifacts=files)
