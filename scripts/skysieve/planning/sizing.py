"""Memory and run time for a job, scaled from its input, and doubled on each retry."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from skysieve.files import read_json
from skysieve.layout import Folder

Size = Callable[[Any], float]


def dataset_mb(wildcards: Any) -> float:
    """Snakemake asks again once the split exists; until then this is 0."""
    return sum(file.stat().st_size for file in Folder(wildcards.study).dataset.glob("*.npz")) / 1e6


def catalogue_mb(wildcards: Any) -> float:
    listing = Folder(wildcards.study).fetched / "files.json"
    files = (
        [Path(file["path"]) for role in read_json(listing).values() for file in role]
        if listing.exists()
        else []
    )
    return (
        sum(file.stat().st_size * (4 if file.suffix == ".gz" else 1) for file in files if file.exists()) / 1e6
    )


def memory(size: Size, per_mb: float) -> Callable[..., int]:
    def mem_mb(wildcards: Any, input: Any, threads: int, attempt: int) -> int:
        return int((700 + (300 + per_mb * size(wildcards)) * threads) * 2 ** (attempt - 1))

    return mem_mb


def minutes(size: Size, per_unit: float) -> Callable[..., int]:
    def runtime(wildcards: Any, input: Any, attempt: int) -> int:
        return int((10 + per_unit * size(wildcards)) * 2 ** (attempt - 1))

    return runtime
