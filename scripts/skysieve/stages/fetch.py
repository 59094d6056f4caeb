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


def fetch(spec: FetchSpec, addresses: dict[str, str], data_dirs: Sequence[str], out: Path) -> Files:
    """The spec shows addresses without their credentials; `addresses` has them whole, by checksum."""
    out.mkdir(parents=True, exist_ok=True)
    folders = [Path(folder).expanduser() for folder in data_dirs]

    def on_disk(source: CatalogueFile | Source, name: str) -> CatalogueFile:
        if isinstance(source, CatalogueFile):
            return source
        path, origin = _place(source, addresses, out / name, folders), source.url or source.astroml
        return CatalogueFile(path=path, table=source.table, source=origin or "simulated survey", sha256=sha256(path))

    files = Files(
        data=[on_disk(each, f"data{index}") for index, each in enumerate(spec.data)],
        test_data=[on_disk(each, f"test_data{index}") for index, each in enumerate(spec.test_data)],
    )
    write_text(out / "files.json", files.model_dump_json())
    return files
