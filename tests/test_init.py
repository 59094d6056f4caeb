"""`skysieve init` writes the config that an expert would."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from astropy.table import Table
from helpers import Study, dataset, shared, survey, two_classes

from skysieve.core.errors import SieveError
from skysieve.starter.writing import write_starter

ROWS = 600
MGS = "zs u g r i z u-g g-r r-i i-z eu eg er ei ez eu-g eg-r er-i ei-z".split()  # noqa: SIM905
# Each table's target, the rows that must be used, and columns that must not be.
LABELLED = {
    "data/chandra_train.csv": ("True_Class", 2941, r"P_[A-Z].*|Class.*|CT|CSCv2_(RA|DEC|name)|Catalog_name"),
    "data/SDSS_MGS.train": ("zs", 5000, ""),
    "data/SDSS_MGS.test": ("zs", 5000, ""),
    "data/01_heights_weights_genders.csv": ("Gender", 10_000, ""),
    "catalogues/3lac_high.tsv": ("SpCl", 1113, "3FGL|CName|..J2000"),
    "catalogues/Nair-Abraham-2010-edited-for-class-all.fits": ("CLASS", 13_545, "T_TYPE|RA|DEC|MJD|.*ID"),
    "catalogues/w5_wise.tbl": ("ext_flg", 6385, "ra|dec|clon|clat|ROWID"),
    "catalogues/cepheids.vot": ("mode_best_classification", 581, ".*_id|type.*"),
    "catalogues/hdfn.cat": ("z_spec", 114, "id"),
    "catalogues/xmatch_labels.csv": ("Class", 4283, "SubClass|main_type|ref|(ra|dec)(_.*)?|Gal_.*"),
    "catalogues/HTRU_2.csv": ("class", 17_898, ""),
    "catalogues/LINEARattributesFinalApr2013.dat.gz": ("LCtype", 6146, "ra|dec|.*ID"),
    "catalogues/Skyserver_SQL2_27_2018 6_51_39 PM.csv": ("class", 10_000, "ra|dec|.*id|plate|redshift|run"),
}


def init(table, target="y", columns=None, positive=None):
    if isinstance(table, pd.DataFrame):
        table.to_csv("t.csv", index=False)
        table = "t.csv"
    Path("config.yaml").unlink(missing_ok=True)
    write_starter(Path(table), target, positive, columns, Path("config.yaml"))
    (study,) = yaml.safe_load(Path("config.yaml").read_text())["studies"].values()
    return study


def photometry(names, make):
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: make(rng) for name in names}).assign(y=rng.integers(2, size=ROWS))


def magnitudes(names, errors=()):
    return photometry([*names, *errors], lambda rng: rng.normal(19, 1, ROWS)).pipe(
        lambda frame: frame.assign(**{name: frame[name] / 400 for name in errors})
    )


@pytest.mark.parametrize("name", LABELLED)
@pytest.mark.slow
def test_its_config_runs_as_written_on_every_real_table(name):
    target, rows, unwanted = LABELLED[name]
    config = init(shared(name), target, MGS if name.endswith("train") else None)
    study = Study(**config, models={"lightgbm": {"n_estimators": 10}}, cv_folds=2)
    assert study.summary["rows"]["used"] == rows and study.summary["champion"]["beats_chance"]
    assert not [each for each in study.model().columns if re.fullmatch(unwanted, each)]


def test_real_stars_and_galaxies_in_a_file_sorted_by_class():
    files = [shared(f"data/sgCatalogue_{kind}_0.txt") for kind in ("star", "galaxy")]
    frame = pd.concat(pd.read_csv(each, skiprows=[1]).rename(columns={"#class": "y"}) for each in files)
    features = init(frame)["features"]
    assert features[0] == "psfMag_r-modelMag_r" and not {"type", "type_r", "z"} & set(features)
    with pytest.raises(SieveError, match="needs two classes.*STAR"):
        init(files[0], "class")


def test_chandra_keeps_every_band_with_its_error(capsys):
    config = init(shared("data/chandra_train.csv"), "True_Class")
    assert {"Jmag-Hmag", "W1mag-W2mag", "W3mag", "log10(Fh/Fm)", "P_inter", "Plx", "CSCv2_flags"} < set(
        config["features"]
    )
    assert all(error == f"e_{name}" for name, error in config["errors"].items()) and len(config["errors"]) == 14
    assert re.search("suspiciously well.*P_AGN", capsys.readouterr().out)


def test_the_blazars_of_uncertain_type_are_all_scored():
    config = init(shared("catalogues/3lac_high.tsv"), "SpCl")
    scored = pd.read_parquet(Study(**config).results / "scored/unlabelled.parquet")
    assert scored["probability"].notna().sum() == 460 and "z" in config["features"]


@pytest.mark.parametrize(
    ("values", "errors"),
    [
        ("mag_{}_lsst", "mag_err_{}_lsst"),
        ("mag_{}", "err_{}"),
        ("modelMag_{}", "modelMagErr_{}"),
        ("{}mag", "e_{}mag"),
        ("dered_{}", "dered_{}_err"),
        ("{}MeanPSFMag", "{}MeanPSFMagErr"),
        ("MAG_AUTO_{}", "MAGERR_AUTO_{}"),
        ("{}", "err_{}"),
    ],
)
def test_the_surveys_names_give_colours_and_errors(values, errors):
    bands = "ZGIR" if values.isupper() else "zgir"
    paired = {values.format(band): errors.format(band) for band in bands}
    config, (z, g, i, r) = init(magnitudes(paired, paired.values())), paired
    assert config["features"] == [f"{g}-{r}", f"{r}-{i}", f"{i}-{z}", i] and config["errors"] == paired
    assert len(dataset(**config).recipe.names) == 8


def test_several_surveys_in_one_table():
    names = ["w2mpro", "phot_g_mean_mag", "j_m", "phot_rp_mean_mag", "k_m", "w1mpro", "phot_bp_mean_mag", "h_m"]
    config = init(magnitudes(names, ["w1sigmpro", "j_msigcom"]))
    assert set(config["features"]) >= {
        *("phot_bp_mean_mag-phot_g_mean_mag", "phot_g_mean_mag-phot_rp_mean_mag", "phot_rp_mean_mag-j_m"),
        *("j_m-h_m", "h_m-k_m", "k_m-w1mpro", "w1mpro-w2mpro"),
    }
    assert config["errors"] == {"w1mpro": "w1sigmpro", "j_m": "j_msigcom"}


def test_fluxes_give_ratios_and_never_differences():
    frame = photometry(["flux_g", "flux_r", "flux_z"], lambda rng: rng.lognormal(3, 0.7, ROWS))
    assert init(frame)["features"][:2] == ["log10(flux_r/flux_g)", "log10(flux_z/flux_r)"]
    config = init(frame.assign(flux_g=frame["flux_g"] - 15))
    assert not re.search(r"-|log10\([^)]*flux_g", " ".join(config["features"])) and "flux_g" in config["features"]
    assert dataset(**config).facts.n_incomplete == 0


@pytest.mark.parametrize("form", ["votable", "fits"])
def test_units_and_ucds_speak_where_names_do_not(form):
    table = Table.from_pandas(magnitudes(["c1", "c2", "c3", "u", "g"]))
    table["u"].unit = table["g"].unit = "mJy"
    ucds = {"c1": "pos.eq.ra;meta.main", "c2": "phot.mag", "c3": "stat.error;phot.mag"}
    for number, (name, ucd) in enumerate(ucds.items(), 1):
        table[name].meta.update({"ucd": ucd} if form == "votable" else {})
        table.meta.update({f"TUCD{number}": ucd} if form == "fits" else {})
    table.write("t", format=form)
    config = init("t")
    assert config["errors"] == {"c2": "c3"} and "log10(g/u)" in config["features"] and config["keep"] == ["c1"]


def test_positions_go_and_motions_stay():
    positions = [
        "CSCv2_RA",
        "decl",
        "RAJ2000",
        "DE_ICRS",
        "ALPHA_J2000",
        "GLON",
        "l",
        "b",
        "raMean",
        "X_IMAGE",
        "RAdeg",
    ]
    others = ["pmra", "pmDE", "radius", "decay", "ratio", "spectral_index", "delta_v", "latent"]
    assert init(photometry(positions + others, lambda rng: rng.random(ROWS)))["features"] == others


def test_every_useful_column_is_kept_however_many():
    frame = photometry([f"x{index}" for index in range(70)], lambda rng: rng.normal(size=ROWS))
    frame = frame.assign(nobs=np.arange(ROWS) % 40, shape=["round", "flat", None] * 200, serial=range(ROWS))
    frame = frame.assign(x0=frame["x0"].mask(frame.index > 60), x1=frame["x1"].astype(str).mask(frame.index < 9, "bad"))
    config = init(frame.assign(flags=np.arange(ROWS) % 3 * 4))
    assert config["features"] == [*(f"x{index}" for index in range(70)), "nobs", "shape", "flags"]
    assert (config["categories"], config["missing"], config["keep"]) == (["flags"], {"x1": ["bad"]}, ["serial"])
    assert dataset(**config).facts.rows["used"] == ROWS


@pytest.mark.parametrize("seed", range(5))
def test_leaks_are_told_from_good_features(seed):
    frame, rng = two_classes(2000, 0.3, 3.5, seed), np.random.default_rng(seed)
    output = 1 / (1 + np.exp(-rng.normal(6 * frame["y"] - 3, 1.5)))
    leaks = {"score": output, "rank": np.log(output), "copy": frame["y"] + rng.normal(0, 0.01, 2000)}
    leaks["origin"] = np.array(["Smith", "Jones"])[frame["y"]]
    assert init(frame.assign(**leaks))["features"] == ["a", "b"]


def test_the_test_rows_have_no_say_in_what_leaks():
    frame = two_classes(400)
    frame.to_csv("t.csv", index=False)
    tested = frame["id"].isin(dataset(data="t.csv", target="y", features=["id"]).test.X[:, 0])
    assert "c" not in init(frame.assign(c=frame["y"].mask(tested, 1 - frame["y"])))["features"]


def test_unknown_labels_and_case_twins_are_pointed_out(capsys):
    labels = ["AGN"] * 4 + ["agn", "Sb", "Sb", "SB", "Unknown", "?"]
    config = init(two_classes(500).assign(y=labels * 50))
    assert config["unlabelled"] == ["?", "Unknown"] and config["relabel"] == {"agn": "AGN", "SB": "SB"}
    assert re.search(r"(?s)unknown.*\?, Unknown.*letter case.*agn \(taken as AGN\)", capsys.readouterr().out)
    assert dataset(**config).facts.classes == {"AGN": 250, "SB": 50, "Sb": 100}


def test_a_stray_cell_and_a_misspelt_label_are_pointed_out(capsys):
    frame = two_classes(200).astype({"b": str, "y": str})
    frame.loc[3, "b"], frame.loc[4, "y"] = "<0.5", "l"
    assert init(frame)["features"] == ["a"]
    assert re.search(r"(?s)which are dropped: l\..*'b' is left out.*'<0.5'", capsys.readouterr().out)


def test_a_column_that_the_unlabelled_rows_lack_is_left_out():
    frame = two_classes(500)
    assert init(frame.assign(y=frame["y"].mask(late := frame["id"] > 400), b=frame["b"].mask(late)))["features"] == [
        "a"
    ]


def test_the_command_overwrites_nothing():
    survey().to_csv("my stars.csv", index=False)
    command = [Path(sys.executable).with_name("skysieve"), "init", "my stars.csv", "--target", "CLASS"]
    subprocess.run(command, check=True)
    written = Path("config.yaml").read_text()
    assert yaml.safe_load(written)["studies"]["my_stars"]["features"] == ["u-g", "g-r", "r-i", "i-z", "r"]
    again = subprocess.run(command, capture_output=True, text=True)
    assert again.returncode and "exists already" in again.stderr and Path("config.yaml").read_text() == written
