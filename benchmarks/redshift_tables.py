"""Tables of redshifts under one set of column names, which RAIL and skysieve both read."""

import h5py
import numpy as np
import pandas as pd
from measure import SHARED
from real_tables import astroml_split, skyserver


def _named(redshift, bands, magnitudes, errors=None):
    """RAIL needs errors, so a table that has none gets a constant one."""
    magnitudes = np.asarray(magnitudes, float)
    errors = np.full(magnitudes.shape, 0.02) if errors is None else np.asarray(errors, float)
    columns = {
        f"{kind}_{band}": each[:, at]
        for kind, each in (("mag", magnitudes), ("err", errors))
        for at, band in enumerate(bands)
    }
    return pd.DataFrame({"redshift": np.asarray(redshift, float)} | columns)


def _dc2(part):
    with h5py.File(SHARED / f"data/dc2_{part}.hdf5") as file:
        own = file["photometry"]
        measured = (np.column_stack([own[f"{kind}_{band}_lsst"] for band in "ugrizy"]) for kind in ("mag", "mag_err"))
        return _named(own["redshift"], "ugrizy", *measured)


def _main_galaxies(part):
    rows = np.loadtxt(SHARED / f"data/SDSS_MGS.{part}")
    return _named(rows[:, 0], "ugriz", rows[:, 1:6], rows[:, 10:15])


def _skyserver(kind):
    frame = skyserver().query("`class` == @kind and redshift > 0")
    return astroml_split(_named(frame["redshift"], "ugriz", frame[list("ugriz")]), 0)


def redshift_tables():
    """Training and test rows. SkyServer's have had no part in any choice."""
    return {
        "DC2 (simulated)": (_dc2("train"), _dc2("validation")),
        "SDSS_MGS": (_main_galaxies("train"), _main_galaxies("test")),
        "SkyServer galaxies": _skyserver("GALAXY"),
        "SkyServer quasars": _skyserver("QSO"),
    }


def bands_of(frame):
    return [name[4:] for name in frame if name.startswith("mag_")]


def write_hdf5(frame, path):
    with h5py.File(path, "w") as file:
        for name in frame:
            file[f"photometry/{name}"] = frame[name].to_numpy()
