"""What a job asks for: its priority, cores, memory and time. None of it affects a result."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.utils import available_cpu_count

from skysieve.core.files import read_json
from skysieve.core.layout import Folder
from skysieve.workflow.plan import Plan

Size = Callable[[Any], float]


def dataset_mb(wildcards: Any) -> float:
    """Snakemake asks again once the split exists; until then this is 0."""
    return sum(file.stat().st_size for file in Folder(wildcards.study).dataset.glob("*.npz")) / 1e6


def catalogue_mb(wildcards: Any) -> float:
    listing = Folder(wildcards.study).fetched / "files.json"
    files = [Path(file["path"]) for role in read_json(listing).values() for file in role] if listing.exists() else []
    return (
        sum(
            file.stat().st_size * (4 if file.suffix in (".gz", ".bz2", ".xz", ".zip") else 1)
            for file in files
            if file.exists()
        )
        / 1e6
    )


def match_mb(size: Size) -> Size:
    """Only the smaller side is held, and which that is shows when the job opens them."""
    return lambda wildcards: min(size(wildcards), 2000)


def memory(size: Size, per_mb: float) -> Callable[..., int]:
    """Doubled on each retry. Naming `input` makes Snakemake wait for the inputs before it asks."""

    def mem_mb(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        return int((700 + (300 + per_mb * size(wildcards)) * threads) * 2 ** (attempt - 1))

    return mem_mb


def minutes(size: Size, per_unit: float) -> Callable[..., int]:
    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        return int((10 + per_unit * size(wildcards)) * 2 ** (attempt - 1))

    return runtime


class Effort:
    """Long jobs start first and get the cores."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.workflow = plan, plan.workflow
        self._fits = cache(self._count_fits)
        self.workflow.register_resource("real_cores", available_cpu_count())

    def _count_fits(self, study: str, part: str) -> int:
        jobs = self.plan.jobs[study]
        spec = jobs.fits[part].spec
        return len(spec.grid.bundles()[spec.share :: spec.grid.jobs]) * (jobs.keys.cv_folds + 1)

    def _seconds(self, study: str, part: str) -> float:
        """A rough guess at a fit job's time on 50,000 rows."""
        grid = self.plan.jobs[study].fits[part].spec.grid
        return 1 + self._fits(study, part) * grid.model.cost / (3 if grid.axes.get("thin") == [True] else 1)

    def priority(self, wildcards: Any) -> int:
        return min(999, round(self._seconds(wildcards.study, wildcards.part)))

    def seconds(self, wildcards: Any) -> float:
        return self._seconds(wildcards.study, wildcards.part) * max(1, dataset_mb(wildcards) / 2)

    @property
    def _local(self) -> bool:
        return self.workflow.is_main_process and self.workflow.local_exec

    def up_to(self, most: int) -> int:
        """More processes than this machine has cores would only slow each other down."""
        return max(1, min(most, available_cpu_count()) if self._local else most)

    def real_cores(self, wildcards: Any, threads: int) -> int:
        """With more --cores than the machine has, fits wait their turn, so the longest is not held back by the rest."""
        return self.up_to(threads) if self._local else 0

    def threads(self, wildcards: Any) -> int:
        """In proportion to the job's share of the fitting that its study needs now, up to its number of fits."""
        fits = self.plan.jobs[wildcards.study].fits
        parts = set(fits)
        if self._local:  # a cluster's node asks again, sees only its own job, and must get the same answer
            parts = {wildcards.part, *(part for part, job in fits.items() if not self.plan.freshness.is_current(job))}
        seconds = {part: self._seconds(wildcards.study, part) for part in parts}
        own, cores = seconds[wildcards.part], self.up_to(self.workflow.resource_settings.cores or 8)
        return self.up_to(
            min(
                round(1.2 * cores * own / sum(seconds.values())),
                self._fits(wildcards.study, wildcards.part),
                int(own),
                16,
            )
        )
