"""
One of RAIL's estimators at its defaults: train on train.hdf5, and write the densities of a survey to <name>.hdf5.
Both files have a group `photometry`, with `redshift`, and `mag_<band>` and `err_<band>` for the bands given.
"""

import importlib
import json
import sys
import time

import h5py

STAGES = {"FlexZBoost": "flexzboost", "GPz": "gpz", "KNearNeigh": "k_nearneigh"}
name, survey, top, bands = sys.argv[1], sys.argv[2], float(sys.argv[3]), sys.argv[4:]
module, magnitudes = importlib.import_module(f"rail.estimation.algos.{STAGES[name]}"), [f"mag_{b}" for b in bands]
with h5py.File("train.hdf5") as file:
    limits = {each: float(max(v for v in file["photometry"][each][:] if v < 90)) for each in magnitudes}
if bands == list("ugrizy"):
    from rail.core.common_params import lsst_def_maglims

    limits = {f"mag_{band}": lsst_def_maglims[f"mag_{band}_lsst"] for band in bands}
options = {"hdf5_groupname": "photometry", "zmin": 0.0, "zmax": top, "nzbins": 301, "mag_limits": limits}
options |= {"bands": magnitudes, "err_bands": [f"err_{b}" for b in bands], "ref_band": magnitudes[len(bands) // 2]}
options["replace_error_vals"] = [0.1] * len(bands)  # its default, which is for six


def stage(role, **more):
    kind = getattr(module, name + role)
    return kind.make_stage(name=role, **{key: options[key] for key in options if key in kind.config_options}, **more)


def clocks():
    return time.perf_counter(), time.process_time()


start = clocks()
stage("Informer", input="train.hdf5", model="model.pkl").inform("train.hdf5")
trained = clocks()
stage("Estimator", input=survey, model="model.pkl", output=f"{name}.hdf5").estimate(survey)
seconds = {"train": trained[0] - start[0], "score": clocks()[0] - trained[0], "score_cpu": clocks()[1] - trained[1]}
with open(f"{name}.json", "w") as stream:
    json.dump(seconds, stream)
