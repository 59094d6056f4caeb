"""Find a study's mistakes before its first job. The stages' own code does the looking, so the two cannot differ."""

import warnings
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from skysieve import demands
from skysieve.files import read_json
from skysieve.planning.jobs import Freshness, Job, StudyJobs

READ_WHOLE = 50e6  # bytes; of a larger table only the header is read now, and the split job checks the rest


class Preflight:
    def __init__(self, jobs: StudyJobs, freshness: Freshness) -> None:
        self.jobs, self.freshness, self.study = jobs, freshness, jobs.study

    @cached_property
    def _facts(self) -> dict[str, Any]:
        """As much of the split's facts as can be had now. Of a table that is yet to be downloaded, none."""
        if self.freshness.is_current(self.jobs.split):
            return read_json(self.jobs.folder.dataset / "dataset.json")
        roles = {role: self.jobs.fetch.spec[role] for role in ("data", "test_data")}
        files = roles["data"] + roles["test_data"]
        if not all("path" in file for file in files):
            return {}
        from skysieve.data.columns import open_labelled
        from skysieve.data.split import prepare

        if sum(Path(file["path"]).stat().st_size for file in files) < READ_WHOLE:
            named = {role: [file | {"source": file["path"]} for file in each] for role, each in roles.items()}
            return prepare(self.jobs.split.spec, named).facts
        columns, _ = open_labelled(self.jobs.split.spec, files)
        return {"features": columns.features, "units": columns.units}

    def _features_scored(self) -> int:
        """How many the champion has, or else the fewest that it can have."""
        if self.freshness.is_current(self.jobs.evaluate):
            return read_json(self.jobs.folder.draft(self.jobs.folder.summary))["champion"]["n_features"]
        return min(model["n_features"][0] for model in self.study["models"].values())

    def _check_survey(self, spec: dict[str, Any]) -> None:
        from skysieve.data.features import resolve
        from skysieve.readers.formats import open_catalogue
        from skysieve.scoring.survey import SurveyFile

        names, features = self.study["features"][: self._features_scored()], self._facts.get("features")
        if features is None:
            path, columns, table = Path(spec["path"]), spec["columns"], spec["table"]
            source = open_catalogue(path, columns, table, lambda each: [resolve(each, name) for name in names])
            features = {name: resolve(source, name) for name in names}
        SurveyFile(spec, [part for name in names for part in features[name]], [], self._facts.get("units", {}))

    def check(self, rule: str, job: Job) -> None:
        if not (find_spec("pyarrow") and find_spec("astropy")):
            return  # only the jobs' conda environment can read a catalogue
        with warnings.catch_warnings(action="ignore"):  # the job logs them
            if rule == "apply":
                self._check_survey(job.spec)
            if rule not in ("split", "fit", "evaluate", "apply") or "class_names" not in self._facts:
                return
        if rule == "fit":
            demands.check_rows(job.spec["model"]["estimator"], self._facts)
        elif rule == "evaluate":
            demands.check_choice(job.spec, self._facts)
        elif rule == "apply" and job.spec["positive_fraction"] is not None:
            demands.check_two_classes("positive_fraction", self._facts["class_names"])
