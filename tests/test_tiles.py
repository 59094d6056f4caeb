"""Folders as catalogues, surveys of many tiles, and the forms of a scored table."""

import gzip
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from helpers import Study, jobs_in, kill_tree, shared, survey, two_classes

from skysieve import __version__
from skysieve.catalogues import ecsv
from skysieve.catalogues.folders import files_of
from skysieve.catalogues.formats import open_catalogue
from skysieve.catalogues.opening import open_files
from skysieve.config.specs import CatalogueFile
from skysieve.core.errors import SieveError
from skysieve.surveys.dealing import deal
from skysieve.surveys.packs import Packs


def whole(source, names=None):
    return pa.concat_tables(map(pa.table, source.batches(names or source.names)))


def write_tiles(frame, count, folder="tiles"):
    Path(folder).mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
        frame.iloc[rows].to_parquet(f"{folder}/{number:04}.parquet", index=False)


@pytest.fixture
def study():
    return Study(two_classes(600), cv_folds=2)


@pytest.fixture
def scored_tiles(monkeypatch):
    names, score = [], Packs.score

    def noting(self, pack, *more):
        names.extend(each.path.name for each in pack)
        return score(self, pack, *more)

    monkeypatch.setattr(Packs, "score", noting)
    return names


@pytest.mark.parametrize("name", ["hats_collection", "hats_npix_dir", "hats_collection/small_sky_order1"])
def test_hats_gives_each_row_once(name):
    table = whole(open_files(files_of(str(shared(f"catalogues/{name}")))), ["id", "Norder", "Npix"])
    assert len(table) == len(table["id"].unique()) == 131


def test_margins_and_indexes_are_known_without_their_collection():
    shutil.copytree(shared("catalogues/hats_collection"), "loose", ignore=shutil.ignore_patterns("collection.*"))
    assert len(whole(open_files(files_of("loose")))) == 131


def test_hive_partitions_give_their_keys():
    frame = two_classes(900).assign(
        field=lambda rows: rows["id"] % 3, kind=lambda rows: np.where(rows["y"], "a/b c", "007")
    )
    pq.write_to_dataset(pa.table(frame), "hive", ["field", "kind"])
    for name in ("_SUCCESS", "README.md", ".part.crc", "field=0/MD5SUMS"):
        Path("hive", name).write_text("not a table")
    study = Study("hive/", target="kind", keep=["id"])
    assert study.summary["classes"] == {"7": 900 - frame["y"].sum(), "a/b c": frame["y"].sum()}
    scored = study.score("hive", keep=["field", "kind"])[0].to_pandas().sort_values("id", ignore_index=True)
    assert scored[["field", "kind"]].to_dict() == frame[["field", "kind"]].to_dict()
    assert len(study.model().predict("hive", keep=["field"])) == 900


def test_parquet_lists_are_offered_by_element():
    lists = pa.array([[1.0, 2.0], None, [3.0], *[[4.0, None]] * 2000, [5.0, 6.0, 7.0]])
    pq.write_table(
        pa.table({"mag": lists, "two": pa.array([[1, 2]] * len(lists), pa.list_(pa.int8(), 2))}), "l.parquet"
    )
    source = open_catalogue(Path("l.parquet"))
    assert source.names == ["mag", "two", "mag[0]", "mag[1]", "two[0]", "two[1]"]
    found = whole(source, ["mag[0]", "mag[1]", source.column("MAG[2]"), "two[1]"]).take([0, 1, 2, 3, 2003]).to_pydict()
    assert list(found.values()) == [[1, None, 3, 4, 5], [2, None, None, None, 6], [None] * 4 + [7], [2] * 5]


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_ecsv_streams_and_gives_what_astropy_does(monkeypatch, delimiter):
    monkeypatch.setattr(ecsv, "BLOCK_CHARACTERS", 3000)
    rng, rows = np.random.default_rng(0), 1500
    text = rng.choice(["a b", 'say "x"', "c,d", "two\nlines", "é"], rows)
    table = Table({"name": np.where(np.arange(rows) == 700, "#7", text), "id": 2**60 + np.arange(rows)})
    table["g"] = MaskedColumn(rng.random(rows), mask=rng.random(rows) < 0.1, unit="mag", dtype="f4")
    table["ok"], table["pair"] = rng.random(rows) < 0.5, rng.random((rows, 2))
    table.write("t.ecsv", delimiter=delimiter)
    Path("t.csv.gz").write_bytes(
        gzip.compress(Path("t.ecsv").read_bytes().replace(b',"",', b",null,").replace(b",,", b",null,"))
    )
    source, plain = open_catalogue(Path("t.csv.gz")), ["name", "id", "g", "ok"]
    assert len(list(source.batches(plain))) > 20 and source.units == {"g": "mag"}
    assert whole(source, plain).to_pydict() == {name: table[name].tolist() for name in plain}
    assert whole(source, ["pair[1]"])["pair[1]"].to_pylist() == table["pair"][:, 1].tolist()


