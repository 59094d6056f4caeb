# In: the champion and an unlabelled catalogue. Out: a scored row for each of its rows.


rule apply:
    input:
        unpack(plan.inputs("apply")),
    output:
        record=paths.record("apply", "{survey}"),
    log:
        paths.log("apply", "{survey}"),
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(8)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 10),
        runtime=sizing.minutes(plan.survey_mb("apply"), 0.05),
    params:
        spec=plan.spec("apply"),
    script:
        "../scripts/apply.py"


rule join:
    input:
        unpack(plan.inputs("join")),
    output:
        record=paths.record("join", "{survey}"),
    log:
        paths.log("join", "{survey}"),
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(2)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 10),
        runtime=sizing.minutes(plan.survey_mb("join"), 0.01),
    params:
        spec=plan.spec("join"),
    script:
        "../scripts/join.py"
