"""Rows in equal rows out, with their values and gaps, for labelled tables and surveys. All are simulated."""

import bz2
import csv
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from astropy.coordinates import SkyCoord
from astropy.io import fits, votable
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time
from helpers import Study, two_classes

from skysieve.catalogues import lines
from skysieve.core.errors import SieveError
from skysieve.starter.writing import write_starter

ROWS = 120
PLAIN = two_classes(ROWS)
TABLE = Table.from_pandas(PLAIN)


@pytest.fixture
def study():
    return Study(two_classes(200, seed=1))


def assert_whole(study, data, gaps=()):
    """As a survey, and as a labelled table."""
    scored, account = study.score(data, keep=["b"])
    assert account["rows"] == len(scored) == ROWS
    assert np.flatnonzero(scored["missing"].is_valid()).tolist() == list(gaps)
    np.testing.assert_allclose(np.delete(scored[0], gaps), PLAIN["b"].drop(list(gaps)), atol=0.006)
    summary = Study(data).summary
    assert summary["rows"]["read"] == ROWS
    assert summary["n_incomplete"] + sum(summary["rows"]["dropped"].values()) == len(gaps)
    assert summary["rows"]["used"] + sum(summary["rows"]["dropped"].values()) == ROWS


# Random tables, written by each format's usual library

WORDS = ["NGC 12", "#4", "a,b", 'say "hi"', '5" x', "it's", "=1+1", "007", "x|y", "a;b", "J0102+03", "-", "nova"]
FREE_TEXT = ["two\nlines", "céphéide", "a\n\n# b", "tab\there"]


def random_table(rng, words):
    rows = int(rng.integers(60, 200))
    table = Table.from_pandas(two_classes(rows, 0.5, seed=int(rng.integers(999))))
    table["id"] = rng.integers(2**60, 2**63 - 1, rows)
    table["flags"] = rng.integers(0, 2**15, rows).astype(rng.choice(["i2", "u2", "i4", "u4"]))
    table["name"] = rng.choice(words, rows)
    for name in ("id", "a", "b", "flags", "name"):
        table[name] = MaskedColumn(table[name], mask=rng.random(rows) < 0.1)
    table["a"].unit = "Jy"
    return table[list(rng.permutation(table.colnames))]


def as_arrow(table):
    return pa.table(
        {name: pa.array(np.ma.getdata(each), mask=np.ma.getmaskarray(each)) for name, each in table.columns.items()}
    )


def as_frame(table):
    return as_arrow(table).to_pandas(types_mapper=pd.ArrowDtype)


def write_hdus(table, path):
    parts = [fits.table_to_hdu(part) for part in (table[:7], table[7:7], table[7:])]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto(path)


def signed(table):
    table["flags"] = table["flags"].astype("i8")
    return table


def write_binary_votable(table, path):
    table["name"] = table["name"].filled("")  # astropy would write the text that lies under the mask
    signed(table).write(path, format="votable", tabledata_format="binary2")


