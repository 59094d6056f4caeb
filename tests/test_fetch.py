import gzip
import hashlib
import importlib
import io
import threading
import time
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import yaml
from astroML import datasets
from astropy.table import Table
from helpers import ROOT, Project, run_stages

from skysieve.catalogues import astroml, download
from skysieve.core.errors import SieveError
from skysieve.samples.dataset import Dataset

BODY = b"a,b\n" + b"1,2\n" * 500


def digest(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """Serves `files`. Each request takes the next of `faults` first, if there is one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:].split("?")[0]
            host.asked.append(name)
            fault = host.faults.pop(0) if host.faults else None
            if name not in host.files or fault == "busy":
                return self.send_error(503 if fault else 404)
            content = host.files[name]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            if fault == "encoded":
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            if fault == "silent":
                return time.sleep(1)
            self.wfile.write({"cut": content[:100], "altered": content[::-1]}.get(fault, content))

        def log_message(self, *_):
            pass

    monkeypatch.setattr(download, "PAUSES", (0, 0))
    monkeypatch.setattr(download, "TIMEOUT", 0.4)
    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.files, host.faults, host.asked, host.url = (
        {"a.csv": BODY},
        [],
        [],
        f"http://127.0.0.1:{host.server_port}",
    )
    threading.Thread(target=host.serve_forever, args=(0.02,), daemon=True).start()
    yield host
    host.shutdown()
    host.server_close()


@pytest.mark.parametrize("fault", ["cut", "altered", "busy", "silent"])
def test_a_faulty_download_is_retried_and_leaves_nothing_behind(server, fault, capsys):
    server.faults = [fault] * 5
    with pytest.raises(SieveError, match=r"(?s)copy of a\.csv.*Put a\.csv in data or downloads.*`demo`"):
        download.obtain(f"{server.url}/a.csv", digest(BODY), [Path("data")])
    assert len(server.asked) == 3 and not list(Path("downloads").iterdir())
    assert download.obtain(f"{server.url}/a.csv", digest(BODY), []).read_bytes() == BODY
    assert "100%" in capsys.readouterr().err


def test_a_saved_copy_is_found_by_its_checksum(server):
    Path("data").mkdir()
    Path("data/a.csv").write_bytes(b"something else")
    Path("data/renamed.csv").write_bytes(BODY)
    assert download.obtain(f"{server.url}/a.csv", digest(BODY), [Path("data")]) == Path("data/renamed.csv")
    assert not server.asked


def serve_table(server, monkeypatch, module, constant, content):
    module = importlib.import_module(f"astroML.datasets.{module}")
    name = getattr(module, constant).rsplit("/")[-1]
    if isinstance(content, Table):
        content.write(stream := io.BytesIO(), format="fits")
        content = stream.getvalue()
    server.files[name] = gzip.compress(content) if name.endswith(".gz") else content
    monkeypatch.setattr(module, constant, f"{server.url}/{name}")


@pytest.fixture
def rrlyrae(server, monkeypatch):
    """Small generated files in the layout of astroML's two, and the pin that goes with them."""
    rng = np.random.default_rng(0)
    magnitudes = (np.array([19.3, 18.3, 18.1, 18, 18]) + rng.normal(0, 0.02, (300, 5))).astype("f4")
    variables = Table(magnitudes[:40], names=[f"{band}mag" for band in "ugriz"])
    lines = ["CALIBSTARS 1 1 0 0 9 0 " + " ".join(f"4 {m} {m} 0 0 1" for m in row) for row in magnitudes[40:]]
    serve_table(server, monkeypatch, "rrlyrae_mags", "DATA_URL", variables)
    serve_table(server, monkeypatch, "sdss_S82standards", "DATA_URL", "\n".join(lines).encode())
    X, y = datasets.fetch_rrlyrae_combined("oracle")
    np.savez(stream := io.BytesIO(), data=X, labels=y)
    server.files["rrlyrae.npz"] = stream.getvalue()
    digests = digest(X.astype("f4").tobytes()), digest(y.astype("u1").tobytes())
    pin = astroml.Pinned(("u-g", "g-r", "r-i", "i-z"), *digests, f"{server.url}/rrlyrae.npz", digest(stream.getvalue()))
    monkeypatch.setitem(astroml.PINNED, "fetch_rrlyrae_combined", pin)
    server.asked.clear()
    return X


def load_rrlyrae():
    return astroml.load_table("fetch_rrlyrae_combined", [Path("data")])["g-r"]


def test_astromls_loader_is_the_source_and_is_asked_once(server, rrlyrae):
    server.faults = ["cut"]
    for _ in range(2):
        np.testing.assert_array_equal(load_rrlyrae(), rrlyrae[:, 1])
    assert "rrlyrae.npz" not in server.asked and server.asked.count("stripe82calibStars_v2.6.dat.gz") == 1


def test_a_saved_copy_comes_first(server, rrlyrae):
    Path("data").mkdir()
    Path("data/rrlyrae.npz").write_bytes(server.files["rrlyrae.npz"])
    np.testing.assert_array_equal(load_rrlyrae(), rrlyrae[:, 1])
    assert not server.asked


@pytest.mark.parametrize("fault", ["dead", "changed"])
def test_the_mirror_serves_when_astromls_source_fails(server, rrlyrae, fault):
    name = "stripe82calibStars_v2.6.dat.gz"
    whole = gzip.decompress(server.files.pop(name))
    if fault == "changed":
        server.files[name] = gzip.compress(whole.split(b"\n", 1)[1])
    Path("data").mkdir()
    np.savez("data/rrlyrae.npz", data=rrlyrae + 1, labels=np.zeros(len(rrlyrae)))
    np.testing.assert_array_equal(load_rrlyrae(), rrlyrae[:, 1])
    assert server.asked[-1] == "rrlyrae.npz" and len(list(Path("downloads").iterdir())) == 1


def test_the_lectures_own_tables_go_through_astromls_loaders(server, monkeypatch):
    rng = np.random.default_rng(0)
    kind, r = rng.choice([3, 6], 900), rng.uniform(16, 22, 900)
    imaging = Table({"type": kind, "rRaw": r, "rRawPSF": r + rng.normal(kind == 3, 0.1)})
    serve_table(server, monkeypatch, "imaging_sample", "DATA_URL", imaging)
    z = rng.uniform(0.02, 0.3, 2000)
    galaxies = Table({"z": z} | {f"modelMag_{band}": rng.normal(17 + 5 * z, 0.1) for band in "ugriz"})
    serve_table(server, monkeypatch, "sdss_specgals", "DATA_URL1", galaxies[:1000])
    serve_table(server, monkeypatch, "sdss_specgals", "DATA_URL2", galaxies[1000:])
    studies = yaml.safe_load((ROOT / "resources/lecture.yaml").read_text())["studies"]
    _, summary, _ = run_stages("a", **studies["lecture_star_galaxy"] | {"max_per_class": 200})
    assert summary["n_fitted"] == 400 and summary["champion"]["test"]["accuracy"] > 0.99
    folder, _, board = run_stages("b", **studies["lecture_photoz"] | {"cv_folds": 2})
    np.testing.assert_array_equal(Dataset.load(folder.dataset).train.y, z[::10])
    np.testing.assert_array_equal(Dataset.load(folder.dataset).test.y, z[1::100])
    assert len(board) == 44 and (board["status"] == "ok").all()


def test_with_no_network_and_no_copy_the_run_says_what_to_do(tmp_path):
    project = Project(tmp_path, yaml.safe_load((ROOT / "config.yaml").read_text()) | {"data_dirs": ["saved"]})
    output = project.run("rrlyrae", ok=False).stdout
    assert "Put rrlyrae.npz in saved or " in output and "`demo` study works offline" in output
    assert "Traceback" not in output


@pytest.mark.slow
def test_a_bad_download_is_mended_by_running_again_and_no_secret_is_written(server, built, tmp_path):
    (folder := tmp_path / "project").mkdir()
    project = Project.small(folder)
    server.files["stars.csv"] = (folder / "stars.csv").read_bytes()
    address = server.url.replace("//", "//ada:hunter2@") + "/stars.csv?token=hunter2"
    project.study["data"] = {"url": address, "sha256": digest(server.files["stars.csv"])}
    (folder / "stars.csv").unlink()
    server.faults = ["altered", "cut", "cut"]
    output = project.run(ok=False).stdout + project.run().stdout + project.run("--report", "all.html").stdout
    assert project.leaderboard().equals(built.leaderboard())
    holders = [file.name for file in folder.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
    assert holders == ["config.yaml"] and "hunter2" not in output
    assert "ROC curves on the test rows" in (folder / "all.html").read_text()


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv"])
def test_a_checksum_is_of_the_files_own_bytes_whatever_the_server_calls_them(server, name):
    packed = gzip.compress(BODY)
    server.files[name], server.faults = packed, ["encoded"]
    wanted = packed if name.endswith(".gz") else BODY
    assert download.obtain(f"{server.url}/{name}", digest(wanted), []).read_bytes() == wanted


def test_the_quasar_loader_works_on_a_numpy_that_has_dropped_its_spelling(server, monkeypatch):
    row = " ".join(["J0001", *["1"] * 80])
    serve_table(
        server,
        monkeypatch,
        "dr7_quasar",
        "DATA_URL",
        ("".join(f"note {n}\n" for n in range(80)) + f"{row}\n{row}\n").encode(),
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Data type alias")
        assert astroml.load_table("fetch_dr7_quasar", [])["sdssID"].tolist() == [b"J0001"] * 2


def test_a_loader_that_is_broken_is_not_blamed_on_the_download(server, monkeypatch):
    serve_table(server, monkeypatch, "dr7_quasar", "DATA_URL", b"1 2\n")
    monkeypatch.setattr(datasets.dr7_quasar, "DR7_DTYPE", [("id", "no such type")])
    with pytest.raises(SieveError, match="does not work with NumPy"):
        astroml.load_table("fetch_dr7_quasar", [])
    assert len(server.asked) == 1
