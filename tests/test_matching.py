"""Joining by position and by key: against astropy, STILTS and known rates, on simulated and real catalogues."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from helpers import Study, shared, study_spec, two_classes

from skysieve.catalogues import matching, pairs
from skysieve.catalogues.opening import open_files
from skysieve.config.specs import Files
from skysieve.core.errors import SieveError
from skysieve.stages.fetch import fetch
from skysieve.stages.match import match
from skysieve.workflow.jobs import StudyJobs


def saved(table, name):
    if isinstance(table, pd.DataFrame):
        table.to_parquet(name := f"{name}.parquet")
        return name
    return table if isinstance(table, dict | list) else str(table)


def joined(ours, theirs, own_keys=(), **keys):
    """The joined table as a study reads it, and the match's account."""
    entries = keys.pop("entries", None) or {"x": {"data": saved(theirs, "theirs")} | keys}
    jobs = StudyJobs("study", study_spec(data=saved(ours, "ours"), match=entries, **dict(own_keys)))
    fetch(jobs.fetch.spec, (), jobs.folder.fetched)
    accounts, _ = match(spec := jobs.gathering.match.spec, jobs.folder)
    source = open_files(Files.read(spec.out).data)
    batches = ({name: each.to_pylist() for name, each in batch.items()} for batch in source.batches(source.names))
    return pd.concat((pd.DataFrame(each, dtype=object) for each in batches), ignore_index=True), accounts[0]


def field(rows, seed, ra=0, dec=0, degrees=0.1):
    """Uniform in a circle."""
    rng = np.random.default_rng(seed)
    angle, distance = rng.uniform(0, 2 * np.pi, rows), np.radians(degrees * np.sqrt(rng.random(rows)))
    place = SkyCoord(ra, dec, unit="deg").directional_offset_by(angle, distance)
    return pd.DataFrame({"id": range(rows), "ra": place.ra.deg, "dec": place.dec.deg})


def sky(frame):
    return SkyCoord(frame["ra"].to_numpy(float), frame["dec"].to_numpy(float), unit="deg")


def partners(table):
    return dict(table[["id", "x_id"]].dropna().to_numpy(int).tolist())


@pytest.mark.parametrize("centre", [(0, 0), (359.99, -40), (123, 90), (0, -89.97)])
@pytest.mark.parametrize("sizes", [(300, 900), (900, 300)])
def test_the_closest_pairs_win_anywhere_on_the_sky(centre, sizes):
    ours, theirs = (field(rows, seed, *centre) for seed, rows in enumerate(sizes))
    apart, expected = sky(ours)[:, None].separation(sky(theirs)).arcsec, {}
    ours_offer = sizes[0] > sizes[1]
    for row, other in sorted(np.argwhere(apart <= 15).tolist(), key=lambda pair: apart[*pair]):
        is_offer = apart[row, other] == (apart[row] if ours_offer else apart[:, other]).min()
        expected |= {row: other} if is_offer and row not in expected and other not in expected.values() else {}
    table, account = joined(ours, theirs, radius=15)
    assert partners(table) == expected and table["id"].tolist() == ours["id"].tolist() and account["outbid"] > 5
    found = table["x_separation"].dropna().to_numpy(float)
    np.testing.assert_allclose(found, [apart[*each] for each in sorted(expected.items())], atol=1e-6)


@pytest.mark.skipif(not shutil.which("stilts"), reason="needs STILTS")
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_stilts_finds_the_same_pairs(names):
    for name, rows in zip(names, (4000, 30_000), strict=True):
        Table.from_pandas(field(rows, rows, 0.1, 89.8, 0.5)).write(f"{name}.fits")
    command = "stilts tskymatch2 in1=a.fits in2=b.fits ra1=ra dec1=dec ra2=ra dec2=dec error=12 find=best out=c.csv"
    subprocess.run(command.split(), check=True, capture_output=True)
    expected = dict(pd.read_csv("c.csv")[["id_1", "id_2"]].to_numpy().tolist())
    assert partners(joined("a.fits", "b.fits", radius=12)[0]) == expected and len(expected) > 2000


