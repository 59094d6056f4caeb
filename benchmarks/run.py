"""Run the benchmarks, each contender in turn, and print medians and their ratios."""

import argparse

from accuracy import accuracy, bagged, lost_band
from choice import choice
from kernels import kernels
from latency import latency
from readers import readers
from redshift_shifts import redshift_surveys
from redshifts import million, redshifts
from scale import intervals, tenfold
from scoring import formats, scoring
from shifts import surveys
from sources import matching, tiles
from workflow import grid, reruns, smallest, studies, textbook

EVERY = (
    textbook,
    reruns,
    smallest,
    grid,
    studies,
    accuracy,
    bagged,
    latency,
    lost_band,
    choice,
    surveys,
    redshifts,
    million,
    redshift_surveys,
    matching,
    tiles,
    scoring,
    formats,
    tenfold,
    intervals,
    readers,
    kernels,
)
PARTS = {each.__name__: each for each in EVERY}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
for name in options.parts or PARTS:
    PARTS[name](options.repeats)
