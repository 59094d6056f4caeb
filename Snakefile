# Data flows one way: fetch -> split -> fit -> evaluate -> plot -> report, and evaluate -> apply; track comes last.
import sys
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

from skysieve.core.layout import LISTED, Folder
from skysieve.workflow.closing import Hooks
from skysieve.workflow import sizing
from skysieve.workflow.plan import Plan, prepare_interpreter

prepare_interpreter()
plan = Plan(workflow, config)
effort = sizing.Effort(plan)
hooks = Hooks(plan)
paths = Folder("{study}")


wildcard_constraints:
    study="[^/]+",
    part="[^/]+",
    survey="[^/.]+",


rule all:
    input:
        plan.targets(*plan.listed),


include: "rules/data.smk"
include: "rules/fit.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"
include: "rules/apply.smk"
include: "rules/track.smk"


for study in plan.studies:

    rule:
        name:
            study
        input:
            plan.targets(study),

    # Results are no outputs of the rules (see core/delivery.py), so this is how they can be asked for by their paths.
    for result in plan.jobs[study].results():

        rule:
            name:
                str(result)
            input:
                plan.targets(study, result=result),


onstart:
    hooks.start()


onsuccess:
    hooks.finish()


onerror:
    hooks.fail()
