"""What every script does round its work: a quick start, a log, its record, and one clear message if it fails."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skysieve.core.errors import ERROR, SieveError, redact
from skysieve.core.files import write_json
from skysieve.core.journal import Journal
from skysieve.core.layout import WORKFLOW, Folder, journal_of
from skysieve.core.liveness import hold
from skysieve.core.own_code import make_importable
from skysieve.core.records import record
from skysieve.core.standby import hand_over, one_thread_each


def _explain(error: BaseException, log: Path) -> str:
    if isinstance(error, SieveError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Finished results are kept: mend this, and run the same command again."
    return f"{type(error).__name__}: {error}. The traceback is in {log}."


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[Any, Folder, Journal]]:
    """Yields the rule's spec, the study's folder, and the journal to log to. Import the stage inside the block."""
    hand_over(snakemake.rule)
    from skysieve.config.specs import OF_RULE  # only now: a job that is handed over need not wait for them
    from skysieve.core.parallel import calm_collector

    one_thread_each()
    calm_collector()
    hold()
    # The rules' scripts have such names as split.py, and must not hide a user's module.
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != WORKFLOW / "scripts"]
    make_importable()
    path, status = Path(snakemake.log[0]), 0
    with path.open("w", buffering=1, encoding="utf-8") as log:
        warnings.showwarning = lambda message, *_, **__: print(redact(f"warning: {message}"), file=log)
        try:
            spec = OF_RULE[snakemake.rule].model_validate_json(snakemake.params.spec)
            done = Path(snakemake.output.record)
            journal = Journal(done.stem, snakemake.rule, spec.versions, spec.code)
            made_from = record(snakemake.params.spec, map(Path, snakemake.input.after))
            yield spec, Folder(snakemake.wildcards.study), journal
            journal.write(journal_of(done))
            write_json(done, made_from | {"files": journal.seen})
        except Exception as error:
            study = snakemake.wildcards.study
            message = redact(f"{ERROR}study '{study}': {_explain(error, path)}")
            if not isinstance(error, SieveError):
                print(message, file=sys.stderr)  # the disk may be too full for the log
                print(redact(traceback.format_exc()), file=log)
            print(message, file=log)
            status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # every file is closed; unloading the libraries one by one would only take time
