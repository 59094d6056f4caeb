"""The fetch stage: every source becomes a checked file on disk, listed in files.json."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from skysieve.catalogues import download
from skysieve.config.keys import Source
from skysieve.config.specs import CatalogueFile, FetchSpec, Files
from skysieve.core.files import sha256, write_text


def _place(source: Source, addresses: dict[str, str], target: Path, folders: Sequence[Path]) -> Path:
    if source.url and source.sha256:
        target = target.with_name(f"{target.name}-{download.file_name(source.url)}")
        return shutil.copyfile(download.obtain(addresses[source.sha256], source.sha256, folders), target)
    import numpy as np

    from skysieve.catalogues.astroml import load_table
    from skysieve.catalogues.simulate import simulated_survey

    if source.astroml:
        table = load_table(source.astroml, folders)[source.start :: source.step]
    else:
        table = simulated_survey(source.simulated or 0, source.seed)
    np.save(target := target.with_suffix(".npy"), table, allow_pickle=False)
    return target


def on_disk(
    source: CatalogueFile | Source, addresses: dict[str, str], data_dirs: Sequence[str], target: Path
) -> CatalogueFile:
    """A spec shows addresses without their credentials; `addresses` has them whole, by checksum."""
    if isinstance(source, CatalogueFile):
        return source
    target.parent.mkdir(parents=True, exist_ok=True)
    path = _place(source, addresses, target, [Path(folder).expanduser() for folder in data_dirs])
    origin = source.url or source.astroml or "simulated survey"
    return CatalogueFile(path=path, table=source.table, source=origin, sha256=sha256(path))


def fetch(spec: FetchSpec, addresses: dict[str, str], data_dirs: Sequence[str], out: Path) -> Files:
    out.mkdir(parents=True, exist_ok=True)
    data, test_data = (
        [on_disk(each, addresses, data_dirs, out / f"{role}{index}") for index, each in enumerate(sources)]
        for role, sources in (("data", spec.data), ("test_data", spec.test_data))
    )
    files = Files(data=data, test_data=test_data)
    write_text(out / "files.json", files.model_dump_json())
    return files
