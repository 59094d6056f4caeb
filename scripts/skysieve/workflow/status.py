"""Which of the results on disk are not what the config would give now."""

from contextlib import suppress
from pathlib import Path

from skysieve.config.file import read_config
from skysieve.core.errors import SieveError
from skysieve.core.files import write_text
from skysieve.core.layout import RESULTS, Folder, account_of
from skysieve.report.marks import OUT_OF_DATE, REMOVED, Status, marked
from skysieve.workflow.job import Freshness
from skysieve.workflow.jobs import StudyJobs


def claim(folder: Folder, config: str) -> None:
    """Note which config file a study is from, because one folder may serve several."""
    write_text(folder.origin, config)


def _is_in_another_config(folder: Folder) -> bool:
    with suppress(OSError, SieveError, KeyError, TypeError):
        return folder.root.name in map(str, read_config(Path(folder.origin.read_text(encoding="utf-8")))["studies"])
    return False


def _is_current(jobs: StudyJobs, result: Path, freshness: Freshness) -> bool:
    try:
        return freshness.is_current(jobs.maker(result))
    except SieveError:  # its catalogue is gone
        return False


def _on_disk(folder: Folder) -> list[Path]:
    scored = [file for file in sorted(folder.scored.glob("*")) if account_of(file).exists()]
    return [path for each in folder.results.values() for path in each if path.exists()] + scored


def status(studies: dict[str, StudyJobs], freshness: Freshness) -> Status:
    found: Status = {}
    for folder in (Folder(summary.parent.name) for summary in sorted(RESULTS.glob("*/summary.json"))):
        name, faults = folder.root.name, dict[Path, str]()
        if jobs := studies.get(name):
            asked = jobs.results()
            faults = {path: OUT_OF_DATE if path in asked else REMOVED for path in _on_disk(folder)}
            faults = {
                path: why for path, why in faults.items() if why == REMOVED or not _is_current(jobs, path, freshness)
            }
        elif _is_in_another_config(folder):
            faults = {folder.root / path: why for path, why in marked().get(name, {}).items()}
        else:
            faults = dict.fromkeys(_on_disk(folder), REMOVED)
        found[name] = {str(path.relative_to(folder.root)): why for path, why in faults.items()}
    return found
