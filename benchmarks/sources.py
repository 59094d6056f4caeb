"""Matching against STILTS, and surveys of many tiles. All of it is simulated."""

import os
from functools import partial

import numpy as np
import pandas as pd
from astropy.table import Table
from catalogues import STARS, stars
from measure import Cost, compare, empty, show, skysieve, timed

from skysieve.catalogues.opening import open_files
from skysieve.config.specs import Files
from skysieve.core.files import read_json

STILTS = "stilts -Xmx8G tskymatch2 in1=ours.fits in2=theirs.fits ra1=ra dec1=dec ra2=ra dec2=dec error=1 find=best"
ONE_MODEL = STARS | {"models": ["lda"]}


def matching(repeats):
    """100,000 sources against 10 million. Four fifths have a counterpart, 0.3 arcseconds away on each axis."""
    rng, folder, rows = np.random.default_rng(0), empty("matching"), 10**7
    theirs = Table({"id": np.arange(rows), "ra": rng.uniform(-20, 20, rows) % 360})
    theirs["dec"] = np.degrees(np.arcsin(rng.uniform(0, 0.5, rows)))
    theirs.update({band: rng.normal(20, 1, rows).astype("f4") for band in "ugriz"})
    ours = theirs["id", "ra", "dec"][rng.choice(rows, 10**5, replace=False)]
    for axis in ("ra", "dec"):
        ours[axis] += rng.normal(0, np.where(ours["id"] % 5, 0.3, 100) / 3600)
    ours["class"] = ours["id"] % 2
    ours.write(folder / "ours.fits")
    theirs.write(folder / "theirs.fits")
    study = STARS | {"data": "ours.fits", "match": {"x": {"data": "theirs.fits", "radius": 1}}}

    def own(memory=True):
        timed(["rm", "-rf", "results", ".snakemake", "mlflow.db"], folder)
        return skysieve(folder, {"s": study}, "results/s/work/done/match-_labelled.json", memory=memory)

    def job_alone():
        own(memory=False)
        (run,) = read_json(folder / "results/s/work/done/match-_labelled.journal")["runs"]
        return Cost(run["end"] - run["start"], 0)

    rival = partial(timed, [*STILTS.split(), "out=pairs.fits"], folder, True)
    compare("100,000 against 10 million", {"STILTS": rival, "skysieve run": own, "its match job": job_alone}, repeats)
    here = os.getcwd()
    os.chdir(folder)
    joined = open_files(Files.read(folder / "results/s/work/match/_labelled").data)
    found = pd.concat(pd.DataFrame(each) for each in joined.batches(["id", "x_id"])).dropna()
    os.chdir(here)
    pairs = set(found.astype(int).itertuples(index=False, name=None))
    expected = set(Table.read(folder / "pairs.fits").iterrows("id_1", "id_2"))
    show("pairs: ours, STILTS's, not in both", f"{len(pairs):,}, {len(expected):,}, {len(pairs ^ expected)}")
    empty("matching")


def _scored(folder, data, *arguments):
    study = ONE_MODEL | {"apply_to": {"v": {"data": data, "keep": ["id"]}}}
    return skysieve(folder, {"s": study}, "results/s/scored/v.parquet", *arguments)


def tiles(repeats):
    stars(5000).to_parquet((folder := empty("tiles")) / "stars.parquet")
    skysieve(folder, {"s": ONE_MODEL})
    (survey := stars(400_000, 1)).to_parquet(folder / "one.parquet")
    (folder / "tiles").mkdir()
    for tile in range(2000):
        survey[200 * tile : 200 * (tile + 1)].to_parquet(folder / f"tiles/t{tile:04}.parquet")

    def afresh(data):
        timed(["rm", "-rf", "results/s/work/apply", "results/s/scored"], folder)
        return _scored(folder, data)

    def one_more():
        survey[:200].to_parquet(folder / f"tiles/a{len(os.listdir(folder / 'tiles'))}.parquet")
        return _scored(folder, "tiles")

    contenders = {"one file": partial(afresh, "one.parquet"), "a tenth, in 200 tiles": partial(afresh, "tiles/t0[01]*")}
    contenders["2,000 tiles"] = partial(afresh, "tiles")
    compare("400,000 rows", contenders | {"one more tile, at the front": one_more}, repeats)
    for count in (5000, 50_000):
        (folder / str(count)).mkdir()
        for tile in range(count):
            os.link(folder / f"tiles/t{tile % 2000:04}.parquet", folder / f"{count}/{tile}.parquet")
    compare("planning", {f"{n} tiles": partial(_scored, folder, n, "-n") for n in ("5000", "50000")}, repeats)
    empty("tiles")
