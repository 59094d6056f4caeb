"""Each reader on a small and a large simulated table, against pandas or astropy; and the command line."""

from functools import partial

import numpy as np
from astropy.table import Table
from catalogues import stars, write_millions
from measure import BIN, compare, empty, python, timed
from pyarrow import csv

from skysieve.catalogues.simulate import simulated_survey

OURS = """import sys, pathlib
from skysieve.core.parallel import calm_collector
calm_collector()
from skysieve.catalogues.cells import numbers
from skysieve.catalogues.formats import open_catalogue
for batch in open_catalogue(pathlib.Path(sys.argv[1])).batches(list("ugriz")):
    [numbers(column) for column in batch.values()]
"""
PANDAS = "import sys, pandas; pandas.read_{}(sys.argv[1], {}=list('ugriz'), {})"
ASTROPY = (
    "import sys, numpy, astropy.table as a; t = a.Table.read(sys.argv[1], {}); [numpy.array(t[c]) for c in 'ugriz']"
)
DESCRIBED = {"votable": "t.vot", "ascii.ecsv": "t.ecsv", "ascii.ipac": "t.tbl"}


def _write(folder):
    """The files by name, each with the usual way to read it."""
    table, million = Table(simulated_survey(200_000, 0)), partial(stars, 10**6)
    write_millions(folder / "big.csv", million, csv.CSVWriter)
    write_millions(folder / "big.parquet", million)
    stars(3000).to_csv(folder / "small.csv", index=False)
    million(0).to_csv(folder / "spaces.txt", sep=" ", index=False)
    for form, name in DESCRIBED.items():
        table.write(folder / name, format=form)
    table.add_columns([np.ones(len(table), "f4")] * 900, names=[f"c{n}" for n in range(900)])
    table.write(folder / "wide.fits")
    return {
        **dict.fromkeys(("big.csv", "small.csv"), PANDAS.format("csv", "usecols", "")),
        "spaces.txt": PANDAS.format("csv", "usecols", r"sep=r'\s+'"),
        "big.parquet": PANDAS.format("parquet", "columns", ""),
        "wide.fits": ASTROPY.format("memmap=True"),
    } | {name: ASTROPY.format(f"format={form!r}") for form, name in DESCRIBED.items()}


def readers(repeats):
    for name, usual in _write(folder := empty("readers")).items():
        codes = {"skysieve": OURS, "pandas or astropy": usual}
        contenders = {who: partial(python, code, folder, name, memory=True) for who, code in codes.items()}
        compare(f"5 columns of {name}, {(folder / name).stat().st_size / 1e6:,.1f} MB", contenders, repeats)

    def init(name):
        (folder / "config.yaml").unlink(missing_ok=True)
        return timed([BIN / "skysieve", "init", name, "--target", "class"], folder)

    commands = {f"init {name}": partial(init, name) for name in ("small.csv", "big.csv", "wide.fits")}
    compare("skysieve", commands | {"--help": partial(timed, [BIN / "skysieve", "--help"], folder)}, repeats)
    empty("readers")
