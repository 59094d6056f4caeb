"""The fetch and download stages: every source becomes a checked file on disk. Only these reach the network."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from skysieve.catalogues import download, tap
from skysieve.config.keys import Source
from skysieve.config.specs import CatalogueFile, DownloadSpec, FetchSpec, Files
from skysieve.core.addresses import in_full
from skysieve.core.files import read_json, replacing, sha256
from skysieve.core.layout import account_of
from skysieve.core.records import Seen, see


def _remote(source: Source, target: Path, folders: Sequence[Path]) -> Path:
    if source.tap:
        return tap.obtain(source, in_full(source.identity))[0]
    if not target.exists() or sha256(target) != str(source.sha256).lower():
        with replacing(target) as partial:
            shutil.copyfile(download.obtain(in_full(source.identity), str(source.sha256), folders), partial)
    return target


def _place(source: Source, target: Path, folders: Sequence[Path]) -> Path:
    if source.address:
        return _remote(source, target.with_name(f"{target.name}-{download.file_name(source.url or '')}"), folders)
    import numpy as np

    from skysieve.catalogues.astroml import load_table
    from skysieve.catalogues.simulate import simulated_survey

    if source.astroml:
        table = load_table(source.astroml, folders)[source.start :: source.step]
    else:
        table = simulated_survey(source.simulated or 0, source.seed)
    np.save(target := target.with_suffix(".npy"), table, allow_pickle=False)
    return target


def origin_of(file: CatalogueFile) -> str:
    """An archive's answer has a date, and the query."""
    if file.source == str(file.path) or not account_of(file.path).exists():
        return file.source
    note = read_json(account_of(file.path))
    return f"{note['tap']} on {note['date'][:10]}: {note['query']}"


def _on_disk(source: CatalogueFile | Source, folders: Sequence[Path], target: Path) -> CatalogueFile:
    if isinstance(source, CatalogueFile):
        return source
    path, origin = _place(source, target, folders), source.address or source.astroml or "simulated survey"
    file = CatalogueFile(path=path, table=source.table, source=origin, sha256=sha256(path))
    return file.model_copy(update={"source": origin_of(file)})


def _folders(data_dirs: Sequence[str]) -> list[Path]:
    return [Path(folder).expanduser() for folder in data_dirs]


def fetch(spec: FetchSpec, data_dirs: Sequence[str], out: Path) -> tuple[Files, Seen]:
    """The labelled table's. Also returns the archives' answers, which no spec pins."""
    out.mkdir(parents=True, exist_ok=True)
    data, test_data = (
        [_on_disk(each, _folders(data_dirs), out / f"{role}{index}") for index, each in enumerate(sources)]
        for role, sources in (("data", spec.data), ("test_data", spec.test_data))
    )
    (files := Files(data=data, test_data=test_data)).write(out)
    asked = (each for each in spec.data + spec.test_data if isinstance(each, Source) and each.tap)
    return files, see(map(tap.answer_of, asked))


def download_all(spec: DownloadSpec, data_dirs: Sequence[str]) -> Seen:
    """A survey's, and those of the catalogues to match with."""
    return see(_remote(source, Path(path), _folders(data_dirs)) for path, source in spec.sources.items())
