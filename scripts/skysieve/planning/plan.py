"""What the rules ask of the config. Each job has one param, `spec`: all that its result depends on."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from snakemake.utils import update_config

from skysieve import __version__
from skysieve.errors import SieveError, redact
from skysieve.files import canonical, text_digest, write_text
from skysieve.job import ERROR, calm_collector
from skysieve.layout import CACHE, WORKFLOW, Folder
from skysieve.models.table import MODELS, OPTIONS, lookup
from skysieve.planning import fingerprint
from skysieve.planning.config import resolve
from skysieve.planning.config_file import default_config, read_config
from skysieve.planning.fingerprint import code, versions
from skysieve.plots.captions import CAPTIONS
from skysieve.tracking import state

NUMERIC = ("numpy", "scipy", "scikit-learn")
SPLIT_KEYS = (
    *("task", "target", "features", "positive", "where", "columns", "missing", "placeholders", "relabel"),
    *("min_class_size", "max_per_class", "group", "split", "cv_folds", "cv_scheme"),
)


def plainly(method: Callable[..., Any]) -> Callable[..., Any]:
    """Leave with the message alone: Snakemake would put a traceback round it."""

    @wraps(method)
    def wrapped(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except SieveError as error:
            print(redact(f"{ERROR}{error}"), file=sys.stderr, flush=True)
            os._exit(1)  # SystemExit does not get cleanly through Snakemake's event loop

    return wrapped


def _spec(code_digest: str, libraries: tuple[str, ...] = (), **config: Any) -> str:
    return canonical(config | {"code": code_digest, "versions": versions(*libraries)})


def prepare_interpreter() -> None:
    calm_collector()
    # glibc would hand each batch's arrays back to the system, and fault them in again for the next.
    os.environ.update({"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)} | os.environ)
    # Jobs must import the code that was fingerprinted, even if another skysieve is installed.
    search = [str(WORKFLOW / "scripts"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    # Snakemake puts the interpreter's path on a command line unquoted, so one with a space is found by name.
    if shlex.quote(sys.executable) != sys.executable:
        folder, sys.executable = os.path.split(sys.executable)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]


class Plan:
    @plainly
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        for path in workflow.overwrite_configfiles:
            read_config(Path(path))  # Snakemake has merged these into `config`, but lets a repeated key pass
        written = {} if workflow.overwrite_configfiles else read_config(default_config())
        update_config(written, config)
        resolved = resolve(written)
        self.studies, self.listed = resolved["studies"], resolved["listed"]
        self._check_parameters()
        sources = [source for study in self.studies.values() for source in study["data"] + study["test_data"]]
        # What the scripts and captions need that must not rerun anything.
        config.clear()
        config["addresses"] = {source["sha256"]: source["url"] for source in sources if "url" in source}
        config["data_dirs"] = [*resolved["data_dirs"], os.environ.get("ASTROML_DATA", "~/astroML_data")]
        config["captions"] = CAPTIONS

    def _check_parameters(self) -> None:
        """Only a name that the table does not use itself needs the estimator, and a second to import it."""
        unusual = [
            (model["estimator"], study["task"], sorted(model["grid"]))
            for study in self.studies.values()
            for model in study["models"].values()
            if model["estimator"] not in MODELS or set(model["grid"]) - lookup(model["estimator"]).names - set(OPTIONS)
        ]
        passed = CACHE / "checked" / text_digest([unusual, versions("scikit-learn")]) if unusual else None
        if passed and not passed.exists() and find_spec("sklearn"):
            from skysieve.models.build import check_parameters

            for each in unusual:
                check_parameters(*each)
            write_text(passed, "")

    def targets(self, study: str) -> list[str]:
        folder, surveys = Folder(study), self.studies[study]["apply_to"]
        results = [folder.report, folder.leaderboard, folder.summary, folder.figures, folder.model]
        scored = [folder.scored / f"{name}.{survey['format']}" for name, survey in surveys.items()]
        return list(map(str, [*results, folder.tracked, *scored]))

    @plainly
    def fetch(self, wildcards: Any) -> str:
        def pinned(source: dict[str, Any]) -> list[dict[str, Any]]:
            if "path" not in source:
                return [source | {"url": redact(source["url"])} if "url" in source else source]
            files = fingerprint.catalogues(source["path"])
            return [{"path": str(file), "sha256": fingerprint.content(file)} for file in files]

        study = self.studies[wildcards.study]
        roles = {role: [each for source in study[role] for each in pinned(source)] for role in ("data", "test_data")}
        digests = [each["sha256"] for role in roles.values() for each in role if "sha256" in each]
        if len(set(digests)) < len(digests):
            raise SieveError(f"study '{wildcards.study}': The same content is listed twice in data and test_data.")
        return _spec(code("fetch"), (), **roles)

    def split(self, wildcards: Any) -> str:
        return _spec(code("split"), **{key: self.studies[wildcards.study][key] for key in SPLIT_KEYS})

    def fits(self, wildcards: Any) -> list[str]:
        return [str(Folder(wildcards.study).fit(part)) for part in self.studies[wildcards.study]["fit_jobs"]]

    def fit(self, wildcards: Any) -> str:
        study = self.studies[wildcards.study]
        job = study["fit_jobs"][wildcards.part]
        model = study["models"][job["name"]]
        module = str(lookup(model["estimator"]).estimator(study["task"])).split(".")[:-1]
        # The estimator is imported by name, so the imports do not lead to it.
        own = [] if model["estimator"] in MODELS else [*Path().glob(f"{module[0]}.py"), *Path(module[0]).rglob("*.py")]
        libraries = NUMERIC if module[0] in ("skysieve", "sklearn") else (*NUMERIC, module[0])
        digest = text_digest([code("fit", "models/*.py"), sorted(map(fingerprint.digest, own))])
        return _spec(digest, libraries, name=job["name"], model=model, part=job["part"])

    def evaluate(self, wildcards: Any) -> str:
        study = self.studies[wildcards.study]
        keys = ("select_by", "ensemble", "operating_point", "simulated", "credit")
        return _spec(
            code("evaluate"),
            (*NUMERIC, "lightgbm"),
            skysieve=__version__,
            **{key: study[key] for key in keys},
        )

    def plot(self, wildcards: Any) -> str:
        return _spec(code("plot"), ("matplotlib",))

    def report(self, wildcards: Any) -> str:
        return _spec(code("report", "report/*.j2"))

    @plainly
    def _survey_files(self, wildcards: Any) -> list[Path]:
        sources = self.studies[wildcards.study]["apply_to"][wildcards.survey]["data"]
        return [file for source in sources for file in fingerprint.catalogues(source["path"])]

    def survey_mb(self, wildcards: Any) -> float:
        return sum(file.stat().st_size for file in self._survey_files(wildcards)) / 1e6

    def apply(self, wildcards: Any) -> str:
        survey = self.studies[wildcards.study]["apply_to"][wildcards.survey]
        index = 0 if wildcards.place == "scored" else int(Path(wildcards.place).name)
        path = self._survey_files(wildcards)[index]
        config = {key: survey[key] for key in ("keep", "columns", "positive_fraction")}
        # A survey may be far too large to read for a checksum, so its size and time stand for its content.
        return _spec(code("apply"), path=str(path), stamp=fingerprint.stamp(path), **config)

    def pieces(self, wildcards: Any) -> list[str]:
        work, count = Folder(wildcards.study).work, len(self._survey_files(wildcards))
        if count == 1:
            return [f"{work}/nothing-to-join"]  # no rule makes it, so Snakemake turns to `apply`
        return [f"{work}/apply/{index}/{wildcards.survey}.parquet" for index in range(count)]

    def join(self, wildcards: Any) -> str:
        return _spec(code("join"))

    def journals(self, wildcards: Any) -> list[str]:
        folder = Folder(wildcards.study)
        return [
            str(folder.fetched),
            str(folder.dataset),
            *self.fits(wildcards),
            str(folder.evaluation),
            str(folder.plotted),
        ]

    def track(self, wildcards: Any) -> str:
        return _spec(code("track"), token=state.token(wildcards.study))