@pytest.mark.parametrize(("workers", "job_mb"), [(1, 500), (2, 500), (1, 2)])
def test_tiles_give_what_one_file_does(study, workers, job_mb):
    write_tiles(frame := two_classes(6000, seed=1), 120)
    frame[:0].to_parquet("tiles/0005a.parquet")
    for number in (7, 8):  # other formats among them
        pd.read_parquet(tile := Path(f"tiles/{number:04}.parquet")).to_csv(tile.with_suffix(".csv"), index=False)
        tile.unlink()
    (one, account), (many, own) = (
        study.score(frame, keep=["id"]),
        study.score("tiles", workers, keep=["id"], job_mb=job_mb),
    )
    pd.testing.assert_frame_equal(many.to_pandas(), one.to_pandas())
    assert len(own["sources"]) == 121 and own["selected"] == account["selected"]


@pytest.mark.parametrize("job_mb", [500, 4])
@pytest.mark.slow
def test_an_edit_to_one_tile_rescores_few(study, scored_tiles, job_mb):
    write_tiles(two_classes(4000, seed=1), 400)
    study.score("tiles", job_mb=job_mb)
    edits = {
        "-front.parquet": lambda path: two_classes(5, seed=2).to_parquet(path),
        "0200.parquet": lambda path: two_classes(7, seed=3).to_parquet(path),
        "0300.parquet": Path.unlink,
        "0100.parquet": Path.touch,
    }
    for name, edit in edits.items():
        scored_tiles.clear()
        edit(Path("tiles", name))
        scored, _ = study.score("tiles", keep=[], job_mb=job_mb)
        assert len(scored_tiles) <= (0 if edit is Path.touch else 50), name
        np.testing.assert_allclose(scored["probability"], study.model().predict("tiles")["probability"], atol=1e-6)


def test_unreadable_tiles_are_named_and_the_rest_are_remembered(study, scored_tiles):
    write_tiles(two_classes(3000, seed=1), 300)
    good = {path: path.read_bytes() for path in map(Path, ("tiles/0020.parquet", "tiles/0250.parquet"))}
    for path, content in good.items():
        path.write_bytes(content[:200])
    with pytest.raises(SieveError, match=r"(?s)0020.parquet cannot be read.*0250.parquet cannot be read"):
        study.score("tiles")
    for path, content in good.items():
        path.write_bytes(content)
    scored_tiles.clear()
    assert len(study.score("tiles")[0]) == 3000 and 2 <= len(scored_tiles) <= 64


@pytest.mark.parametrize("seed", range(3))
def test_jobs_are_of_a_size_and_few(seed):
    sizes = np.random.default_rng(seed).lognormal(15 + seed, 1, 20_000)
    files = [CatalogueFile(path=f"tiles/{number}.fits") for number in range(len(sizes))]
    lots, size_of = deal(files, sizes, 5e8), dict(zip(map(id, files), sizes, strict=True))
    loads = np.array([sum(size_of[id(file)] for pack in lot for file in pack) for lot in lots])
    assert [file for lot in lots for pack in lot for file in pack] == files
    assert 100 < len(lots) < 500 and loads.max() < 3.5 * np.median(loads)