def test_the_chance_rate_is_the_true_one():
    """Half of the sources have a true counterpart, which must not count."""
    found = []
    for seed in range(6):
        ours = field(600, seed, 30, 50, 0.4)
        theirs = pd.concat([field(40_000, 10 + seed, 30, 50, 0.5), ours[:300].eval("dec = dec + 1e-4")])
        found.append(joined(ours, theirs, radius=3)[1]["chance"])
    assert np.mean(found) == pytest.approx(1 - np.exp(-40_450 * (3 / 1800) ** 2), rel=0.08)


def declared(columns, **units):
    return lambda place, path: Table(columns(place), units=units).write(path := f"{path}.ecsv") or path


def with_ucds(place, path):
    table = Table({"ra": place.ra.deg + 1, "dec": place.dec.deg, "p": place.ra.deg, "q": place.dec.deg})
    table["p"].meta["ucd"], table["q"].meta["ucd"] = "pos.eq.ra;meta.main", "pos.eq.dec;meta.main"
    table.write(path := f"{path}.vot", format="votable")
    return path


def in_parts(place):
    columns = [*place.ra.hms, np.where(place.dec.deg < 0, "-", "+"), *place.dec.signed_dms[1:]]
    return dict(zip(("RAh", "RAm", "RAs", "DE-", "DEd", "DEm", "DEs"), columns, strict=True))


def in_words(**style):
    return declared(lambda p: {"RAJ2000": p.ra.to_string("hour", **style), "DEJ2000": p.dec.to_string(**style)})


POSITIONS = {
    "colons": in_words(sep=":"),
    "spaces": in_words(sep=" ", alwayssign=True, pad=True),
    "letters": in_words(),
    "radians": declared(lambda p: {"coord_ra": p.ra.rad, "coord_dec": p.dec.rad}, coord_ra="rad", coord_dec="rad"),
    "hours": declared(lambda p: {"RA": p.ra.hour, "Decl": p.dec.deg}, RA="h"),
    "negative": declared(lambda p: {"ra": p.ra.wrap_at("180d").deg, "dec": p.dec.deg}),
    "past 360": declared(lambda p: {"ra": p.ra.wrap_at("540d").deg, "dec": p.dec.deg}),
    "galactic": declared(lambda p: {"GLON": p.galactic.l.deg, "GLAT": p.galactic.b.deg}),
    "beside B1950": declared(
        lambda p: {"RA1950": p.ra.deg + 1, "DE1950": p.dec.deg, "RA_ICRS": p.ra.deg, "DE_ICRS": p.dec.deg}
    ),
    "parts": declared(in_parts),
    "ucds": with_ucds,
}


@pytest.mark.parametrize("form", POSITIONS)
def test_positions_as_people_write_them(form):
    theirs = field(50, 0, degrees=0.9)  # about RA 0, and with declinations such as -00:30
    table, _ = joined(POSITIONS[form](sky(theirs), "ours"), theirs, radius=0.01)
    assert table["x_separation"].notna().all() and table["id"].tolist() == list(range(50))


def test_positions_can_be_named_and_faults_are():
    ours = field(30, 0).rename(columns={"ra": "x", "dec": "y"})
    with pytest.raises(SieveError, match=r"ours.parquet has no J2000 position.*`position"):
        joined(ours, field(30, 0), radius=1)
    ours.loc[:2, "y"] = [np.nan, -999, np.inf]
    table, account = joined(ours, field(30, 0), {"position": ["X", "y"]}, radius=1)
    assert (account["usable"], account["matched"], len(table)) == (27, 27, 30)
    with pytest.raises(SieveError, match="'near M31', which is no position"):
        joined(field(30, 0).assign(ra="near M31"), field(30, 0), radius=1)
    with pytest.raises(SieveError, match="either `radius`"):
        joined(ours, ours)


def test_a_radius_that_means_nothing_is_refused(monkeypatch):
    monkeypatch.setattr(pairs, "FEW_PAIRS", 1000)
    with pytest.raises(SieveError, match="smaller `radius`"):
        joined(field(200, 0), field(200, 1), radius=3000)


