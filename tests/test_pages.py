"""The report and the MLflow UI, in a real browser."""

import json
import re
import shutil
from pathlib import Path
from urllib.request import url2pathname

import numpy as np
import pytest
from helpers import Study, free_port, run_stages, serving, survey, two_classes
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
    page.wait_for_url("**/report.html")  # until it has loaded: the answer shows before the figures do
    expect(page.locator(".answer")).to_contain_text("On simulated data: the best of 4 candidates")
    assert page.evaluate("document.images.length > 7 && [...document.images].every(each => each.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for descending in (True, False):
        page.get_by_role("button", name="completeness").click()
        values = page.locator("#rows td:nth-child(5)").evaluate_all("all => all.map(td => +td.dataset.value)")
        assert values == sorted(built.leaderboard()["completeness"], reverse=descending)
    assert not faults


def test_the_reader_can_move_the_threshold_filter_and_enlarge(browser, built):
    page, summary = browser.new_page(offline=True), json.loads((built.path / "results/small/summary.json").read_text())
    page.goto((built.path / "results/small/report.html").as_uri())
    rates = [summary["champion"]["test"][name] for name in ("completeness", "contamination")]
    for rate in rates:
        expect(page.locator("#answer-row")).to_contain_text(f"{rate:.4f}")
        expect(page.locator("#thresholds .chosen")).to_contain_text(f"{rate:.1%}")
        expect(page.locator("#paragraph")).to_contain_text(f"{rate:.4f}")
    expect(page.locator("#rows")).to_contain_text("at another threshold")
    page.get_by_role("slider").press("Home")
    expect(page.locator("#thresholds tbody tr:visible td:first-child")).to_have_text(["0.001", re.compile("answer")])
    page.get_by_role("searchbox").fill("KNN =9")
    expect(page.locator("#rows tr:visible")).to_have_count(1)
    page.get_by_role("img", name="roc", exact=True).click()
    assert page.locator("dialog img").bounding_box()["width"] > 1000
    page.keyboard.press("Escape")
    page.get_by_role("link", name="All studies").click()
    expect(page.locator("#studies")).to_contain_text(f"{rates[1]:.1%}")


KINDS = {
    "two classes": {"models": {"lda": {}, "baseline": {}, "tree": {"max_depth": list(range(1, 40))}}},
    "several classes": {"target": "kind", "models": {"lda": {}, "knn": {"weights": "none"}}, "names": {"q": "x"}},
    "a redshift": {"task": "redshift", "target": "z", "models": ["tree"]},
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_each_kind_of_report_is_whole_wide_narrow_and_printed(browser, kind):
    frame = two_classes(900).assign(kind=lambda rows: rows["y"] + (rows["b"] > 1), z=lambda rows: np.exp(rows["a"] / 4))
    study = Study(frame.assign(z=frame["z"] + frame["id"] % 7 / 20), **KINDS[kind])
    study.score(two_classes(500, seed=1))
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    report = study.report("v")
    write_index()
    page.goto(report.resolve().as_uri())
    for address in page.locator("a").evaluate_all("all => all.map(each => each.href)"):
        file, _, anchor = address.partition("#")
        assert (
            page.locator(f"h2#{anchor}").count() if anchor else Path(url2pathname(file, require_scheme=True)).exists()
        )
    assert page.locator("nav a").count() == page.locator("h2").count()
    expect(page.locator("#made")).to_contain_text(re.compile(r"\d{4}-\d\d-\d\d \(UTC\) by skysieve \d"))
    assert all(", " in each for each in page.locator(".references li").all_inner_texts())
    if kind == "several classes":
        expect(page.locator("#rows .failed").first).to_contain_text("weights")
        expect(page.locator(".warning").first).to_be_visible()
    if kind == "two classes":
        for _ in range(2):
            page.get_by_role("button", name="contamination").click()
            expect(page.locator("#rows tr").last).to_contain_text("undefined")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#leaderboard").evaluate("table => table.parentNode.scrollLeft = 9999")
    assert 0 <= page.locator("#rows td").first.bounding_box()["x"] < 30

    page.get_by_role("searchbox").fill("nothing has this name")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4
    page.emulate_media(media="print")
    assert page.pdf() and page.locator("figure:visible").count() == page.locator("figure").count()
    assert page.locator("#rows tr:visible").count() == len(study.board)
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert page.locator(".scroll").evaluate_all("all => all.every(box => box.scrollHeight <= box.clientHeight + 1)")
    assert page.locator("#thresholds tbody tr:visible").count() == (6 if kind == "two classes" else 0)
    assert not faults


def test_users_text_stays_text_with_several_classes(browser):
    frame = survey(900).rename(columns={"u": r"$\u$", "class": HOSTILE})
    frame[HOSTILE] = np.array([HOSTILE, "$x^$", "=1+1"])[frame["id"] % 3]
    frame.to_csv("stars.csv", index=False)
    models = {"tree": {"max_depth": [1, 2, 3, 4]}, "knn": {"weights": HOSTILE}}
    folder, _ = reported(
        target=HOSTILE,
        features=[r"$\u$-g", "g-r"],
        models=models,
        credit=HOSTILE,
        names={"g-r": HOSTILE, "=1+1": HOSTILE},
    )
    page = browser.new_page()
    for path in (folder.report, write_index()):
        page.goto(path.resolve().as_uri())
        assert page.locator("img[src=x]").count() == 0
    page.goto(folder.report.resolve().as_uri())
    expect(page.get_by_text(f"Data: {HOSTILE}", exact=True)).to_be_visible()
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
@pytest.mark.slow
def test_other_kinds_of_study_get_their_figures(study, figures):
    survey(900).to_csv("stars.csv", index=False)
    folder, _ = reported(**study)
    assert all(f"figures/{name}.pdf" in folder.report.read_text() for name in figures)


@pytest.mark.parametrize("program", ["skysieve", "mlflow"])
@pytest.mark.slow
def test_the_ui_shows_the_runs_and_a_roc_curve(browser, built, program):
    port, log = free_port(), Path("ui.log").resolve()
    with serving([program, "ui", *(["--workers", "1"] if program == "mlflow" else [])], port, built.path, log):
        printed = re.search(r"small: (\S+)", log.read_text())
        page = browser.new_page(viewport={"width": 2800, "height": 900})
        page.goto(printed[1] if program == "skysieve" else f"http://127.0.0.1:{port}/#/experiments/1/runs")
        if program == "skysieve":
            first = page.locator('.ag-row[row-index="0"]')
            expect(first.get_by_role("link").first).to_contain_text("champion: ", timeout=60_000)
            test = json.loads((built.path / "results/small/summary.json").read_text())["champion"]["test"]
            for name in ("completeness", "contamination", "average_precision"):
                shown = first.locator(f'[col-id="metrics.`{name}`"]').inner_text()
                assert float(shown) == pytest.approx(test[name])
            expect(first.locator('[col-id="params.`n_features`"]')).to_have_text("4")
            models = browser.new_page()
            models.goto(printed[1].split("/runs")[0] + "/models?workflowType=machine_learning")
            expect(models.get_by_role("link", name="champion", exact=True)).to_be_visible(timeout=60_000)
        page.get_by_role("link", name="knn n_neighbors=9 n_features=4", exact=True).click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("roc.svg").first.click()
        page.wait_for_function("[...document.images].some(each => each.naturalWidth == 540)")
