"""The table that an experiment opens on. MLflow's UI reads it from a tag, which is how it shares views itself."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

KEY = "skysieve"
TAG = f"mlflow.sharedViewState.{KEY}"


def view_state(view: Mapping[str, Any]) -> str:
    metrics = [f"metrics.`{name}`" for name in view["metrics"]]
    return json.dumps(
        {
            "selectedColumns": [*metrics, "params.`n_features`", "tags.`decision_rule`"],
            "orderByKey": f"metrics.`{view['order']}`" if view["order"] else "attributes.start_time",
            "orderByAsc": view["ascending"],
            "searchFilter": "tags.state = 'current'",
            "startTime": "ALL",
            "lifecycleFilter": "Active",
            "modelVersionFilter": "All Runs",
            "datasetsFilter": [],
        }
    )


def link(base: str, experiment: Any) -> str:
    query = {"workflowType": "machine_learning"} | ({"viewStateShareKey": KEY} if TAG in experiment.tags else {})
    return f"{base}/#/experiments/{experiment.experiment_id}/runs?{urlencode(query)}"
