import json
import os

import pytest

# Nothing in a test may leave this machine: whatever is not loopback goes to a closed port.
CLOSED = "http://127.0.0.1:9"
PROXIES = {"http_proxy": CLOSED, "https_proxy": CLOSED, "no_proxy": "127.0.0.1,localhost"}
PROXIES |= {name.upper(): value for name, value in PROXIES.items()}
# Installs need the package index. The workers inherit the closed port, so the true settings travel beside it.
BEFORE = os.environ.setdefault("SKYSIEVE_TEST_PROXIES", json.dumps({name: os.getenv(name, "") for name in PROXIES}))
ONLINE = os.environ | json.loads(BEFORE)
os.environ |= PROXIES
os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
os.environ.pop("MLFLOW_TRACKING_URI", None)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run whole real studies, installs and the longer runs")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "slow" in item.keywords and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="needs --slow"))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASTROML_DATA", str(tmp_path / "astroML_data"))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A small study, built by Snakemake from nothing. Copy it before changing it."""
    from helpers import Project

    project = Project.small(tmp_path_factory.mktemp("built"))
    project.output = project.run("--cores", "8").stdout
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "project")
