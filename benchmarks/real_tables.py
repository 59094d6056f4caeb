"""Real tables with any gaps, under their own column names, less ids and whatever was derived from the target `y`."""

import numpy as np
import pandas as pd
from astropy.table import Table
from measure import SHARED

BANDS = [f"{band}mag" for band in ("G", "BP", "RP", "J", "H", "K", "W1", "W2", "W3")]
WITH_ERRORS = ["Fs", "Fm", "Fh", "Fb", *BANDS, "Plx"]
CHANDRA = [*WITH_ERRORS, *(f"e_{name}" for name in WITH_ERRORS), "P_intra", "P_inter", "PM"]


def _labelled(frame, target, columns, fewest=20):
    frame = frame[frame[target].map(frame[target].value_counts()) >= fewest]
    return frame[columns].assign(y=np.unique(frame[target], return_inverse=True)[1]).reset_index(drop=True)


def _chandra():
    return _labelled(pd.read_csv(SHARED / "data/chandra_train.csv"), "True_Class", CHANDRA)


def _blazars():
    frame = pd.read_csv(SHARED / "catalogues/3lac_high.tsv", sep="\t", comment="#", dtype=str)[2:]
    frame = frame.apply(lambda column: column.str.strip())
    numbers = ["VHE", "Sep", "PosErr", "z", "FRad", "FX", "Vmag1", "Vmag2"]
    frame[numbers] = frame[numbers].apply(pd.to_numeric)
    return _labelled(frame[frame["SpCl"].isin(["bll", "fsrq"])], "SpCl", [*numbers, "n_FRad"])


def _nair():
    frame = Table.read(next(SHARED.glob("catalogues/Nair*"))).to_pandas().query("CLASS >= 0")
    frame = frame.drop(columns=["SDSS", "SPID", "T_TYPE", "PLATEID", "MJD", "FIBERID", "RA", "DEC"])
    return _labelled(frame.mask(frame.abs() > 9000), "CLASS", [name for name in frame if name != "CLASS"])


def _wise():
    frame = Table.read(SHARED / "catalogues/w5_wise.tbl", format="ipac").to_pandas()
    frame = frame.drop(columns=["designation", "ra", "dec", "clon", "clat", "ROWID"])
    return _labelled(frame, "ext_flg", [name for name in frame if name != "ext_flg"])


def _literature():
    frame = pd.read_csv(SHARED / "catalogues/xmatch_labels.csv", low_memory=False).drop_duplicates("name", keep=False)
    return frame, ["PU", "S/N", "plx", "plx_err", "pmra", "pmdec", *"BVRJHKugriz"]


def _x_ray_classes():
    frame, columns = _literature()
    return _labelled(frame, "Class", columns)


def _quasar_redshifts():
    frame, columns = _literature()
    frame = frame.query("Class == 'AGN' and redshift > 0")
    return frame[columns].assign(y=frame["redshift"]).reset_index(drop=True)


def _cepheids():
    frame = Table.read(SHARED / "catalogues/cepheids.vot", format="votable").to_pandas()
    return _labelled(frame, "mode_best_classification", [name for name in list(frame)[5:] if "epoch" not in name])


def _rr_lyrae():
    saved = np.load(SHARED / "data/rrlyrae.npz")
    return pd.DataFrame(saved["data"], columns=["ug", "gr", "ri", "iz"]).assign(y=saved["labels"].astype(int))


def _pulsars():
    frame = pd.read_csv(SHARED / "catalogues/HTRU_2.csv")
    return pd.DataFrame(frame.to_numpy()[:, :8]).add_prefix("x").assign(y=frame["class"])


def _main_galaxies():
    rows = np.vstack([np.loadtxt(SHARED / f"data/SDSS_MGS.{part}") for part in ("train", "test")])
    return pd.DataFrame(rows[:, 1:6], columns=list("ugriz")).assign(y=rows[:, 0])


def skyserver():
    return pd.read_csv(next(SHARED.glob("catalogues/Skyserver*")), skiprows=1)


def _skyserver_classes():
    frame, colours = skyserver(), ["ug", "gr", "ri", "iz"]
    frame[colours] = -np.diff(frame[list("ugriz")])
    return _labelled(frame, "class", colours)


def _galaxy_redshifts():
    frame = skyserver().query("`class` == 'GALAXY' and redshift > 0")
    return frame[list("ugriz")].assign(y=frame["redshift"]).reset_index(drop=True)


def linear():
    names = "ra dec ug gi iK JK logP Ampl skew kurt magMed nObs LCtype id"
    return pd.read_csv(next(SHARED.glob("catalogues/LINEAR*")), sep=r"\s+", comment="#", names=names.split())


def _stars_and_galaxies():
    frame = pd.concat(pd.read_csv(file, skiprows=[1]) for file in sorted(SHARED.glob("data/sgCatalogue_*")))
    return _labelled(frame, "#class", list(frame)[3:-2])  # the last two are SDSS's own verdict


def real():
    """Each with its kind of task. The last six have had no part in the choice of the default models."""
    return {
        "RR Lyrae": ("binary", _rr_lyrae()),
        "HTRU2": ("binary", _pulsars()),
        "SDSS_MGS": ("regression", _main_galaxies()),
        "SkyServer": ("multiclass", _skyserver_classes()),
        "Chandra": ("multiclass", _chandra()),
        "3LAC": ("binary", _blazars()),
        "Nair": ("binary", _nair()),
        "WISE": ("multiclass", _wise()),
        "X-ray classes": ("multiclass", _x_ray_classes()),
        "quasar redshifts": ("regression", _quasar_redshifts()),
        "Cepheids": ("multiclass", _cepheids()),
        "LINEAR": ("multiclass", _labelled(linear(), "LCtype", list(linear())[2:-2])),
        "stars and galaxies": ("binary", _stars_and_galaxies()),
        "galaxy redshifts": ("regression", _galaxy_redshifts()),
    }


def astroml_split(frame, seed):
    """The rows that `split: {stratify: false}` deals."""
    order, cut = np.random.RandomState(seed).permutation(len(frame)), int(0.75 * len(frame))
    return frame.iloc[order[:cut]], frame.iloc[order[cut:]]
