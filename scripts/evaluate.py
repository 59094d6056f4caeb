from skysieve.stages.job import job

with job(snakemake) as (spec, folder, journal):
    from skysieve.stages.accounts import log_survey
    from skysieve.stages.evaluate import evaluate, view_of
    from skysieve.tasks.wording import as_shown

    summary, candidates = evaluate(spec, folder, snakemake.threads)
    for blend in (each for each in candidates if each.members):
        metrics = blend.shown | {"fit_seconds": blend.fit_seconds}
        journal.log(blend.name, params=blend.run_params(), metrics=metrics, roc=blend.roc, **blend.run_details())
    champion = summary["champion"] or {"name": "none", "test": {}, "cv": {}}
    answer, select_by = as_shown(champion["test"]), summary["select_by"]
    metrics = answer | {f"champion_{name}": value for name, value in answer.items()}
    metrics[f"cv_{select_by}"] = champion["cv"].get(select_by)
    for each in summary["comparison"][1:]:
        metrics |= {f"{name}.{each['feature_set']}": each[name] for name in each if "difference" in name}
    journal.log(
        f"champion: {champion['name']}" if summary["champion"] else "evaluate",
        params={"champion": champion["name"], "select_by": select_by, "n_features": champion.get("n_features", "all")},
        tags={"decision_rule": "the answer"} if summary["champion"] else {},
        view=view_of(summary, candidates),
        start=max(journal.start, *(each.end for each in candidates)),  # of equal scores, MLflow shows the later first
        metrics=metrics | {"threshold": summary["threshold"], "candidates": len(candidates)},
        artifacts=[folder.draft(folder.leaderboard), folder.draft(folder.summary)],
        model=folder.draft(folder.model) if summary["champion"] else None,
        description=summary["answer"],
    )
    if account := summary["unlabelled"]:
        log_survey(journal, account)
