"""A scored table's account, as the parameters and metrics of a run."""

from typing import Any

from skysieve.core.errors import listing

POINT = (
    "threshold",
    "expected_completeness",
    "expected_contamination",
    "contamination_lo",
    "contamination_hi",
    "reached",
)


def account_params(account: dict[str, Any]) -> dict[str, Any]:
    goal = (account["operating_point"] or {}).get("goal", {})
    return {"data": listing(account["sources"]), "positive_fraction": account["positive_fraction"], **goal}


def account_metrics(account: dict[str, Any]) -> dict[str, float]:
    counts = {name: account[name] for name in ("rows", "incomplete", "selected", "outside_training") if name in account}
    point = {name: float(value) for name, value in (account["operating_point"] or {}).items() if name in POINT}
    return counts | {"not_scored": sum(account["not_scored"].values())} | point