@pytest.mark.slow
def test_a_killed_run_resumes_and_one_tile_is_one_job(project):
    write_tiles(survey(30_000, seed=3), 1500, project.path / "tiles")
    project.study["apply_to"]["survey"] |= {"data": "tiles", "job_mb": 50}
    store, process = project.path / "results/small/work/apply/survey", project.start("--cores", "1")
    while len(done := list(store.glob("*.arrow"))) < 10:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    kill_tree(process)
    times = {path: path.stat().st_mtime_ns for path in done}
    assert "join small" in project.jobs() and sum(path.stat().st_mtime_ns == then for path, then in times.items()) >= 8
    assert len(pd.read_parquet(project.path / "results/small/scored/survey.parquet")) == 30_000 and not project.jobs(
        "-n"
    )
    survey(10, seed=4).to_parquet(project.path / "tiles/0700.parquet")
    output = project.run().stdout
    assert output.count("rule apply:") == 1 and jobs_in(output) == {
        f"{rule} small" for rule in ("apply", "join", "report", "track")
    }


def test_a_survey_can_be_filtered(study):
    frame = two_classes(500, seed=1).assign(flags=lambda rows: rows["id"] % 8)
    scored, _ = study.score(frame, keep=["id"], where="(FLAGS & 4) == 0 and a > 0")
    assert scored["id"].to_pylist() == frame.query("flags < 4 and a > 0")["id"].tolist()
    with pytest.raises(SieveError, match="none that pass `where`"):
        study.score(frame, where="a > 99")


def test_the_output_can_be_in_parts(study):
    frame, out = two_classes(2500, seed=1), study.results / "scored/v.parquet"
    one, _ = study.score(frame, keep=["id"])
    assert study.score(frame, keep=["id"], part_rows=600)[0].equals(one) and len(list(out.iterdir())) == 5
    assert study.score(frame, keep=["id"], part_rows=2000)[0].equals(one) and len(list(out.iterdir())) == 2
    assert study.score(frame, keep=["id"])[0].equals(one) and out.is_file()


@pytest.mark.parametrize("form", ["fits", "ecsv", "votable"])
def test_astropy_and_stilts_read_the_output_with_its_nulls_units_and_origin(study, form):
    gap, table = np.arange(40) == 1, Table.from_pandas(two_classes(40, seed=1))
    table["a"], table["b"] = (MaskedColumn(table[name], mask=gap, unit="mag") for name in "ab")
    table["n"] = MaskedColumn(2**60 + np.arange(40), mask=gap)
    table["name"] = MaskedColumn(['#<b> & "c", d'] * 40, mask=gap)
    table.write("survey.ecsv", delimiter=",")
    out, account = study.score("survey.ecsv", keep=["name", "n", "a"], format=form)
    found, nullable = (
        Table.read(out, format={"ecsv": "ascii.ecsv"}.get(form, form)),
        ["n", "a", "probability", "selected"],
    )
    assert all(found[name].mask.tolist() == gap.tolist() for name in nullable)
    assert (found["name"][0], found["n"][39], found["a"].unit) == (table["name"][0], 2**60 + 39, "mag")
    if form == "votable":
        from astropy.io import votable

        facts = {each.name: each.value for each in votable.parse(out, verify="exception").get_first_table().params}
    else:
        facts = fits.getheader(out, 1) if form == "fits" else found.meta
    assert (facts["STUDY"], facts["MODEL"], facts["VERSION"]) == ("study", "lda", __version__) and "T" in facts["DATE"]
    assert facts["THRESH"] == pytest.approx(account["operating_point"]["threshold"])
    if not shutil.which("stilts"):
        pytest.skip("needs STILTS")
    nulls = " && ".join(f"NULL_{name}" for name in ["name", *nullable])
    command = ["stilts", "tpipe", f"in={out}", f"ifmt={form}", f'cmd=addcol gaps "{nulls}"', "ofmt=csv", "out=read.csv"]
    subprocess.run(command, check=True, capture_output=True)
    read = pd.read_csv("read.csv", dtype={"n": "Int64"})
    assert read["gaps"].tolist() == gap.tolist() and read["n"][39] == 2**60 + 39 and read["name"][0] == table["name"][0]
    assert account["selected"] == read["selected"].dropna().sum()
