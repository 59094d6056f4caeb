# In: every model's candidates. Out: the leaderboard, the champion and the summary.


rule evaluate:
    input:
        unpack(plan.inputs("evaluate")),
    output:
        report(
            directory(str(paths.evaluation)),
            patterns=["{table}.csv"],
            caption="../resources/leaderboard.rst",
            category="{study}",
        ),
        record=paths.record("evaluate"),
    log:
        paths.log("evaluate"),
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(2)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 40),
        runtime=sizing.minutes(sizing.dataset_mb, 0.1),
    params:
        spec=plan.spec("evaluate"),
    script:
        "../scripts/evaluate.py"
