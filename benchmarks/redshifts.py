"""Redshift densities from `skysieve init` with no edits, against RAIL's estimators. One script measures them all."""

import resource

import numpy as np
import pandas as pd
import yaml
from environments import python_of
from measure import BIN, RIVALS, empty, show, skysieve, timed
from redshift_tables import bands_of, redshift_tables, write_hdf5

from skysieve.core.files import read_json

ESTIMATORS = ("FlexZBoost", "GPz", "KNearNeigh")


def _top(train):
    """Of the rivals' grid: RAIL's own 3, unless the table is far shallower or deeper."""
    highest = train["redshift"].max()
    return 3.0 if 2 < highest < 3.1 else round(1.1 * highest, 2)


def _rail(name, folder, train, survey="test.hdf5"):
    command = [python_of("rail"), RIVALS / "rail_photoz.py", name, survey, str(_top(train)), *bands_of(train)]
    return timed(command, folder, memory=True), read_json(folder / f"{name}.json")


def _on_grid(path, folder, **given):
    np.savez(folder / "truth.npz", **given)
    timed([python_of("rail"), RIVALS / "rail_grid.py", path], folder)
    return np.load(folder / "by_rail.npz")


def _point_errors(fit, true):
    error = (fit - true) / (1 + true)
    scatter, rms = 1.4826 * np.median(np.abs(error - np.median(error))), np.sqrt(np.mean((fit - true) ** 2))
    return f"sigma {scatter:.4f}, outliers {np.mean(np.abs(error) > 0.15):.2%}, rms {rms:.4f}"


def _show_figures(label, p, grid, test):
    true, step = test["redshift"].to_numpy(), grid[1] - grid[0]
    p = p / np.trapezoid(p, grid)[:, None]
    below = (p.cumsum(axis=1) - p / 2 - p[:, :1] / 2) * step
    height, pit = (
        np.array([np.interp(z, grid, row) for z, row in zip(true, each, strict=True)]) for each in (p, below)
    )
    crps = np.mean(((below - ((grid - true[:, None]) / step + 0.5).clip(0, 1)) ** 2).sum(axis=1)) * step
    fifths = np.array_split(np.argsort(test[f"mag_{bands_of(test)[len(bands_of(test)) // 2]}"].to_numpy()), 5)
    show(label, f"CDE loss {np.mean(np.trapezoid(p**2, grid) - 2 * height):.2f}, CRPS {crps:.5f}")
    for share in (0.68, 0.95):
        held = np.abs(pit - 0.5) <= share / 2
        show(
            f"  {share:.0%} covers",
            f"{held.mean():.3f}; by magnitude {' '.join(f'{held[each].mean():.3f}' for each in fifths)}",
        )
    show("  of the median", _point_errors(np.array([np.interp(0.5, row, grid) for row in below]), true))
    show("  of the mode", _point_errors(grid[p.argmax(axis=1)], true))


def study_from_init(folder, train, test):
    """`init` holds a quarter of a table out. Here both tools train on all of it, and the test rows are given."""
    write_hdf5(train, folder / "train.hdf5")
    write_hdf5(test, folder / "test.hdf5")
    timed([BIN / "skysieve", "init", "train.hdf5", "--target", "redshift"], folder)
    (study,) = yaml.safe_load((folder / "config.yaml").read_text())["studies"].values()
    return study | {"test_data": "test.hdf5"}


def redshifts(repeats, estimators=ESTIMATORS):
    for name, (train, test) in redshift_tables().items():
        folder, true = empty(f"redshifts/{name}"), test["redshift"].to_numpy()
        grid = np.linspace(0, 1.1 * max(_top(train), true.max()), 1651)
        study = study_from_init(folder, train, test) | {"apply_to": {"v": {"data": "test.hdf5", "densities": True}}}
        cost, fit = skysieve(folder, {"s": study}), pd.read_parquet(folder / "results/s/scored/v.parquet")["prediction"]
        by_rail = _on_grid("results/s/scored/v.qp.hdf5", folder, grid=grid, true=true, fit=fit)
        _show_figures(f"{name}: skysieve in {cost.seconds:.0f} s", by_rail["densities"], grid, test)
        own = read_json(folder / "results/s/summary.json")["champion"]["test"]
        for metric in ("cde_loss", "sigma_mad", "bias"):
            show(f"  {metric}, by skysieve and by RAIL", f"{own[metric]:.5f} {by_rail[metric]:.5f}")
        for estimator in estimators:
            cost, _ = _rail(estimator, folder, train)
            densities = _on_grid(f"{estimator}.hdf5", folder, grid=grid, true=true)["densities"]
            _show_figures(f"{name}: {estimator} in {cost.seconds:.0f} s", densities, grid, test)


def _processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def million(repeats):
    """DC2's validation rows, drawn again with a little noise so that no two are equal."""
    (train, test), folder, rng = redshift_tables()["DC2 (simulated)"], empty("million"), np.random.default_rng(0)
    survey = test.drop(columns="redshift").sample(10**6, replace=True, random_state=rng)
    survey += (survey < 90) * survey.columns.str.startswith("mag") * rng.normal(0, 0.002, survey.shape)
    write_hdf5(survey, folder / "survey.hdf5")
    study = study_from_init(folder, train, test) | {"apply_to": {"v": {"data": "survey.hdf5"}}}
    del study["test_data"]
    show("skysieve: train and score", f"{skysieve(folder, {'s': study}).seconds:.1f} s")
    for memory in (False, True):  # following the memory takes some time
        (folder / "results/s/scored/v.parquet").unlink()
        before = _processor_seconds()
        cost = skysieve(folder, {"s": study}, "results/s/scored/v.parquet", memory=memory)
        speed = f"{cost.seconds:.1f} s, {1e6 / (_processor_seconds() - before):,.0f} rows a CPU second"
        show("skysieve: score", f"{cost.megabytes:,.0f} MB" if memory else speed)
    cost, parts = _rail("FlexZBoost", folder, train, "survey.hdf5")
    show("FlexZBoost: train and score", f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")
    show("FlexZBoost: score", f"{parts['score']:.1f} s, {1e6 / parts['score_cpu']:,.0f} rows a CPU second")
    empty("million")
