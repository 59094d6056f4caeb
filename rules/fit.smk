# In: the rows. Out: one model's candidates, over its grid, the feature counts and the folds.


rule fit:
    input:
        unpack(plan.inputs("fit")),
    output:
        directory(paths.fit("{part}")),
        record=paths.record("fit", "{part}"),
    log:
        paths.log("fit", "{part}"),
    priority: effort.priority
    conda:
        "../envs/skysieve.yaml"
    threads: effort.threads
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 30),
        runtime=sizing.minutes(effort.seconds, 0.1),
        real_cores=effort.real_cores,
    params:
        spec=plan.spec("fit"),
    script:
        "../scripts/fit.py"
