"""The manual's commands, run as they are written; its worked examples; and its links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import ROOT, survey

from skysieve.features.placeholders import learn, learn_target
from skysieve.models.scaling import fit_scaling
from skysieve.models.thinning import thin
from skysieve.stats.shares import reweigh
from skysieve.tasks.registry import task_for
from skysieve.tasks.scorer import Scorer


def section(page, heading):
    return (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def blocks(page, heading):
    """The language and the text of each block of code in a section."""
    return re.findall(r"(?s)```(\w+)\n(.*?)```", section(page, heading))


def table(page, heading):
    """The cells of a section's first table, less its header."""
    lines = re.search(r"(?m)(^\|.*\n)+", section(page, heading))[0].splitlines()
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def number(cell):
    return float(cell.replace(",", ""))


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


@pytest.mark.slow
def test_from_a_labelled_table_to_a_scored_survey_and_into_python():
    """Simulated stars, under the names that the manual uses."""
    stars = survey(1500).replace({"class": {"variable": "RRLyr"}}).rename(columns={"id": "objid"})
    stars = stars.assign(ra=np.linspace(10, 20, 1500), dec=np.linspace(-5, 5, 1500))
    Table.from_pandas(stars[:1000]).write("labelled.fits")
    Table.from_pandas(stars[1000:].drop(columns="class")).write("survey.fits")
    Path("tiles").mkdir()
    stars[1000:].drop(columns="class").to_parquet("tiles/0.parquet")
    (_, commands), (_, keys) = blocks("your-catalogue.md", "From a labelled table to a candidate list")
    shell(commands.split("activate\n")[1])  # the installs have a test of their own
    Path("config.yaml").write_text(Path("config.yaml").read_text() + keys)
    shell("skysieve run\n" + blocks("surveys.md", "Scoring a file directly")[0][1])
    assert (
        Path("scored.candidates.csv").read_text() == Path("results/labelled/scored/survey.candidates.csv").read_text()
    )

    Path("notebook").mkdir()
    Path("labelled.fits").rename("notebook/labelled.fits")
    code = [
        text
        for part in ("Running a study", "The saved model", "Through MLflow")
        for _, text in blocks("model.md", part)
    ]
    Path("notebook/cells.py").write_text("\n".join(code))
    assert shell("cd notebook; skysieve run demo; python cells.py").count("probability") == 2


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, (page.name, file, anchor)


@pytest.mark.parametrize("row", table("intervals.md", "A rate depends on a count"), ids=lambda row: row[1])
def test_the_examples_of_rates(row):
    found, among, task = int(number(row[0])), int(number(row[1])), task_for("classification", ["no", "yes"])
    y, scores = np.repeat([1, 0], [among, 23_000]), 1.0 * (np.arange(among + 23_000) < found)
    rates = Scorer(task, y).with_intervals(task.prediction(scores))
    assert row[2:] == [
        "{completeness:.0%}".format(**rates),
        "{completeness_lo:.0%} to {completeness_hi:.0%}".format(**rates),
    ]


@pytest.mark.parametrize("row", table("gaps.md", "What counts as a gap"), ids=lambda row: f"{row[0]} {row[2]}")
def test_the_examples_of_placeholders(row):
    (low, high), odd, name = map(number, row[1].split(" to ")), number(row[2]), row[0].split("`")[1]
    for seed in range(5):
        values = np.random.default_rng(seed).uniform(low, high, 1000).round(0 if name == "n_epochs" else 3)
        values[: int(row[3])] = odd
        found = learn_target(values) if "target" in row[0] else learn(name, values)
        assert found.mask(values).tolist() == ((values == odd) & (row[4] == "a gap")).tolist()


def test_the_examples_of_scaling():
    r, colour = np.random.default_rng(0).normal([[18], [0.5]], [[1], [0.1]], (2, 50_000))
    stars, fluxes = np.array([[18.5, 18], [19.5, 19], [18.8, 18]]), np.geomspace(0.1, 1000, 5001)[:, None]
    distances, rows = table("scaling.md", "Why whiten magnitudes"), table("scaling.md", "Why straighten fluxes")
    for column, kind in enumerate(("standard", "whiten"), 1):
        first, *others = fit_scaling(kind, np.column_stack([r + colour, r]))(stars)
        assert np.linalg.norm(others - first, axis=1) == pytest.approx(
            [number(row[column]) for row in distances], abs=0.05
        )
    for column, kind in enumerate(("standard", "straight"), 1):
        scaled = fit_scaling(kind, fluxes)(np.array([[number(row[0])] for row in rows]))
        assert scaled.ravel() == pytest.approx([number(row[column]) for row in rows], abs=0.05)


def test_the_examples_of_thinning_and_of_a_rarer_class():
    y = np.repeat([0, 1], [100_000, 500])
    rows, weights = thin(np.random.default_rng(0).normal(20 * y)[:, None], y)
    assert round(np.median(weights)) == 33 and y[rows].sum() == 500
    assert round(reweigh(np.array([[0.1, 0.9]]), np.array([0.99, 0.01]) / 0.5)[0, 1], 2) == 0.08
