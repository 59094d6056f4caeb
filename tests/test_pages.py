"""The report and the MLflow UI, in a real browser."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import free_port, run_stages, serving, survey
from playwright.sync_api import expect, sync_playwright

from skysieve.report.index import write_index
from skysieve.stages.plot import plot
from skysieve.stages.report import write_report

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--proxy-server=127.0.0.1:9"])


def reported(**study):
    folder, summary, _ = run_stages(**study)
    plot(folder, 2)
    write_report(folder)
    return folder, summary


@pytest.mark.parametrize("width", [1300, 380])
def test_the_report_opens_offline_sorts_and_fits(browser, built, width):
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request))
    page.goto((built.path / "results/index.html").as_uri())
    page.get_by_role("link", name="small").click()
    expect(page.locator(".answer")).to_contain_text("On simulated data: the best of 4 candidates")
    assert page.evaluate("document.images.length > 7 && [...document.images].every(each => each.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for descending in (True, False):
        page.get_by_role("button", name="completeness").click()
        values = page.locator("#leaderboard td:nth-child(5)").evaluate_all("all => all.map(td => +td.dataset.value)")
        assert values == sorted(built.leaderboard()["completeness"], reverse=descending)
    assert not faults


def test_users_text_stays_text_with_several_classes(browser):
    frame = survey(900).rename(columns={"u": r"$\u$", "class": HOSTILE})
    frame[HOSTILE] = np.array([HOSTILE, "$x^$", "=1+1"])[frame["id"] % 3]
    frame.to_csv("stars.csv", index=False)
    models = {"tree": {"max_depth": [1, 2, 3, 4]}, "knn": {"weights": HOSTILE}}
    folder, _ = reported(target=HOSTILE, features=[r"$\u$-g", "g-r"], models=models, credit=HOSTILE)
    page = browser.new_page()
    for path in (folder.report, write_index()):
        page.goto(path.resolve().as_uri())
        assert page.locator("img[src=x]").count() == 0
    page.goto(folder.report.resolve().as_uri())
    expect(page.get_by_text(f"Data: {HOSTILE}")).to_be_visible()
    figures = {path.stem for path in folder.figures.glob("*.pdf")}
    assert figures >= {"classes", "confusion", "model-tree", "boundary-tree", "validation-tree", "tree-tree"}


@pytest.mark.parametrize(
    ("study", "figures"),
    [
        (
            {"features": ["u-g"], "models": {"lda": {}, "baseline": {}}},
            {"model-lda", "selection", "reliability"},
        ),
        (
            {"task": "regression", "target": "r", "features": ["g", "i"], "models": ["tree"]},
            {"residuals", "tree-tree"},
        ),
        (
            {"task": "regression", "target": "r", "features": ["g"], "models": ["knn"], "cv_folds": 0},
            {"model-knn"},
        ),
    ],
)
def test_other_kinds_of_study_get_their_figures(study, figures):
    survey(900).to_csv("stars.csv", index=False)
    folder, _ = reported(**study)
    assert all(f"figures/{name}.pdf" in folder.report.read_text() for name in figures)


@pytest.mark.parametrize("program", ["skysieve", pytest.param("mlflow", marks=pytest.mark.slow)])
def test_the_ui_shows_the_runs_and_a_roc_curve(browser, built, program):
    port, log = free_port(), Path("ui.log").resolve()
    with serving([program, "ui", *(["--workers", "1"] if program == "mlflow" else [])], port, built.path, log):
        printed = re.search(r"small: (\S+)", log.read_text())
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.goto(printed[1] if program == "skysieve" else f"http://127.0.0.1:{port}/#/experiments/1/runs")
        page.get_by_role("link", name="knn n_neighbors=9 n_features=4").click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("roc.svg").first.click()
        page.wait_for_function("[...document.images].some(each => each.naturalWidth == 540)")
