"""Bring one experiment in step with a study's journals. Safe to interrupt, and to repeat."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mlflow.entities import Metric, Param, ViewType
from mlflow.exceptions import MlflowException

from skysieve.core.files import canonical, sha256, text_digest
from skysieve.core.journal import Journal, Run
from skysieve.report.roc_svg import roc_svg
from skysieve.tracking import state, view
from skysieve.tracking.store import ORIGIN

ALIAS = "champion"
KEY, JOB, JOINED, STATE = "skysieve.key", "skysieve.job", "skysieve.joined", "state"
OWN_TAGS = r"mlflow\.(?!note\.).*|skysieve\..*|version\..*|state|stage|model|decision_rule|data|failure"


def _named(values: Mapping[str, Any]) -> dict[str, Any]:
    """Under names that MLflow accepts, kept apart if two come out alike."""
    result: dict[str, Any] = {}
    for name, value in values.items():
        name = re.sub(r"[^\w\- .]|\.(?=\.)", "_", name)[:200]
        result[name if name not in result else f"{name}.{len(result)}"] = value
    return result


def _key(journal: Journal, run: Run, simulated: bool) -> str:
    """The same whenever the result is, so a candidate that is fitted again keeps its run."""
    metrics = {name: value for name, value in run.metrics.items() if name != "fit_seconds"}
    timeless = asdict(run) | {"start": None, "end": None, "metrics": metrics}
    timeless["artifacts"] = [sha256(Path(each)) for each in run.artifacts]
    return text_digest([timeless, journal.versions, journal.code, simulated])


def _milliseconds(moment: float) -> int:
    return int(moment * 1000)


def _metrics(values: Mapping[str, float | None], run: Run, model: str | None = None) -> list[Metric]:
    measured = {name: value for name, value in _named(values).items() if value is not None}
    return [Metric(name, value, _milliseconds(run.end), 0, model_id=model) for name, value in measured.items()]


def _is_gone(artifacts: str) -> bool:
    address = urlsplit(artifacts)
    return address.scheme == "file" and not Path(url2pathname(address.path)).exists()


class Publisher:
    def __init__(self, client: Any, study: str, simulated: bool, origins: list[str]) -> None:
        self.client, self.study, self.simulated, self.origins = client, study, simulated, origins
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

    def publish(self, journals: list[Journal], whole: bool) -> None:
        """Our other runs of the same jobs are marked superseded, and if these are the `whole` study, all others."""
        logged = {_key(journal, run, self.simulated): (journal, run) for journal in journals for run in journal.runs}
        jobs, stored = {journal.job for journal in journals}, {}
        for each in [each for origin in self.origins for each in self._runs_of(origin)]:
            if (key := each.data.tags.get(KEY)) in logged and key not in stored:
                stored[key] = each
            elif whole or each.data.tags.get(JOB) in jobs:
                self._supersede(each)
        for key, (journal, run) in logged.items():
            if run.joins:
                self._join(key, run)
            else:
                self._bring_up_to_date(stored.get(key) or self._create(key, journal, run), run)

    def _bring_up_to_date(self, stored: Any, run: Run) -> None:
        run_id = stored.info.run_id
        if stored.info.lifecycle_stage == "deleted":
            self.client.restore_run(run_id)
        lost_artifacts = bool(run.artifacts or run.roc) and _is_gone(stored.info.artifact_uri)
        unfinished = stored.info.status not in ("FINISHED", "FAILED") or lost_artifacts
        returns = stored.data.tags.get(STATE) != "current"
        if unfinished:
            self._fill(run_id, run)
        if run.model:
            self._list_model(run_id, run)
            self._register(stored, run.description, claim=unfinished or returns)
        if run.view:
            self._show(view.view_state(run.view))
        if returns:
            self.client.update_run(run_id, name=run.name)
            self.client.set_tag(run_id, STATE, "current")
        if unfinished:
            end = stored.info.start_time + _milliseconds(run.end - run.start)
            self.client.set_terminated(run_id, "FAILED" if run.failed else "FINISHED", end)

    def _show(self, wanted: str) -> None:
        if self.client.get_experiment(self.experiment).tags.get(view.TAG) != wanted:
            self.client.set_experiment_tag(self.experiment, view.TAG, wanted)

    def _list_model(self, run_id: str, run: Run) -> None:
        """The experiment's page of models shows only logged models, which have a folder of their own."""
        found = self.client.search_logged_models([self.experiment], f"source_run_id = '{run_id}'")
        about = {"champion": run.params["champion"]}
        model = found[0] if found else self.client.create_logged_model(self.experiment, ALIAS, run_id, params=about)
        if str(model.status) == "READY" and not _is_gone(model.artifact_location):
            return
        self.client.log_model_artifacts(model.model_id, run.model)
        scores = {name: run.metrics.get(name) for name in run.view.get("metrics", ())}
        self.client.log_batch(run_id, _metrics(scores, run, model.model_id))
        self.client.finalize_logged_model(model.model_id, "READY")

    def _join(self, key: str, run: Run) -> None:
        tags = {ORIGIN: self.origins[0], "stage": run.joins, STATE: "current"}
        query = " and ".join(f"tags.`{name}` = '{value}'" for name, value in tags.items())
        for host in self.client.search_runs([self.experiment], query):
            held = {each.path for each in self.client.list_artifacts(host.info.run_id)}
            if host.data.tags.get(JOINED) != key or not held >= {Path(each).name for each in run.artifacts}:
                self._fill(host.info.run_id, run)
                self.client.set_tag(host.info.run_id, JOINED, key)

    def _create(self, key: str, journal: Journal, run: Run) -> Any:
        tags = {KEY: key, JOB: journal.job, ORIGIN: self.origins[0], STATE: "current", "stage": run.stage, **run.tags}
        more = {f"version.{name}": version for name, version in journal.versions.items()}
        more |= {"mlflow.source.git.commit": journal.commit, "mlflow.source.name": "skysieve"}
        more |= {"failure": run.failed, "data": "simulated" if self.simulated else None}
        tags |= {name: value for name, value in more.items() if value}
        return self.client.create_run(self.experiment, _milliseconds(run.start), tags, run.name)

    def _fill(self, run_id: str, run: Run) -> None:
        params = [
            Param(name, (value if isinstance(value, str) else canonical(value))[:6000])
            for name, value in _named(run.params).items()
        ]
        if run.roc:
            self.client.log_text(run_id, roc_svg(run.name + " (simulated data)" * self.simulated, run.roc), "roc.svg")
        for artifact in run.artifacts:
            self.client.log_artifact(run_id, artifact)
        if run.model:
            self.client.log_artifacts(run_id, run.model, "model")
        self.client.log_batch(
            run_id, _metrics(run.metrics, run), params
        )  # last, because logging an artifact reads the run back

    def _register(self, run: Any, about: str, claim: bool) -> None:
        """The alias moves only when this champion is new, so an idle run never takes it from a colleague."""
        versions = [
            each
            for each in self.client.search_model_versions(f"run_id = '{run.info.run_id}'")
            if each.name == self.study
        ]
        if not versions:
            with suppress(MlflowException):  # it exists; any other fault shows in the next call
                self.client.create_registered_model(self.study)
            source = f"{run.info.artifact_uri}/model"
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