WRITERS = {
    "pandas.csv": (lambda t, path: as_frame(t).to_csv(path, index=False), WORDS + FREE_TEXT),
    "pandas.tsv": (lambda t, path: as_frame(t).to_csv(path, index=False, sep="\t"), WORDS + FREE_TEXT),
    "quoted.csv.xz": (lambda t, path: as_frame(t).to_csv(path, index=False, quoting=csv.QUOTE_ALL), WORDS + FREE_TEXT),
    "european.csv.zip": (
        lambda t, path: as_frame(t).astype({"a": float, "b": float}).to_csv(path, index=False, sep=";", decimal=","),
        WORDS,
    ),
    "arrow.parquet": (lambda t, path: pq.write_table(as_arrow(t), path, row_group_size=17), WORDS + FREE_TEXT),
    "astropy.parquet": (lambda t, path: t.write(path), WORDS),
    "astropy.csv": (lambda t, path: t.write(path), WORDS),
    "t.fits": (lambda t, path: t.write(path), WORDS),
    "masks.fits.gz": (lambda t, path: t.write(path, serialize_method="data_mask"), WORDS),
    "parts.fits": (write_hdus, WORDS),
    "t.ecsv": (lambda t, path: QTable(t).write(path), WORDS),
    "masks.ecsv": (lambda t, path: t.write(path, delimiter=",", serialize_method="data_mask"), WORDS),
    "t.vot": (lambda t, path: signed(t).write(path, format="votable"), WORDS),
    "binary.vot": (write_binary_votable, WORDS),
    "t.tbl": (lambda t, path: t.write(path, format="ipac"), WORDS),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.slow
def test_a_random_table_comes_back_whole(name, seed, monkeypatch):
    rng, (write, words) = np.random.default_rng(seed), WRITERS[name]
    monkeypatch.setattr(lines, "BLOCK_BYTES", [2**20, 500][seed % 2])
    table = random_table(rng, words)
    files = []
    for index, rows in enumerate(np.array_split(np.arange(len(table)), 1 + seed // 2)):
        files.append(f"{index}{name}")
        write(table[rows], files[-1])
    study, empty = Study(files), (table["a"].mask & table["b"].mask).sum()
    assert study.summary["rows"]["read"] == len(table) == study.summary["rows"]["used"] + empty
    scored, account = study.score(files, keep=table.colnames)
    assert scored.select(table.colnames).to_pydict() == as_arrow(table).to_pydict()
    assert account["rows"] == len(table) and sum(account["not_scored"].values()) == empty
    assert account["incomplete"] == (table["a"].mask | table["b"].mask).sum()


# FITS and VOTable


def ascii_fits(form, values, cell, null=None):
    columns = [fits.Column("a", form, array=values, null=null), fits.Column("b", "F9.4", array=PLAIN["b"])]
    fits.TableHDU.from_columns([*columns, fits.Column("y", "I2", array=PLAIN["y"])]).writeto("t.fits")
    with open("t.fits", "r+b") as file:
        file.seek(2 * 2880)
        file.write(cell.rjust(8).encode())
    return "t.fits"


@pytest.mark.parametrize(
    ("form", "cell", "null"), [("F8.3", "---", None), ("F8.3", "", None), ("I8", "", " "), ("I8", "-77", "-77")]
)
def test_nulls_in_an_ascii_fits_table(study, form, cell, null):
    assert_whole(study, ascii_fits(form, PLAIN["a" if "F" in form else "id"], cell, null), [0])


def test_an_unsigned_null_as_the_standard_has_it(study):
    values = np.append(65535, np.arange(1, ROWS)).astype("u2")
    Table(TABLE | Table({"a": values})).write("t.fits")
    fits.setval("t.fits", "TNULL2", value=32767, ext=1)
    assert_whole(study, "t.fits", [0])


def several(*tables):
    hdus = [fits.BinTableHDU(table, name=name) for name, table in tables]
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto("t.fits", overwrite=True)
    return "t.fits"


def test_the_chips_of_a_catalogue_and_the_tables_beside_it(study):
    header, filters = Table({"Field Header Card": ["END"]}), Table({"band": ["g"], "a": [24.0]})
    chips = [each for at in (0, 40, 80) for each in (("LDAC_IMHEAD", header), ("LDAC_OBJECTS", TABLE[at : at + 40]))]
    assert_whole(study, several(*chips))
    Path("cut.fits").write_bytes(Path("t.fits").read_bytes()[: -2 * 2880 + 400])
    with pytest.raises(SieveError, match="cut short"), pytest.warns():
        study.score("cut.fits")
    assert_whole(study, several(("FILTERS", filters), ("CATALOG", TABLE)))


def test_unlike_tables_that_both_have_the_columns_must_be_named(study):
    several(("DRAFT", TABLE["a", "b", "y"][:50]), ("FINAL", TABLE))
    with pytest.raises(SieveError, match=r"1 \(DRAFT\), 2 \(FINAL\).*table"):
        study.score("t.fits")
    with pytest.raises(SieveError, match="no table 'LAST'"):
        study.score({"path": "t.fits", "table": "LAST"})
    for table in ("final", 2):
        assert_whole(study, {"path": "t.fits", "table": table})


def test_a_votable_of_two_tables(study):
    document = votable.from_table(TABLE[:70])
    document.resources[0].tables.append(votable.tree.TableElement.from_table(document, TABLE[70:]))
    document.to_xml("t.vot")
    assert_whole(study, "t.vot")


def test_a_result_that_the_archive_cut_short_is_refused(study):
    TABLE.write("t.vot", format="votable")
    status = '<INFO name="QUERY_STATUS" value="OVERFLOW"/></RESOURCE>'
    Path("t.vot").write_text(Path("t.vot").read_text().replace("</RESOURCE>", status))
    Path("t.tsv").write_text(PLAIN.to_csv(index=False, sep="\t") + "\n#INFO\tWarning=truncated result (maxtup=120)\n")
    for name in ("t.vot", "t.tsv"):
        with pytest.raises(SieveError, match="the archive cut the result short"):
            study.score(name)


# Text

RULE = "-" * 80 + "\n"


def described(null):
    return (
        f"Byte-by-byte Description of file: table1.dat\n{RULE} Bytes Format Units Label Explanations\n{RULE}"
        f"  1-  6 F6.2 mag a {null} A magnitude\n  7- 12 F6.2 mag b Another\n     14 I1 --- y The class\n{RULE}"
    )


def fixed_rows(first):
    values = [first, *(f"{each + 20:.2f}" for each in PLAIN["a"][1:])]
    return "".join(f"{a:>6}{b:6.2f} {y}\n" for a, b, y in zip(values, PLAIN["b"], PLAIN["y"], strict=True))


@pytest.mark.parametrize(
    ("null", "cell"), [("*?=21.5", "21.50"), ("?=0", "0.00"), ("*[15/25]?=7", "7.00"), ("*?=-", "---"), ("?", "")]
)
def test_the_nulls_of_a_cds_table(study, null, cell):
    rows = fixed_rows(cell).replace("\n 21.50", "\n 21.51")
    Path("t.mrt").write_text(f"Title: Simulated\n{'=' * 80}\n{described(null)}Note (1): none.\n{RULE}{rows}")
    assert_whole(study, "t.mrt", [0])
    other = described("?").replace("table1", "table2").replace("1-  6", "2-  6")
    Path("ReadMe").write_text(f"Simulated\n{'=' * 80}\n{other}\n{described(null)}(End)\n")
    Path("table1.dat.gz").write_bytes(gzip.compress(rows.encode()))
    assert_whole(study, "table1.dat.gz", [0])


def test_gaias_bulk_files(study):
    TABLE.write("t.ecsv", delimiter=",")
    text = Path("t.ecsv").read_text().replace(f"\n0,{PLAIN['a'][0]},", "\n0,null,")
    Path("t.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert_whole(study, "t.csv.gz", [0])


CSV = PLAIN.to_csv(index=False).splitlines()


def edited(changes, before=()):
    Path("t.csv").write_text("\n".join([*before, *(changes.get(at - 1, line) for at, line in enumerate(CSV))]) + "\n")
    return "t.csv"


@pytest.mark.parametrize(
    "changes",
    [
        {0: "x,--,--,--"},
        {0: "0,null,NaN,N/A", 1: ",,,"},
        {0: "0,,,"},
        {9: ",,,", 49: ",,,"},
        {ROWS - 1: "119,,,"},
    ],
)
def test_rows_of_gaps_are_rows(study, changes):
    assert_whole(study, edited(changes), list(changes))


def test_a_hash_starts_a_comment_or_a_name(study):
    assert_whole(study, edited({4: '"#4",' + CSV[5].partition(",")[2]}))
    account = study.score(edited({0: f"#{CSV[1]}", 4: f"#{CSV[5]}", 7: f"# a note\n{CSV[8]}"}))[1]
    assert account["rows"] == ROWS - 2 and account["warnings"] == [
        "In t.csv, rows that are commented out were skipped: 2."
    ]
    PLAIN.assign(id="#" + PLAIN["id"].astype(str)).to_csv("t.csv", index=False)
    assert_whole(study, "t.csv")


@pytest.mark.parametrize(
    "changes", [{3: '",1,1,0', 4: '",1,1,0'}, {3: '",1,1,0'}, {3: '3,1,1,"0'}, {3: '"3,1,1,0', 90: '"x",1,1,0'}]
)
def test_a_stray_quote_is_refused_by_its_line(study, changes):
    with pytest.raises(SieveError, match="Line 5 of t.csv"):
        study.score(edited(changes))


@pytest.mark.parametrize("header", ["id a b y", "# id a b y"])
def test_numbered_notes_are_not_sextractors(study, header):
    rows = PLAIN.to_csv(index=False, header=False, sep=" ")
    Path("t.txt").write_text(f"# 1 first note\n# 2 second note\n{header}\n{rows}")
    assert_whole(study, "t.txt")
    Path("t.cat").write_text("".join(f"#   {at} {name.upper()} About it\n" for at, name in enumerate(PLAIN, 1)) + rows)
    assert_whole(study, "t.cat")


@pytest.mark.parametrize("form", ["csv", "fits", "parquet"])
def test_packed_files(study, form):
    TABLE.write(name := f"t.{form}")
    for suffix, pack in (("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)):
        Path(f"{name}.{suffix}").write_bytes(pack(Path(name).read_bytes()))
        assert_whole(study, f"{name}.{suffix}")
        Path(f"cut.{suffix}").write_bytes(Path(f"{name}.{suffix}").read_bytes()[:-200])
        with pytest.raises(SieveError, match="cut short"):
            study.score(f"cut.{suffix}")
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.write(name)
    assert_whole(study, "t.zip")
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("ReadMe", "")
    with pytest.raises(SieveError, match="holds 2 files"):
        study.score("t.zip")


# init


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["t.ecsv", "t.fits", "t.parquet", "t.vot", "pandas.parquet"])
def test_odd_columns_stop_nothing(study, name):
    when = Time(59000 + PLAIN["id"].to_numpy() / 7, format="mjd")
    if name == "pandas.parquet":
        PLAIN.assign(when=when.datetime, blob=[b"\xff"] * ROWS, curve=[[1.0, 2]] * ROWS, none=None).to_parquet(name)
    elif name == "t.vot":
        curves = np.array([np.ones(1 + each % 3) for each in range(ROWS)], object)
        Table(TABLE | Table({"curve": curves, "wave": np.ones(ROWS, complex)})).write(name, format="votable")
    else:
        Table(TABLE | Table({"when": when, "sky": SkyCoord(PLAIN["b"] + 9, PLAIN["b"], unit="deg")})).write(name)
    write_starter(Path(name), "y", None, None, Path("config.yaml"))
    (config,) = yaml.safe_load(Path("config.yaml").read_text())["studies"].values()
    assert config["features"] == ["a", "b"]
    assert_whole(study, name)


# Tiles and kept columns

LONG = 1237648720693755918


def test_empty_tiles_and_tiles_with_no_ids(study):
    PLAIN[:2].assign(id=np.nan).to_parquet("0.parquet")
    PLAIN[:0].to_parquet("1.parquet")
    PLAIN[:0].to_csv("2.csv", index=False)
    TABLE[:0].write("3.fits")
    PLAIN.assign(id=PLAIN["id"] + LONG).rename(columns=str.upper).to_csv("4.csv", index=False)
    PLAIN[:2].assign(id=[7.0, np.nan]).to_parquet("5.parquet")
    scored, account = study.score("[0-5].*", keep=["id"])
    assert scored["id"].to_pylist() == [None, None, *range(LONG, LONG + ROWS), 7, None] and account["rows"] == ROWS + 4
    assert Study("[1-4].*").summary["rows"]["used"] == ROWS
    for empty in ("2.csv", "[1-3].*"):
        for run in (study.score, Study):
            with pytest.raises(SieveError, match="empty table"):
                run(empty)
        study = Study(PLAIN)


@pytest.mark.parametrize("block", [2**20, 8])
@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ([f"{LONG}.0", f"{LONG + 1}.0"], None),
        (["752.1", "3.5", "752.10"], None),
        (["752.10", "752.1"], None),
        (["18.20", "18.25"], [18.2, 18.25]),
        (["18.20", "18.255", "17"], [18.2, 18.255, 17]),
        (["", "1.5e-3", "2"], [None, 0.0015, 2]),
    ],
)
def test_kept_values_that_differ_stay_different(study, written, kept, block, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    Path("t.csv").write_text("id,a,b\n" + "".join(f"{each},1,1\n" for each in written))
    assert study.score("t.csv", keep=["id"])[0]["id"].to_pylist() == (kept or written)


@pytest.mark.filterwarnings("ignore")
def test_nulls_read_back_from_fits_in_astropy_and_here(study):
    kept = {"small": pa.array([None, 5], pa.uint64()), "large": pa.array([None, 2**64 - 2], pa.uint64())}
    kept |= {"ok": pa.array([None, False]), "n": pa.array([None, 3], pa.uint16())}
    pq.write_table(pa.table(kept | {"a": [None, 4.0], "b": [None, 0.0]}), "t.parquet")
    path, _ = study.score("t.parquet", keep=list(kept), format="fits")
    table = Table.read(path)
    assert all(table[name].tolist() == each.to_pylist() for name, each in kept.items())
    assert table["selected"].tolist() == [None, True] and table["selected"].dtype == bool
    Path(path).rename("again.fits")
    Table(table | Table({"a": [1, 1.0], "b": [1, 1.0]})).write(
        "again.fits", overwrite=True, serialize_method="data_mask"
    )
    assert study.score("again.fits", keep=list(kept))[0].select(list(kept)).to_pydict() == pa.table(kept).to_pydict()
