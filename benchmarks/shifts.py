"""What skysieve says of a survey, against the truth, on shifts made from real catalogues."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from measure import empty, show, skysieve
from shifted_tables import catalogues, shifts

from skysieve.core.files import read_json
from skysieve.surveys.follow_up import FollowUp
from skysieve.surveys.verified import rates_of_class

CHECKED, LISTS = 200, 100


def _best_completeness(y, score, goal):
    found = y[np.argsort(-score)].cumsum()
    return found[1 - found / np.arange(1, len(y) + 1) <= goal].max(initial=0) / max(y.sum(), 1)


def _verified_coverage(y, selected, score, truth):
    """How often the intervals from a filled-in list hold, over many draws of the list."""
    rows, held = np.arange(len(y)), []
    survey = SimpleNamespace(
        part=SimpleNamespace(rows=rows), selected={1: selected}, probabilities=np.column_stack([1 - score, score])
    )
    for seed in range(LISTS):
        (follow_up := FollowUp(survey, CHECKED, seed)).note(survey)
        listed = follow_up.design()
        rates = rates_of_class(listed, y[listed["row"]], selected[listed["row"]], 1, len(y))
        held.append([_holds(rates, name, value) for name, value in truth.items()])
    return np.nanmin(np.mean(held, axis=0)), rates["contamination_hi"] - rates["contamination_lo"]


def _holds(figures, name, truth):
    return (
        float(figures[f"{name}_lo"] - 1e-9 <= truth <= figures[f"{name}_hi"] + 1e-9) if np.isfinite(truth) else np.nan
    )


def judge(scored, account, goal):
    y, selected, point = (
        scored["y"].to_numpy(),
        scored["selected"].fillna(False).to_numpy(bool),
        account["operating_point"],
    )
    truth = {
        "contamination": 1 - y[selected].mean() if selected.any() else np.nan,
        "completeness": selected[y == 1].mean() if y.any() else np.nan,
        "fraction": y.mean(),
    }
    stated = point | {f"fraction_{end}": account[f"estimated_fraction_{end}"] for end in ("lo", "hi")}
    found = {"differs": account["differs"], "reached": point["reached"], "goal": goal, "selected": selected.sum()}
    found |= {
        "stated": point["expected_contamination"],
        "lo": point["contamination_lo"],
        "hi": point["contamination_hi"],
    }
    found |= {f"{name} held": _holds(stated, name, value) for name, value in truth.items()}
    score = scored["probability"].fillna(0).to_numpy()
    found["verified"], found["verified width"] = _verified_coverage(y, selected, score, truth)
    return found | truth | {"best": _best_completeness(y, score, goal)}


def _run(folder, catalogue, labelled, surveys):
    labelled.to_parquet(folder / "labelled.parquet")
    study = {"data": "labelled.parquet", "target": "y", "features": catalogue.features, "apply_to": {}}
    study["operating_point"] = {"max_contamination": catalogue.goal}
    for index, frame in enumerate(surveys.values()):
        frame.to_parquet(folder / f"{index}.parquet")
        study["apply_to"][f"v{index}"] = {"data": f"{index}.parquet", "keep": ["y"]}
    skysieve(folder, {"s": study}, *(f"results/s/scored/{name}.parquet" for name in study["apply_to"]))
    for index, (kind, name) in enumerate(surveys):
        out = folder / f"results/s/scored/v{index}.parquet"
        yield {"kind": kind, "shift": name} | judge(
            pd.read_parquet(out), read_json(out.with_suffix(".parquet.json")), catalogue.goal
        )


def summarise(found):
    for kind, rows in [*found.groupby("kind", sort=False), ("all", found)]:
        reached, width = rows[rows["reached"]], rows["hi"] - rows["lo"]
        held = " ".join(f"{rows[f'{name} held'].mean():.0%}" for name in ("contamination", "completeness", "fraction"))
        kept = (reached["contamination"].fillna(0) <= 2 * reached["goal"]).sum()
        of_best = (reached["completeness"] / reached["best"]).median()
        text = f"held {held}; width {width.median():.1%} (at most {width.max():.1%}); reached {len(reached)}"
        show(
            f"{kind} ({len(rows)})", f"{text}, of which {kept} within twice the goal, at {of_best:.0%} of the best cut"
        )
    covered, width = found["verified"], found["verified width"].median()
    show("verified: the least and the mean coverage", f"{covered.min():.0%}, {covered.mean():.1%}; width {width:.1%}")
    missed = found[
        (found["contamination held"] == 0) | (found["reached"] & (found["contamination"] > 2 * found["goal"]))
    ]
    print(
        missed[["catalogue", "shift", "differs", "reached", "selected", "contamination", "stated", "lo", "hi"]]
        .round(3)
        .to_string()
    )


def surveys(repeats):
    found = []
    for name, catalogue in catalogues().items():
        for index, (labelled, own) in enumerate(shifts(catalogue, 1)):
            found += [
                {"catalogue": name} | each for each in _run(empty(f"shifts/{name}-{index}"), catalogue, labelled, own)
            ]
    summarise(pd.DataFrame(found))
