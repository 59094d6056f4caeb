"""The evaluate stage. The champion, its calibration and its threshold come from out-of-fold scores alone."""

from typing import Any

from skysieve.data.dataset import Dataset
from skysieve.delivery import deliver
from skysieve.demands import check_choice
from skysieve.errors import SieveError
from skysieve.evaluation.answer import answer
from skysieve.evaluation.leaderboard import write_leaderboard
from skysieve.files import write_json, write_text
from skysieve.fitting.choice import standing
from skysieve.fitting.results import load_rows
from skysieve.layout import FORMAT_VERSION, Folder
from skysieve.tracking import journal

FOR_THE_STAGES = ("placeholders", "integer_columns", "where", "least_target")


def evaluate(spec: dict[str, Any], folder: Folder) -> None:
    data, rows, metric = Dataset.load(folder.dataset), load_rows(spec["fits"]), spec["select_by"]
    check_choice(spec, data.facts)
    failed = [row for row in rows if row["status"] != "ok"]
    if len(failed) == len(rows):
        raise SieveError(f"No candidate could be fitted. {failed[0]['name']} failed with {failed[0]['reason']}")
    folder.evaluation.mkdir(parents=True, exist_ok=True)
    summary: dict[str, Any] = {"format_version": FORMAT_VERSION, "study": folder.root.name, "answer": None}
    summary |= {key: spec[key] for key in ("simulated", "credit", "select_by")}
    summary |= {key: value for key, value in data.facts.items() if key not in FOR_THE_STAGES}
    summary |= {"champion": None, "threshold": None, "operating_point": None}
    runs, model = list[Any](), None
    if data.facts["cv_folds"]:
        # Only a champion needs the estimators' libraries, and they take a second to import.
        from skysieve.evaluation.selection import select

        chosen, runs = select(rows, data, spec, folder)
        summary, model = summary | chosen, str(folder.draft(folder.model))
    else:
        write_text(
            folder.draft(folder.model) / "README.txt", "With `cv_folds: 0` no champion is chosen, so none is saved.\n"
        )
    rows.sort(key=lambda row: standing(row, metric) if model else (row["model"], row["place"]))
    for index, row in enumerate(rows):
        row["champion"] = bool(model) and index == 0
    if failed:
        summary["warnings"].append(f"{len(failed)} of {len(rows)} candidates failed; the leaderboard says why.")
    summary |= {"candidates": len(rows), "answer": answer(summary, len(rows)), "versions": spec["versions"]}
    write_leaderboard(rows, spec["simulated"], folder.draft(folder.leaderboard))
    write_json(folder.draft(folder.summary), summary, indent=1)
    write_json(folder.evaluation / "rows.json", rows)

    champion = summary["champion"] or {"name": "none", "test": {}}
    params = {"champion": champion["name"], "select_by": metric}
    metrics = {f"champion_{name}": value for name, value in champion["test"].items()}
    metrics |= {"threshold": summary["threshold"], "candidates": len(rows)}
    tables = [folder.draft(folder.leaderboard), folder.draft(folder.summary)]
    runs.append(journal.run("evaluate", params, metrics, tables, model=model))
    journal.write(folder.evaluation, "evaluate", runs, spec)
    deliver(folder, "evaluate")
