"""`skysieve run`: Snakemake on the workflow that ships with skysieve."""

import os
import sys
from contextlib import redirect_stderr, suppress
from io import StringIO
from pathlib import Path
from typing import Any

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception

from skysieve.config.file import default_config, read_config
from skysieve.core.errors import ERROR, SieveError, suggest
from skysieve.core.layout import RULES, WORKFLOW

HOW_TO_START = """\
There is no config.yaml here. To start:

  skysieve init labelled.fits --target class   writes one for your catalogue; then `skysieve run`
  skysieve run demo                            a simulated survey, with no download
  skysieve run all                             downloads and builds the four built-in studies"""


def _parse(arguments: list[str]) -> tuple[Any, Any]:
    """Snakemake would name our profile, and put a page of usage before a mistake."""
    try:
        with redirect_stderr(said := StringIO()):
            return parse_args(arguments)
    except SystemExit as stop:
        sys.exit(stop.code and f"{ERROR}{said.getvalue().split(' error: ')[-1].strip()}. See `skysieve run --help`.")


def _has_work(asked: Any) -> bool:
    has_config = asked.configfile or asked.config or Path(asked.directory or ".", "config.yaml").exists()
    return bool(has_config or asked.targets or asked.unlock)


def _check_targets(asked: Any) -> None:
    """Snakemake would take a misspelt study for a file that no rule makes."""
    if not asked.targets or asked.config or asked.directory:
        return
    with suppress(SieveError, OSError, TypeError):  # the plan says what is wrong with a config
        configs = [read_config(Path(file)) for file in asked.configfile or [default_config()]]
        studies = [str(name) for config in configs for name in config.get("studies", ())] + ["demo"]
        for target in map(str, asked.targets):
            if "/" not in target and target not in (*studies, *RULES):
                sys.exit(f"{ERROR}There is no study '{target}'. {suggest(target, studies)}")


def launch(arguments: list[str]) -> None:
    if "--verbose" in arguments:  # Snakemake's own option would add its debugging lines
        os.environ["SKYSIEVE_VERBOSE"] = "1"
        arguments = [each for each in arguments if each != "--verbose"]
    # The profile that ships with the workflow can be named from any folder.
    arguments = [
        str(WORKFLOW / each) if each == "profiles/slurm" and not Path(each).exists() else each for each in arguments
    ]
    if not any(each.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for each in arguments):
        arguments = ["--cores", "all", *arguments]
    sys.argv = ["snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]
    try:
        parser, asked = _parse(sys.argv[1:])
        if not _has_work(asked):
            sys.exit(HOW_TO_START)
        _check_targets(asked)
        sys.exit(not args_to_api(asked, parser))
    except Exception as error:  # as Snakemake's own command does
        print_exception(error)
        sys.exit(1)
