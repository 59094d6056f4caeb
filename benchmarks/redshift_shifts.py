"""What skysieve says of a survey's redshifts, against the truth, on shifts made from real catalogues and DC2."""

import numpy as np
import pandas as pd
from measure import empty, show, skysieve
from redshift_tables import bands_of, redshift_tables
from redshifts import study_from_init

from skysieve.core.files import read_json


def _noisier(rows, size, rng):
    """The errors say so, as a shallower survey's would."""
    noisy = rows.copy()
    for band in bands_of(rows):
        seen = rows[f"mag_{band}"] < 90
        noisy[f"mag_{band}"] += seen * rng.normal(0, size, len(rows))
        noisy[f"err_{band}"] = np.where(seen, np.hypot(rows[f"err_{band}"], size), rows[f"err_{band}"])
    return noisy


def shifts(table, rng):
    """Yields each labelled table with its surveys, by the kind of shift and a name."""
    bands, first = bands_of(table), rng.random(len(table)) < 0.4
    rest, faint = table[~first], table[f"mag_{bands[len(bands) // 2]}"].rank(pct=True)
    red = (rest[f"mag_{bands[1]}"] - rest[f"mag_{bands[3]}"]).rank(pct=True)
    surveys = {("none", "none"): rest, ("none", "few rows"): rest.sample(200, random_state=0)}
    surveys["weights", "weights"] = rest.assign(w=red)
    surveys["cut on the true redshift", "lowest 200"] = rest.nsmallest(200, "redshift")
    surveys |= {("colour cut", "red"): rest[red > 0.5], ("colour cut", "blue"): rest[red < 0.5]}
    surveys |= {("noisier", f"by {size} mag"): _noisier(rest, size, rng) for size in (0.03, 0.1)}
    surveys["band lost", bands[0]] = rest.assign(**{f"{kind}_{bands[0]}": np.nan for kind in ("mag", "err")})
    yield table[first], surveys
    faint += rng.normal(0, 0.03, len(table))
    yield (
        table[faint < 0.5],
        {("fainter", "a little"): table[faint.between(0.5, 0.75)], ("fainter", "much"): table[faint > 0.75]},
    )


def _weighted_median(values, weight):
    return np.quantile(values, 0.5, weights=weight, method="inverted_cdf")


def judge(scored, stated, cells, edges):
    """The share of each kind of range that holds the truth, and the ranges' widths."""
    true, fit = scored["redshift"].to_numpy(), scored["prediction"].to_numpy()
    weight, error = scored["w"].to_numpy() if "w" in scored else np.ones(len(fit)), (fit - true) / (1 + true)
    truth = {
        "sigma_mad": 1.4826 * _weighted_median(np.abs(error - _weighted_median(error, weight)), weight),
        "outlier_fraction": np.average(np.abs(error) > stated["outlier_cut"], weights=weight),
    }
    found = {name: stated[f"{name}_lo"] <= value <= stated[f"{name}_hi"] for name, value in truth.items()}
    found |= {"scatter width": (stated["sigma_mad_hi"] - stated["sigma_mad_lo"]) / truth["sigma_mad"]}
    means, held = [], []
    for own, low, high in zip(stated["bins"], [0, *edges[:-1]], [np.inf, *edges[1:]], strict=True):
        if (inside := weight * (fit >= low) * (fit < high)).any():
            means.append(own["mean_lo"] <= np.average(true, weights=inside) <= own["mean_hi"])
            rows = cells[cells["bin"] == own["bin"]]
            steps = [0, *rows["z_hi"]]
            n = np.histogram(true.clip(0, steps[-1]), steps, weights=inside, density=True)[0]
            matters = np.maximum(n, rows["n"]) > 0.05 * n.max()  # the empty cells would flatter
            held += [*((rows["n_lo"] <= n) & (n <= rows["n_hi"]))[matters]]
    whole = stated["bins"][0]
    width = (whole["mean_hi"] - whole["mean_lo"]) / (1 + whole["mean"])
    return found | {"mean": np.mean(means), "n": np.mean(held), "mean width": width}


def _run(folder, labelled, surveys):
    edges = np.quantile(labelled["redshift"], [0, 0.3, 0.7, 1]).clip(0).round(3).tolist()
    study = study_from_init(folder, labelled, labelled) | {"apply_to": {}}
    del study["test_data"]
    for index, frame in enumerate(surveys.values()):
        frame.to_parquet(folder / f"{index}.parquet")
        own = {"data": f"{index}.parquet", "keep": ["redshift"], "bins": edges}
        study["apply_to"][f"v{index}"] = own | ({"weight": "w"} if "w" in frame else {})
    skysieve(folder, {"s": study}, *(f"results/s/scored/{name}.parquet" for name in study["apply_to"]))
    for index, (kind, name) in enumerate(surveys):
        out = folder / f"results/s/scored/v{index}"
        stated, cells = read_json(out.with_suffix(".parquet.json")), pd.read_csv(out.with_suffix(".nz.csv"))
        scored = pd.read_parquet(out.with_suffix(".parquet")).dropna(subset="prediction")
        yield {"kind": kind, "shift": name} | judge(scored, stated["redshifts"], cells, edges)


def summarise(found):
    for kind, rows in [*found.groupby("kind", sort=False), ("all", found)]:
        held = ", ".join(f"{name} {rows[name].mean():.0%}" for name in ("sigma_mad", "outlier_fraction", "mean", "n"))
        widths = f"mean z {rows['mean width'].median():.4f} (1 + z), scatter {rows['scatter width'].median():.0%}"
        show(f"{kind} ({len(rows)})", f"held: {held}; widths: {widths}")


def redshift_surveys(repeats):
    found = []
    for name, parts in redshift_tables().items():
        for index, (labelled, own) in enumerate(shifts(pd.concat(parts, ignore_index=True), np.random.default_rng(1))):
            found += [{"table": name} | each for each in _run(empty(f"redshift-shifts/{name}-{index}"), labelled, own)]
    print(pd.DataFrame(found).round(3).to_string())
    summarise(pd.DataFrame(found))
