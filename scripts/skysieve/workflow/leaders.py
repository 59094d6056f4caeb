"""Each study's leader among the fit jobs that have finished, for the terminal."""

from contextlib import suppress

from skysieve.core.files import read_json
from skysieve.core.layout import LEADERS
from skysieve.workflow.plan import Plan


class Leaders:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.finished = {
            study: [part for part, job in plan.jobs[study].fits.items() if plan.freshness.is_current(job)]
            for study, wanted in plan.wanted.items()
            if any(job.rule == "fit" for job in wanted)
        }
        self.best: dict[str, tuple[float, str]] = {}

    def after(self, study: str, part: str) -> str | None:
        """None without cross-validation, since the test rows must not rank anything."""
        jobs = self.plan.jobs[study]
        for each in [*self.finished.pop(study, ()), part]:
            with suppress(OSError):  # a cluster's shared disk may be late
                if found := read_json(jobs.folder.fit(each) / LEADERS).get(jobs.keys.select_by or ""):
                    self.best[study] = max(self.best.get(study, tuple(found)), tuple(found))
        return f"{study} leader: {self.best[study][1]}" if study in self.best else None
