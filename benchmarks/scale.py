"""Large inputs, all simulated: scoring, a million training rows, the readers, wide tables and grids."""

import sys
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from astropy.table import Table
from measure import BIN, RIVALS, empty, show, skysieve, timed
from pyarrow import csv

from skysieve.data.simulate import simulated_survey

STUDY = {
    "data": "stars.parquet",
    "target": "class",
    "features": ["g-r", "u-g", "r-i", "i-z"],
    "simulated": True,
}
READ = """import sys, pathlib
from skysieve.readers.cells import numbers
from skysieve.readers.formats import open_catalogue
for batch in open_catalogue(pathlib.Path(sys.argv[1])).batches(list("ugriz")):
    [numbers(column) for column in batch.values()]
"""


def stars(rows, seed=0):
    return pd.DataFrame(simulated_survey(rows, seed))


def write_survey(path, millions, writer=pq.ParquetWriter):
    tables = (pa.Table.from_pandas(stars(10**6, seed + 1)) for seed in range(millions))
    with writer(path, pa.Table.from_pandas(stars(10)).schema) as stream:
        for table in tables:
            stream.write_table(table)


def scoring(repeats):
    folder = empty("scoring")
    stars(50_000).to_parquet(folder / "stars.parquet")
    write_survey(folder / "survey.parquet", 10)
    for name, models in (("default list", {}), ("gmm_bayes", {"models": {"gmm_bayes": {"n_components": 3}}})):
        skysieve(folder, {"s": STUDY | models})
        study = {"s": STUDY | models | {"apply_to": {"survey": {"data": "survey.parquet", "keep": ["id"]}}}}
        rival, rounds = [sys.executable, RIVALS / "score_with_pandas.py", "results/s/model"], []
        for _ in range(repeats):
            (scored := folder / "results/s/scored/survey.parquet").unlink(missing_ok=True)
            rounds.append((*skysieve(folder, study, memory=True), *timed(rival, folder, memory=True)))
        same = (pd.read_parquet(each)["probability"] for each in (scored, folder / "pandas.parquet"))
        np.testing.assert_allclose(*same, atol=1e-6)
        ours, our_memory, theirs, their_memory = np.median(rounds, axis=0)
        show(
            f"10 million rows, {name}: skysieve",
            f"{ours:.1f} s, {1e7 / ours:,.0f} rows/s, {our_memory:.0f} MB",
        )
        show(
            f"10 million rows, {name}: pandas",
            f"{theirs:.1f} s, {theirs / ours:.2f} times, {their_memory:.0f} MB",
        )


def growth(repeats):
    for rows in (10**5, 10**6):
        stars(rows).to_parquet((folder := empty("growth")) / "stars.parquet")
        cost = skysieve(folder, {"s": STUDY}, memory=True)
        show(f"default list, {rows:,} rows", f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB")


def readers(repeats):
    folder, table = empty("readers"), Table(simulated_survey(200_000, 0))
    write_survey(folder / "big.csv", 10, csv.CSVWriter)
    write_survey(folder / "big.parquet", 10)
    wide = table.copy()
    wide.add_columns([np.ones(len(table), "f4")] * 900, names=[f"c{n}" for n in range(900)])
    wide.write(folder / "wide.fits")
    forms = {"votable": "t.vot", "ascii.ecsv": "t.ecsv", "ascii.ipac": "t.tbl", "ascii.basic": "t.txt"}
    for form, name in forms.items():
        table.write(folder / name, format=form)
    usual = (
        "from astropy.table import Table; import numpy; t = Table.read({!r}, {}); [numpy.array(t[c]) for c in 'ugriz']"
    )
    rivals = {
        "big.csv": "import pandas; pandas.read_csv('big.csv', usecols=list('ugriz'))",
        "big.parquet": "import pandas; pandas.read_parquet('big.parquet', columns=list('ugriz'))",
        "wide.fits": usual.format("wide.fits", "memmap=True"),
    } | {name: usual.format(name, f"format={form!r}") for form, name in forms.items()}
    for name, rival in rivals.items():
        ours, theirs = (
            np.median([timed([sys.executable, "-c", code, name], folder, True) for _ in range(repeats)], axis=0)
            for code in (READ, rival)
        )
        label = f"read 5 columns of {name} ({(folder / name).stat().st_size / 1e6:.0f} MB)"
        show(label, "{:.1f} s, {:.0f} MB; pandas or astropy {:.1f} s, {:.0f} MB".format(*ours, *theirs))
    show(
        "skysieve init on big.csv",
        f"{timed([BIN / 'skysieve', 'init', 'big.csv', '--target', 'class'], folder)[0]:.1f} s",
    )
    show(
        "skysieve --help",
        f"{median(timed([BIN / 'skysieve', '--help'], folder).seconds for _ in range(5)):.2f} s",
    )
    empty("readers")


def breadth(repeats):
    frame = stars(20_000)
    frame.to_parquet((folder := empty("breadth")) / "stars.parquet")
    grid = {"max_depth": list(range(1, 11)), "min_samples_leaf": list(range(1, 26))}
    seconds = skysieve(folder, {"s": STUDY | {"n_features": [1, 2, 3, 4], "models": {"tree": grid}}}).seconds
    show("1,000 trees, 5 folds, 20,000 rows", f"{seconds:.0f} s")
    noise = pd.DataFrame(np.random.default_rng(0).standard_t(3, (len(frame), 46))).add_prefix("x")
    frame.join(noise).to_parquet((folder := empty("breadth")) / "stars.parquet")
    seconds = skysieve(folder, {"s": STUDY | {"features": [*STUDY["features"], *noise]}}).seconds
    show("default list, 50 features, 20,000 rows", f"{seconds:.0f} s")
