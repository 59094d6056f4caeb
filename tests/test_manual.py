"""The manual's commands, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import ROOT


def blocks(page, heading):
    """The language and the text of each block of code in a section."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?s)```(\w+)\n(.*?)```", section)


def shell(commands):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", commands], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_from_a_list_of_labels_to_candidates():
    """Simulated: only the infrared colour tells a quasar."""
    rng, rows = np.random.default_rng(0), 4000
    sky = pd.DataFrame({"ra": rng.uniform(-2, 2, rows) % 360, "dec": rng.uniform(-2, 2, rows)})
    quasar, r = rng.random(rows) < 0.2, rng.normal(19, 1, rows)
    Path("optical").mkdir()
    optical = sky.assign(objid=range(rows), gmag=r + rng.normal(0.5, 0.3, rows), rmag=r)
    for tile in range(5):
        optical[tile::5].to_parquet(f"optical/{tile}.parquet", index=False)
    w1 = r - rng.normal(3, 0.5, rows)
    infrared = sky.eval("dec = dec + 5e-5").assign(w1mpro=w1, w2mpro=w1 - rng.normal(1.0 * quasar, 0.22))
    Table.from_pandas(infrared.sample(frac=0.9, random_state=0)).write("infrared.fits")
    sky.assign(**{"class": np.where(quasar, "quasar", "star")})[:700].to_csv("labels.csv", index=False)
    for language, text in blocks("sources.md", "From a list of labels to candidates"):
        if language == "yaml":
            Path("config.yaml").write_text(Path("config.yaml").read_text() + text)
        else:
            output = shell(text)
    found = quasar[pd.read_csv("results/labels/scored/sky.candidates.csv")["objid"]]
    assert "purity" in output and found.mean() > 0.85 and found.sum() > 0.75 * quasar.sum()
