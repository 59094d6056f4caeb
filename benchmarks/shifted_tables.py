"""Real catalogues cut into a labelled table and a survey that differs from it in a known way. `y` is the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from astropy.table import Table
from measure import SHARED
from real_tables import linear, skyserver

COLOURS = ["u-g", "g-r", "r-i", "i-z"]


@dataclass
class Catalogue:
    frame: pd.DataFrame
    features: list[str]
    goal: float  # the most contamination
    faintness: str  # a column that is higher for fainter objects
    place: str | None  # on the sky
    band: str  # to lose

    @property
    def inputs(self):
        known = [name for each in self.features for name in ([each] if each in self.frame else each.split("-"))]
        return list(dict.fromkeys(known))


def catalogues():
    """The last three have had no part in any choice."""
    sky, variables = skyserver(), linear()
    pulsars = pd.read_csv(SHARED / "catalogues/HTRU_2.csv").rename(columns={"class": "y"})
    shapes = Table.read(next(SHARED.glob("catalogues/Nair*"))).to_pandas().query("CLASS >= 0 and RMAG > 0")
    sources = pd.read_csv(SHARED / "data/chandra_train.csv")
    wise = Table.read(SHARED / "catalogues/w5_wise.tbl", format="ipac").to_pandas()
    saved = np.load(SHARED / "data/rrlyrae.npz")
    stars = pd.DataFrame(saved["data"].astype(float), columns=["ug", "gr", "ri", "iz"]).assign(y=saved["labels"])
    light_curves = ["ug", "gi", "logP", "Ampl", "skew", "kurt"]
    x_rays = ["Fs", "Fm", "Fh", "Gmag", "Jmag", "Kmag", "W1mag", "W2mag", "PM"]
    return {
        "galaxies": Catalogue(sky.assign(y=sky["class"] == "GALAXY"), COLOURS, 0.02, "r", "ra", "u"),
        "quasars": Catalogue(sky.assign(y=sky["class"] == "QSO"), COLOURS, 0.1, "r", "ra", "u"),
        "pulsars": Catalogue(pulsars, list(pulsars)[:8], 0.1, "meanprof", None, "exk-prof"),
        "spirals": Catalogue(
            shapes.assign(y=shapes["CLASS"]), ["UG", "GR", "RI", "NR", "B_A", "V_DISP"], 0.1, "RMAG", "RA", "UG"
        ),
        "RR Lyrae c": Catalogue(
            variables.assign(y=variables["LCtype"] == 2), light_curves, 0.05, "magMed", "ra", "logP"
        ),
        "young stars": Catalogue(
            sources.assign(y=sources["True_Class"] == "YSO"), x_rays, 0.05, "W1mag", "CSCv2_RA", "Jmag"
        ),
        "extended sources": Catalogue(
            wise.assign(y=wise["ext_flg"] > 0),
            ["w1mpro-w2mpro", "w2mpro-w3mpro", "w1mpro", "w1snr"],
            0.1,
            "w3mpro",
            "ra",
            "w2mpro",
        ),
        "RR Lyrae": Catalogue(stars, ["ug", "gr", "ri", "iz"], 0.3, "iz", None, "ug"),
    }


def _with_odds(survey, factor, rng):
    """Thin one class, so that the odds of a positive change by this factor."""
    return survey[rng.random(len(survey)) < np.where(survey["y"] == 1, min(factor, 1), min(1 / factor, 1))]


def _noisier(survey, catalogue, size, rng):
    """By a share of the scatter of the narrowest feature that each column is in."""
    noisy = survey.copy()
    for name in catalogue.inputs:
        uses = [each for each in catalogue.features if name == each or name in each.split("-")]
        values = [survey[each] if each in survey else survey.eval(each) for each in uses]
        scatter = min(each.quantile(0.84) - each.quantile(0.16) for each in values) / 2
        noisy[name] = survey[name] + size * scatter * rng.normal(size=len(survey))
    return noisy


def shifts(catalogue, seed):
    """Yields each labelled table with its surveys, by the kind of shift and a name."""
    rng, frame = np.random.default_rng(seed), catalogue.frame.astype({"y": int})
    first = rng.random(len(frame)) < 0.5
    rest = frame[~first]
    surveys = {("none", "none"): rest}
    for factor in (0.01, 0.1, 1 / 3, 10, 100):
        surveys["shares", f"odds x {factor:.2g}"] = _with_odds(rest, factor, rng)
    for size in (0.2, 0.5):
        surveys["noisier", f"noise {size}"] = _noisier(rest, catalogue, size, rng)
    surveys["band lost", "a band lost"] = rest.assign(**{catalogue.band: np.nan})
    yield frame[first], surveys
    faint = frame[catalogue.faintness].rank(pct=True, na_option="bottom") + rng.normal(0, 0.03, len(frame))
    yield (
        frame[faint < 0.5],
        {
            ("fainter", "a little fainter"): frame[faint.between(0.5, 0.75)],
            ("fainter", "much fainter"): frame[faint > 0.75],
        },
    )
    if catalogue.place:
        west = frame[catalogue.place] < frame[catalogue.place].median()
        yield frame[west], {("sky", "the other half of the sky"): frame[~west]}
