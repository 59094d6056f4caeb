import gzip
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from helpers import shared

from skysieve.catalogues import cells, lines
from skysieve.catalogues.formats import open_catalogue
from skysieve.core.errors import SieveError

IDS = ["1237648704577142822", "1237648704577142823", "1237648704577142824", "1237648704577142825"]
ROWS = [["objid", "g", "r", "class"]]
ROWS += zip(
    IDS,
    ("18.5", "19.25", "17.125", "-1.5"),
    ("17.5", "18.0", "16.75", "2e-3"),
    ("STAR", "QSO") * 2,
    strict=True,
)
EXPECTED = [IDS, [18.5, 19.25, 17.125, -1.5], [17.5, 18, 16.75, 0.002], ["STAR", "QSO", "STAR", "QSO"]]


def read(path, columns=None):
    source = open_catalogue(Path(path), columns)
    names = [source.column(name) for name in ROWS[0]]
    result = [[], [], [], []]
    for batch in source.batches(names):
        for into, name in zip(result, names, strict=True):
            into += list(cells.numbers(batch[name])[0] if name.lower() in "gr" else cells.labels(batch[name]))
    return result


def text(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


HEADER, BODY = text(rows=ROWS[:1]), text(rows=ROWS[1:])
FORMS = {
    **{f"separator {each!r}": text(each) for each in (",", ";", "\t", "|", " ", "   ", ", ", " \t ", " | ")},
    **{f"line end {each!r}": text(end=each) for each in ("\r\n", "\r", "\n\n", ",\n", " \n")},
    "byte-order mark": "\ufeff" + text(),
    "no last line end": text().strip(),
    "title": "My stars, from the 2019 run\n\n" + text(),
    "title from a spreadsheet": "My stars,,,\n,,,\n" + text() + ",,,\n",
    "title of four words": "Stars of my survey\n" + text(" "),
    "excel's separator line": "sep=;\n" + text(";"),
    "commented header": "# Notes on my stars\n# " + text(" "),
    "comment below the header": "#" + HEADER + "# K,E,E,10A\n" + BODY,
    "commented row": text() + "#1,2,3,STAR\n",
    "no units": HEADER + ",-,-,\n" + BODY,
    "totals": text() + "Total,53.375,52.252,\n",
    "rdb": text("\t", rows=[ROWS[0], ["N", "N", "N", "S"], *ROWS[1:]]),
    "bars all round": "".join(f"| {line} |\n" for line in text(" | ").splitlines()),
    "units": HEADER + ",mag,mag,\n" + BODY,
    "vizier": "#INFO\tx\n\n" + text("\t", rows=[ROWS[0], [" ", "mag", "mag", " "], ["---"] * 4, *ROWS[1:]]) + "\n",
    "joined files": HEADER + text(rows=ROWS[1:3]) + HEADER + text(rows=ROWS[3:]),
    "upper case": text().upper(),
    "quoted": text(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "quoted after spaces": text(", ", rows=[[*row, '"a, b"'] for row in ROWS]),
    "quoted spaces": text(" ", rows=[[*row, '"NGC 12"'] for row in ROWS]),
    "quoted line ends": text(rows=[ROWS[0] + ["note"]] + [[*row, '"a\nb"'] for row in ROWS[1:]]),
    "decimal commas": text(";").replace(".", ","),
    "decimal commas and tabs": text("\t").replace(".", ","),
    "fortran and unicode": text().replace("2e-3", "2D-3").replace("-1.5", "\u22121.5"),
    "index column": text(rows=[[str(index or ""), *row] for index, row in enumerate(ROWS)]),
    "numeric names": text(rows=[ROWS[0] + ["3.6", "4.5", "5.8", "8.0"]] + [[*row, *"1234"] for row in ROWS[1:]]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block", [2**20, 16])
def test_text_as_people_save_it(form, block, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    Path("t.csv").write_bytes(FORMS[form].encode())
    assert read("t.csv") == EXPECTED


def table():
    return Table([np.array(IDS, np.int64), *EXPECTED[1:]], names=ROWS[0])


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("form", ["fits", "votable", "ascii.ecsv", "ascii.ipac", "ascii.mrt", "ascii.basic", "npy"])
def test_described_formats(form, zipped):
    path = Path("t.npy" if form == "npy" else "t.dat")
    np.save(path, table().as_array()) if form == "npy" else table().write(path, format=form)
    if zipped:
        Path("t.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert read("t.gz" if zipped else path) == EXPECTED


def test_parquet_with_categories():
    table().to_pandas().astype({"class": "category"}).to_parquet("t.parquet")
    assert read("t.parquet") == EXPECTED


def test_fits_nulls_scaling_vectors_and_unsigned_ids():
    data = Table({"id": np.array([2**64 - 2, 1], np.uint64), "mag": [[1.0, 2], [3, 4]], "ok": [True, False]})
    data["n"], data["scaled"] = MaskedColumn([5, 6], mask=[True, False]), np.array([2, 4], np.int16)
    data.write("t.fits")
    fits.setval("t.fits", "TSCAL5", value=0.5, ext=1)
    batch = next(open_catalogue(Path("t.fits")).batches(["id", "mag[1]", "ok", "n", "scaled"]))
    assert [each.to_pylist() for each in batch.values()] == [
        [2**64 - 2, 1],
        [2, 4],
        [True, False],
        [None, 6],
        [1, 2],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty table"),
        (BODY.encode(), "no header above its 4 columns"),
        (("#objid g class\n" + text(" ", rows=ROWS[1:])).encode(), "header of 3 names over 4 columns"),
        (("objid,g,class\n" + BODY).encode(), "header of 3 names over 4 columns"),
        (("objid,u,g,r,class\n" + BODY).encode(), "header of 5 names over 4 columns"),
        ((text() + "1,2,STAR\n").encode(), "this row has 3"),
        (text().encode("utf-16"), "UTF-16"),
        (text().replace("QSO", "céphéide").encode("latin-1"), "not UTF-8"),
        (text(";").replace(".", ",").replace("17,125", "17.125").encode(), "fraction or thousands"),
        (text().replace("objid", "g").encode(), "no column 'objid'"),
        (text().replace("g,r,", "g,g,").encode(), "several columns"),
        (b"PK\x03\x04", "workbook"),
        (b"\x80\x04N.", "pickle"),
        (b"PAR1 and no more", "damaged"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(content, message):
    Path("t.csv").write_bytes(content)
    with pytest.raises(SieveError, match=message):
        read("t.csv")


def test_columns_replace_a_wrong_or_missing_header():
    for header in ("", "objid,g,class\n", "# a b\n"):
        Path("t.csv").write_text(header + BODY)
        assert read("t.csv", ROWS[0]) == EXPECTED


def test_nothing_is_unpickled():
    np.save("t.npy", np.array([(1.0, {})], [("g", float), ("class", object)]), allow_pickle=True)
    with pytest.raises(SieveError, match="never loaded"):
        read("t.npy")


@pytest.mark.filterwarnings("ignore")
def test_a_fits_file_that_is_cut_short_is_refused():
    table().write("t.fits")
    Path("t.fits").write_bytes(Path("t.fits").read_bytes()[: 2 * 2880 + 40])
    with pytest.raises(SieveError, match="cut short"):
        read("t.fits")


CATALOGUES = {
    "Skyserver_SQL2_27_2018 6_51_39 PM.csv": (10_000, "class", {"GALAXY": 4998, "STAR": 4152, "QSO": 850}),
    "HTRU_2.csv": (17_898, "class", {"0": 16_259, "1": 1639}),
    "LINEARattributesFinalApr2013.dat.gz": (
        6146,
        "LCtype",
        {"1": 2612, "2": 864, "4": 342, "5": 2246, "6": 82},
    ),
    "3lac_high.tsv": (1591, "SpCl", {"bll": 632, "fsrq": 467}),
    "Nair-Abraham-2010-edited-for-class-all.fits": (13_895, "CLASS", {"0": 5900, "1": 7645, "-9": 350}),
    "cepheids.vot": (599, "mode_best_classification", {"FUNDAMENTAL": 319, "FIRST_OVERTONE": 237}),
    "w5_wise.tbl": (6387, "ext_flg", {"0": 2890, "1": 3376, "2": 2, "3": 99, "5": 20}),
}


@pytest.mark.parametrize("name", CATALOGUES)
def test_real_catalogues(name):
    rows, target, expected = CATALOGUES[name]
    source = open_catalogue(shared(f"catalogues/{name}"))
    counts = Counter(label for batch in source.batches([target]) for label in cells.labels(batch[target]))
    assert counts.total() == rows and expected.items() <= counts.items()
