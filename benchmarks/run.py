"""Run the benchmarks, each contender in turn, and print medians and their ratios."""

import argparse

from accuracy import accuracy
from scale import breadth, growth, readers, scoring
from workflow import reruns, studies, textbook

PARTS = {each.__name__: each for each in (textbook, reruns, studies, accuracy, scoring, growth, readers, breadth)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()
for name in options.parts or PARTS:
    PARTS[name](options.repeats)
