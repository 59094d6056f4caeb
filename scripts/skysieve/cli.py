"""The `skysieve` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from skysieve import __version__
from skysieve.core.errors import ERROR, SieveError, redact
from skysieve.core.layout import RESULTS
from skysieve.core.parallel import calm_collector
from skysieve.core.standby import one_thread_each

RUN_HELP = """\
usage: skysieve run [STUDY ...] [options]

Build the studies of config.yaml, or those named. Only what has changed is run again.

  -c, --cores N        how many to use; default: all
  -n, --dry-run        list the jobs that are due, and run none
  -k, --keep-going     go on with the other jobs when one fails
  --configfile FILE    another config; put the studies' names before it
  --profile FOLDER     run on a cluster, as with profiles/slurm
  --verbose            show Snakemake's own log

Any other option goes to Snakemake: see `snakemake --help`."""


def _add_score(commands: Any) -> None:
    score = commands.add_parser("score", help="score a catalogue with a study's champion")
    score.add_argument("model", help="a study's folder, such as results/xray; a model folder; or models:/xray@champion")
    score.add_argument("data", nargs="+", help="files, folders of tiles, or globs")
    score.add_argument("-o", "--output", type=Path, required=True, help=".parquet, .fits, .csv, .ecsv or .vot")
    score.add_argument(
        "-c", "--cores", type=int, default=min(os.process_cpu_count() or 1, 8), help="default: all, up to 8"
    )
    keys = score.add_argument_group("as in `apply_to`", argument_default=argparse.SUPPRESS)
    keys.add_argument("--keep", nargs="+", metavar="COLUMN", help="to copy to the output")
    keys.add_argument("--where", help="a row filter")
    keys.add_argument("--absent", nargs="+", metavar="COLUMN", help="inputs that the catalogue is expected to lack")
    keys.add_argument("--units", nargs="+", metavar="COLUMN=UNIT", help="where the file does not say")
    keys.add_argument("--columns", nargs="+", metavar="NAME", help="names, for a file with no usable header")
    keys.add_argument("--table", help="its name or number, in a file of several unlike tables")
    keys.add_argument("--positive-fraction", type=float, metavar="SHARE", help="if known; by default it is estimated")
    keys.add_argument("--follow-up", type=int, metavar="N", help="write a list of so many objects to check")
    keys.add_argument("--verified", metavar="FILE", help="that list, with the target filled in")
    keys.add_argument("--bins", nargs="+", type=float, metavar="EDGE", help="of redshift, each with its own n(z)")
    keys.add_argument("--weight", metavar="COLUMN", help="of each object, in n(z)")
    keys.add_argument("--densities", action="store_true", help="write each object's p(z) too")


def _score(
    command: str, model: str, output: Path, cores: int, data: list[str], table: str | None = None, **keys: Any
) -> None:
    one_thread_each()
    os.environ.update({"TQDM_LEAVE": ""} if sys.stderr.isatty() else {"TQDM_DISABLE": "1"})
    warnings.simplefilter("ignore")  # the libraries'; ours are in the account
    from skysieve.score import score
    from skysieve.tasks.survey_wording import scored_lines

    keys["data"] = [{"path": path, "table": table} for path in data]
    keys["units"] = dict(each.partition("=")[::2] for each in keys.get("units", ()))
    print(*scored_lines(score(model, keys, output, cores)), sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="skysieve", description="Find the best classifier for a catalogue.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a starter config for a catalogue")
    init.add_argument("catalogue", type=Path, help="a file or a folder")
    init.add_argument("--target", required=True, help="the column of labels, or of values to fit")
    init.add_argument("--positive", help="the label to find, against all the others")
    init.add_argument("--columns", nargs="+", metavar="NAME", help="names, for a file with no usable header")
    init.add_argument("--table", help="its name or number, in a file of several unlike tables")
    init.add_argument(
        "--match", nargs="+", type=Path, default=[], metavar="CATALOGUE", help="to take more columns from"
    )
    how = init.add_mutually_exclusive_group()
    how.add_argument("--radius", type=float, default=1.0, help="of the match, in arcseconds; default: 1")
    how.add_argument("--key", help="the column to match by, instead of the position")
    init.add_argument("--output", type=Path, default=Path("config.yaml"), help="default: config.yaml")
    commands.add_parser("run", help="build the studies of config.yaml")
    _add_score(commands)
    ui = commands.add_parser("ui", help="browse the runs in MLflow")
    ui.add_argument("--port", type=int, default=5000)
    return parser


def main() -> None:
    calm_collector()
    if sys.argv[1:2] == ["run"]:
        if {"-h", "--help"} & set(sys.argv):
            return print(RUN_HELP)
        if not RESULTS.exists():  # every library will be needed, so they are imported while Snakemake starts
            from skysieve.workflow.preloading import the_standby

            the_standby()
        from skysieve.workflow.launch import launch

        return launch(sys.argv[2:])
    options = _parser().parse_args()
    try:
        if options.command == "init":
            from skysieve.starter.joining import match_entries
            from skysieve.starter.writing import write_starter

            match = match_entries(options.match, options.radius, options.key)
            write_starter(
                options.catalogue,
                options.target,
                options.positive,
                options.columns,
                options.output,
                options.table,
                match,
            )
        elif options.command == "score":
            _score(**vars(options))
        else:
            from skysieve.tracking.ui import serve

            serve(options.port)
    except (SieveError, OSError) as error:
        sys.exit(redact(f"{ERROR}{error}"))
    except KeyboardInterrupt:
        sys.exit(130)
