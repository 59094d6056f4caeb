# In: the champion and an unlabelled catalogue. Out: a scored row for each of its rows.


rule apply:
    input:
        paths.scorer,
    output:
        table=f"{paths.root}/{{place}}/{{survey}}.{{form}}",
        account=f"{paths.root}/{{place}}/{{survey}}.{{form}}.json",
    log:
        paths.log("apply/{place}/{survey}.{form}"),
    wildcard_constraints:
        place=r"scored|work/apply/\d+",
        form="parquet|fits|csv",
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(8)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 10),
        runtime=sizing.minutes(plan.survey_mb, 0.05),
    params:
        spec=plan.apply,
    script:
        "../scripts/apply.py"


rule join:
    input:
        plan.pieces,
    output:
        table=f"{paths.scored}/{{survey}}.{{form}}",
        account=f"{paths.scored}/{{survey}}.{{form}}.json",
    log:
        paths.log("join/{survey}.{form}"),
    wildcard_constraints:
        form="parquet|fits|csv",
    conda:
        "../envs/skysieve.yaml"
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 0),
        runtime=sizing.minutes(plan.survey_mb, 0.01),
    params:
        spec=plan.join,
    script:
        "../scripts/join.py"


# `join` takes a survey of several files. For one file it finds no pieces, and `apply` writes the result.
ruleorder: join > apply
