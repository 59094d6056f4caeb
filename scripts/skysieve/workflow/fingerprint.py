"""What a job's result depends on beyond its config: code and libraries."""

from functools import cache
from importlib import metadata

from skysieve.core import own_code
from skysieve.core.files import sha256, text_digest
from skysieve.core.imports import with_imports
from skysieve.core.layout import PACKAGE, WORKFLOW

# The modules of these folders are imported by name, so no import leads to them.
FOUND_BY = {"tasks/registry.py": "tasks/*.py", "report/gallery.py": "report/figures/*.py"}
digest = cache(sha256)


@cache
def code(script: str, *also: str) -> str:
    """A digest of the script, of the package's files in `also`, and of its modules that these import."""
    files = [WORKFLOW / "scripts" / f"{script}.py", *(file for each in also for file in PACKAGE.glob(each))]
    modules = with_imports([file for file in files if file.suffix == ".py"], PACKAGE.parent, PACKAGE.name)
    found = [file for finder, each in FOUND_BY.items() if PACKAGE / finder in modules for file in PACKAGE.glob(each)]
    modules |= with_imports(found, PACKAGE.parent, PACKAGE.name)
    return text_digest(sorted(map(digest, modules.union(files))))


def estimator_code(estimator: str) -> str:
    """An estimator is imported by name, so the imports do not lead to it."""
    return text_digest([code("fit", "models/*.py"), {str(file): digest(file) for file in own_code.modules(estimator)}])


@cache
def version(library: str) -> str | None:
    """None where only the job's conda environment has it; Snakemake then follows that environment."""
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def versions(*libraries: str) -> dict[str, str | None]:
    return {library: version(library) for library in libraries}
