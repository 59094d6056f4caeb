"""Bring one experiment in step with a study's journals. Safe to interrupt, and to repeat."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mlflow.entities import Metric, Param, ViewType
from mlflow.exceptions import MlflowException

from skysieve.files import canonical
from skysieve.tracking import state
from skysieve.tracking.roc_svg import roc_svg
from skysieve.tracking.store import ORIGIN

ALIAS = "champion"
KEY, STATE = "skysieve.key", "state"
OWN_TAGS = r"mlflow\.(?!note\.).*|skysieve\..*|version\..*|state|stage|model|data|failure"


def _named(values: dict[str, Any]) -> dict[str, Any]:
    """Under names that MLflow accepts, kept apart if two come out alike."""
    result: dict[str, Any] = {}
    for name, value in values.items():
        name = re.sub(r"[^\w\- .]|\.(?=\.)", "_", name)[:200]
        result[name if name not in result else f"{name}.{len(result)}"] = value
    return result


class Publisher:
    def __init__(self, client: Any, summary: dict[str, Any], origins: list[str]) -> None:
        self.client, self.summary, self.origins, self.study = client, summary, origins, summary["study"]
        self.experiment = self._experiment()

    def _experiment(self) -> str:
        found = self.client.get_experiment_by_name(self.study)
        if found is None:
            store = state.sqlite_file()
            location = (state.artifact_root(store) / self.study).as_uri() if store else None
            # The tag opens the experiment on its runs, not on the page for language models.
            return self.client.create_experiment(
                self.study, location, {"mlflow.experimentKind": "custom_model_development"}
            )
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        return found.experiment_id

    def _runs_of(self, origin: str) -> Iterator[Any]:
        token, query = None, f"tags.`{ORIGIN}` = '{origin}'"
        while True:
            page = self.client.search_runs([self.experiment], query, ViewType.ALL, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def publish(self, entries: dict[str, dict[str, Any]]) -> None:
        """`entries` are the current runs by key. Every other run of ours is marked superseded."""
        found = {}
        for run in [run for origin in self.origins for run in self._runs_of(origin)]:
            key = run.data.tags.get(KEY)
            if key in entries and key not in found:
                found[key] = run
            else:
                self._supersede(run)
        for key, entry in entries.items():
            run = found.get(key) or self._create(key, entry)
            if run.info.lifecycle_stage == "deleted":
                self.client.restore_run(run.info.run_id)
            unfinished = run.info.status not in ("FINISHED", "FAILED") or self._lost_artifacts(run, entry)
            returns = run.data.tags.get(STATE) != "current"
            if unfinished:
                self._fill(run.info.run_id, entry)
            if entry.get("model"):
                self._register(run, claim=unfinished or returns)
            if returns:
                self.client.update_run(run.info.run_id, name=entry["name"])
                self.client.set_tag(run.info.run_id, STATE, "current")
            if unfinished:
                self.client.set_terminated(run.info.run_id, "FAILED" if entry.get("failed") else "FINISHED")

    def _create(self, key: str, entry: dict[str, Any]) -> Any:
        tags = {
            KEY: key,
            ORIGIN: self.origins[0],
            STATE: "current",
            "stage": entry["stage"],
            **entry.get("tags", {}),
        }
        tags |= {f"version.{name}": version for name, version in entry["versions"].items()}
        tags |= {"mlflow.source.git.commit": entry["commit"], "mlflow.source.name": "skysieve"}
        tags |= {"failure": entry.get("failed"), "data": "simulated" if self.summary["simulated"] else None}
        tags = {name: value for name, value in tags.items() if value}
        return self.client.create_run(self.experiment, tags=tags, run_name=entry["name"])

    @staticmethod
    def _lost_artifacts(run: Any, entry: dict[str, Any]) -> bool:
        address = urlsplit(run.info.artifact_uri)
        expected = entry["artifacts"] or entry.get("roc")
        return bool(expected) and address.scheme == "file" and not Path(url2pathname(address.path)).exists()

    def _fill(self, run_id: str, entry: dict[str, Any]) -> None:
        when = int(entry["time"] * 1000)
        metrics = [
            Metric(name, value, when, 0) for name, value in _named(entry["metrics"]).items() if value is not None
        ]
        params = [
            Param(name, (value if isinstance(value, str) else canonical(value))[:6000])
            for name, value in _named(entry["params"]).items()
        ]
        if entry.get("roc"):
            title = entry["name"] + (" (simulated data)" if self.summary["simulated"] else "")
            self.client.log_text(run_id, roc_svg(title, entry["roc"], self.summary["class_names"]), "roc.svg")
        for artifact in entry["artifacts"]:
            self.client.log_artifact(run_id, artifact)
        if entry.get("model"):
            self.client.log_artifacts(run_id, entry["model"], "model")
        self.client.log_batch(run_id, metrics, params)  # last, because logging an artifact reads the run back

    def _register(self, run: Any, claim: bool) -> None:
        """The alias moves only when this champion is new, so an idle run never takes it from a colleague."""
        versions = [
            each
            for each in self.client.search_model_versions(f"run_id = '{run.info.run_id}'")
            if each.name == self.study
        ]
        if not versions:
            with suppress(MlflowException):  # it exists; any other fault shows in the next call
                self.client.create_registered_model(self.study)
            source, about = f"{run.info.artifact_uri}/model", self.summary["answer"]
            versions, claim = (
                [self.client.create_model_version(self.study, source, run.info.run_id, description=about)],
                True,
            )
        if claim:
            self.client.set_registered_model_alias(self.study, ALIAS, versions[0].version)

    def _supersede(self, run: Any) -> None:
        """Hidden among the deleted runs, unless someone has annotated it or a saved model lives in it."""
        if run.info.lifecycle_stage == "deleted" and run.data.tags.get(STATE) == "superseded":
            return
        run_id, tags = run.info.run_id, run.data.tags
        if run.info.lifecycle_stage == "deleted":
            self.client.restore_run(run_id)  # a deleted run cannot be tagged
        if tags.get(STATE) != "superseded":
            status = "KILLED" if run.info.status == "RUNNING" else run.info.status
            self.client.update_run(run_id, status, f"{run.info.run_name.removesuffix(' (superseded)')} (superseded)")
            self.client.set_tag(run_id, STATE, "superseded")
        if tags.get("stage") != "evaluate" and all(re.fullmatch(OWN_TAGS, name) for name in tags):
            self.client.delete_run(run_id)
