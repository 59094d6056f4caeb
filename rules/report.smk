# In: the results. Out: the figures, and one page that shows it all.


rule plot:
    input:
        unpack(plan.inputs("plot")),
    output:
        report(
            directory(str(paths.plotted)),
            patterns=["figures/{figure}.png"],
            caption="../resources/figure.rst",
            category="{study}",
        ),
        record=paths.record("plot"),
    log:
        paths.log("plot"),
    conda:
        "../envs/skysieve.yaml"
    threads: effort.up_to(4)
    resources:
        mem_mb=sizing.memory(sizing.dataset_mb, 4),
        runtime=sizing.minutes(sizing.dataset_mb, 0.01),
    params:
        spec=plan.spec("plot"),
    script:
        "../scripts/plot.py"


rule report:
    input:
        unpack(plan.inputs("report")),
    output:
        report(str(paths.draft(paths.report)), caption="../resources/report.rst", category="{study}"),
        record=paths.record("report"),
    log:
        paths.log("report"),
    localrule: True
    conda:
        "../envs/skysieve.yaml"
    params:
        spec=plan.spec("report"),
    script:
        "../scripts/report.py"


# The start and the end of every run mark what is out of date. This job makes a run when nothing else would,
# as after a survey is taken out of the config.
rule mark_results:
    input:
        plan.marks_due,
    output:
        touch(LISTED),
    localrule: True