@pytest.mark.parametrize("bytes_of_a_row", [1e-3, 1e6])  # so that each side is held in turn
def test_keys_match_however_they_are_spelt(monkeypatch, bytes_of_a_row):
    monkeypatch.setattr(matching, "BYTES_OF_A_ROW", bytes_of_a_row)
    Path("ours.csv").write_text(f"Source,G\n{2**60 + 1},1\n 007,2\n8.0,3\n,4\n9,5\n7,6\n")
    theirs = pd.DataFrame({"source_id": [8, 2**60, 7, 2**60 + 1, 8], "g": [10, 20, 30, 40, 50]})
    table, account = joined("ours.csv", theirs, key=["source", "source_id"])
    assert table["x_g"].tolist() == ["40", "30", "10", None, None, "30"] and account["ambiguous"] == 1
    with pytest.raises(SieveError, match="saved as floating-point"):
        joined("ours.csv", theirs.astype(float), key=["source", "source_id"])


def test_a_later_match_can_use_an_earlier_ones_key():
    gaia, distances = field(40, 0).eval("source_id = id + 100"), pd.DataFrame({"source_id": [103, 101], "kpc": [3, 1]})
    entries = {"z": {"data": saved(gaia, "g"), "radius": 1}, "a": {"data": saved(distances, "d"), "key": "source_id"}}
    assert joined(field(40, 0)[:4], None, entries=entries)[0]["kpc"].tolist() == [None, 1, None, 3]


def test_the_real_counterparts_of_chandra_sources():
    ours, theirs = shared("data/chandra_train.csv"), shared("catalogues/xmatch_gaia.csv")
    for radius, with_a_neighbour in ((1, 2240), (2, 2278)):
        table, account = joined(ours, theirs, radius=radius)
        assert account["matched"] + account["outbid"] == with_a_neighbour and len(table) == 2941
        assert account["outbid"] < 10 and account["chance"] < 0.01


@pytest.mark.slow
def test_the_real_list_of_labels_has_repeats_and_conflicts():
    labels, gaia = shared("catalogues/xmatch_labels.csv"), shared("catalogues/xmatch_gaia.csv")
    keys = {"target": "Class", "features": ["BP-RP_gaia", "Gmag_gaia", "r0"], "keep": ["name"], "cv_folds": 3}
    study = Study(str(labels), match={"gaia": {"data": str(gaia), "radius": 1}}, min_class_size=20, **keys)
    classes = pd.read_csv(labels).groupby("name")["Class"].nunique()
    used = pd.read_parquet(study.results / "labelled.parquet")
    assert (classes > 1).sum() == 64 and not used["name"].isin(classes.index[classes > 1]).any()
    assert 64 <= study.summary["repeats"]["conflicting"] < 70 and used["name"].duplicated().sum() > 300
    assert (used.fillna({"fold": -1}).groupby("name")["fold"].nunique() == 1).all()
    assert (
        "have conflicting labels" in study.report().read_text() and (study.results / "figures/separations.png").exists()
    )


def test_a_study_and_its_survey_each_take_their_columns_from_a_match():
    objects = two_classes(1500).merge(field(1500, 0, degrees=2))
    photometry = objects.drop(index=range(0, 1500, 10))[["ra", "dec", "a", "id"]].eval("dec = dec + 1e-4")
    entry = {"phot": {"data": saved(photometry, "phot"), "radius": 1}}
    objects = objects.drop(columns="a")
    objects[800:1000].to_csv("test.csv", index=False)
    study = Study(
        objects[:800], test_data="test.csv", match=entry, features=["a", "b", "phot_separation"], keep=["phot_id"]
    )
    assert study.summary["rows"]["used"] == 1000 and study.summary["n_incomplete"] == 100
    assert study.summary["champion"]["test"]["roc_auc"] > 0.85
    for tile in range(3):
        objects[1000 + tile :: 3].drop(columns="y").to_parquet(f"tile{tile}.parquet")
    scored, account = study.score("tile*.parquet", match=entry, keep=["id", "phot_a"], job_mb=0.1)
    scored = scored.to_pandas().set_index("id")
    assert scored["phot_a"].equals(photometry.set_index("id")["a"].reindex(scored.index).rename("phot_a"))
    assert account["matches"][0]["matched"] == 450 and account["units"] == {}
