"""`skysieve run`: Snakemake on the workflow that ships with skysieve."""

import os
import runpy
import sys
from pathlib import Path

from skysieve.core.layout import WORKFLOW

HELP = """\
usage: skysieve run [STUDY ...] [options]

Build the studies of config.yaml, or those named. Only what has changed is run again.

  -c, --cores N        how many to use; default: all
  -n, --dry-run        list the jobs that are due, and run none
  -k, --keep-going     go on with the other jobs when one fails
  --configfile FILE    another config; put the studies' names before it
  --profile FOLDER     run on a cluster, as with profiles/slurm
  --verbose            show Snakemake's own log

Any other option goes to Snakemake: see `snakemake --help`."""

HOW_TO_START = """\
There is no config.yaml here. To start:

  skysieve init labelled.fits --target class   writes one for your catalogue; then `skysieve run`
  skysieve run demo                            a simulated survey, with no download
  skysieve run all                             downloads and builds the four built-in studies"""


def _lacks_work(arguments: list[str]) -> bool:
    """Snakemake's own parser tells a target from an option's value."""
    if Path("config.yaml").exists():
        return False
    from snakemake.cli import get_argument_parser

    asked = get_argument_parser().parse_args(arguments)
    elsewhere = asked.directory and Path(asked.directory, "config.yaml").exists()
    return not (elsewhere or asked.targets or asked.configfile or asked.config or asked.unlock)


def launch(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        return print(HELP)
    if "--verbose" in arguments:  # Snakemake's own option would add its debugging lines
        os.environ["SKYSIEVE_VERBOSE"] = "1"
        arguments = [each for each in arguments if each != "--verbose"]
    if _lacks_work(arguments):
        sys.exit(HOW_TO_START)
    if not any(each.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for each in arguments):
        arguments = ["--cores", "all", *arguments]
    # The profile that ships with the workflow can be named from any folder.
    arguments = [
        str(WORKFLOW / each) if each == "profiles/slurm" and not Path(each).exists() else each for each in arguments
    ]
    sys.argv = ["snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]
    runpy.run_module("snakemake", run_name="__main__")
