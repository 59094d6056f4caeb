"""Things that stand in two places stay in step, and the package installs."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import ONLINE
from helpers import ROOT, survey

import skysieve
from skysieve.core.imports import imported_by
from skysieve.core.layout import PACKAGE, RULES

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_the_conda_environment_has_the_same_dependencies():
    expected = [each for each in PYPROJECT["project"]["dependencies"] if not each.startswith("snakemake")]
    python = "python" + PYPROJECT["project"]["requires-python"]
    assert yaml.safe_load((ROOT / "envs/skysieve.yaml").read_text())["dependencies"] == [python, *expected]


def test_the_version_is_the_same_everywhere():
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"]
    assert skysieve.__version__ == PYPROJECT["project"]["version"] == cited


def test_every_script_is_a_rule_and_ships_in_the_wheel():
    scripts = {path.stem for path in ROOT.glob("scripts/*.py")}
    shipped = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert (
        scripts
        == set(RULES) - {"all", "mark_results"}
        == {Path(each).stem for each in shipped if Path(each).parent.name == "scripts"}
    )


def test_the_config_reference_is_current():
    maker = runpy.run_path(ROOT / "docs/make_reference.py")
    assert all(path.read_text() == text for path, text in maker["files"]().items()), "run docs/make_reference.py"


@pytest.mark.parametrize("name", ["config.yaml", *(f"resources/{name}.yaml" for name in ("lecture", "chandra", "dc2"))])
def test_the_schema_passes_our_own_configs_and_not_a_misspelt_one(name):
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "resources/config.schema.json").read_text()))
    schema.validate(config := yaml.safe_load((ROOT / name).read_text()))
    next(iter(config["studies"].values()))["taget"] = "y"
    assert not schema.is_valid(config)


LAYERS = """core config catalogues features samples stats models tasks candidates champion surveys report tracking
stages workflow"""


def test_each_folder_imports_only_from_those_before_it():
    layers = LAYERS.split()
    assert {each.parent.name for each in PACKAGE.glob("*/__init__.py")} == {*layers, "notebook", "scoring", "starter"}
    for index, layer in enumerate(layers):
        for file in (PACKAGE / layer).rglob("*.py"):
            names = [name.split(".") for name in imported_by(file, PACKAGE.parent)]
            assert {name[1] for name in names if name[0] == "skysieve"} <= {"__version__", *layers[: index + 1]}, file
            assert layer == "workflow" or all(name[0] != "snakemake" for name in names), file


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import a.b  # why", {"a.b"}),
        ("def f():\n    try:\n        from a import (b,\n c)\n    except E:\n        import d", {"a.b", "a.c", "d"}),
        ("from . import b\nfrom ..c import d", {"top.sub.b", "top.c.d"}),
        ("'import a'  # import b", set()),
    ],
)
def test_imports_are_found_however_they_are_written(source, found, tmp_path):
    (file := tmp_path / "top/sub/module.py").parent.mkdir(parents=True)
    file.write_text(source)
    assert imported_by(file, tmp_path) == found


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_works_in_any_folder(route, tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv")
    home, work = tmp_path / "my env", tmp_path / "my work"
    if route == "wheel":
        subprocess.run([uv, "build", "-q", "--wheel", "-o", tmp_path, ROOT], env=ONLINE, check=True)
    source = next(tmp_path.glob("*.whl")) if route == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, home], env=ONLINE, check=True)
    dated = ["--exclude-newer", PYPROJECT["tool"]["uv"]["exclude-newer"]]
    subprocess.run(
        [uv, "pip", "install", "-q", "--compile-bytecode", *dated, "-p", home, source], env=ONLINE, check=True
    )
    work.mkdir()
    survey(800).to_csv(work / "my stars.csv", index=False)
    for arguments in (
        ["run", "--cores", "2", "demo"],
        ["init", "my stars.csv", "--target", "class"],
        ["run"],
    ):
        result = subprocess.run([home / "bin/skysieve", *arguments], cwd=work, capture_output=True, text=True)
        assert result.returncode == 0 and "behind" not in result.stderr, result.stderr
    assert {path.parent.name for path in work.glob("results/*/report.html")} == {"demo", "my_stars"}
