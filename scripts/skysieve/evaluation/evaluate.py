"""The evaluate stage. The champion, its calibration and its threshold come from out-of-fold scores alone."""

from collections.abc import Sequence
from typing import Any

from skysieve.data.dataset import Dataset
from skysieve.errors import SieveError
from skysieve.evaluation.answer import answer
from skysieve.evaluation.leaderboard import write_leaderboard
from skysieve.files import write_json, write_text
from skysieve.fitting.choice import standing
from skysieve.fitting.results import load_rows
from skysieve.layout import FORMAT_VERSION, Folder
from skysieve.tracking import journal


def evaluate(spec: dict[str, Any], folder: Folder, fits: Sequence[str]) -> None:
    data, rows, metric = Dataset.load(folder.dataset), load_rows(fits), spec["select_by"]
    failed = [row for row in rows if row["status"] != "ok"]
    if len(failed) == len(rows):
        raise SieveError(f"No candidate could be fitted. {failed[0]['name']} failed with {failed[0]['reason']}")
    folder.evaluation.mkdir(parents=True, exist_ok=True)
    summary: dict[str, Any] = {"format_version": FORMAT_VERSION, "study": folder.root.name, "answer": None}
    summary |= {key: spec[key] for key in ("simulated", "credit", "select_by")}
    summary |= {key: value for key, value in data.facts.items() if key not in ("placeholders", "integer_columns")}
    summary |= {"champion": None, "threshold": None, "operating_point": None}
    runs, model = list[Any](), None
    if data.facts["cv_folds"]:
        # Only a champion needs the estimators' libraries, and they take a second to import.
        from skysieve.evaluation.selection import select

        chosen, runs = select(rows, data, spec, folder)
        summary, model = summary | chosen, str(folder.model)
    else:
        write_text(folder.model / "README.txt", "With `cv_folds: 0` no champion is chosen, so none is saved.\n")
    rows.sort(key=lambda row: standing(row, metric) if model else (row["model"], row["place"]))
    for index, row in enumerate(rows):
        row["champion"] = bool(model) and index == 0
    if failed:
        summary["warnings"].append(f"{len(failed)} of {len(rows)} candidates failed; the leaderboard says why.")
    summary |= {"candidates": len(rows), "answer": answer(summary, len(rows)), "versions": spec["versions"]}
    write_leaderboard(rows, spec["simulated"], folder.leaderboard)
    write_json(folder.summary, summary, indent=1)
    write_json(folder.evaluation / "rows.json", rows)

    champion = summary["champion"] or {"name": "none", "test": {}}
    params = {"champion": champion["name"], "select_by": metric}
    metrics = {f"champion_{name}": value for name, value in champion["test"].items()}
    metrics |= {"threshold": summary["threshold"], "candidates": len(rows)}
    runs.append(journal.run("evaluate", params, metrics, [folder.leaderboard, folder.summary], model=model))
    journal.write(folder.evaluation, "evaluate", runs, spec)
