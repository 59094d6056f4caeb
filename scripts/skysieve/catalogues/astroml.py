"""Tables from astroML's loaders, with the timeout, retries and checks that they lack."""

import hashlib
import re
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from skysieve.catalogues import download
from skysieve.core.arrays import Array, structured
from skysieve.core.errors import SieveError, suggest


@dataclass(frozen=True)
class Pinned:
    """A loader whose output is known, so that a saved copy or a mirror can stand in for it."""

    columns: tuple[str, ...]
    data_digest: str  # of the features as C-order float32
    label_digest: str  # of the labels as bytes
    mirror: str
    mirror_digest: str

    def table(self, X: Array, y: Array) -> Array:
        arrays = np.ascontiguousarray(X, "<f4"), y.astype("u1")
        if [hashlib.sha256(each.tobytes()).hexdigest() for each in arrays] != [self.data_digest, self.label_digest]:
            raise ValueError("its content does not have the expected digest")
        return structured(dict(zip(self.columns, arrays[0].T, strict=True)) | {"label": arrays[1]})

    def load(self, path: Path) -> Array:
        with np.load(path, allow_pickle=False) as saved:
            return self.table(saved["data"], saved["labels"])


PINNED = {
    "fetch_rrlyrae_combined": Pinned(
        ("u-g", "g-r", "r-i", "i-z"),
        "50e772b3dd5fe23127de8f0c05f55d209371d71ebd544ef2c17724dde0dce049",
        "a96f87bcb72594ac6a89809c2603c46cc73e47a7e05327c21bf8e73db88c30ec",
        "https://raw.githubusercontent.com/uom-lectures/PHY3287/"
        "27cfffe47e29ab5e2bf886fe912a9bd14af53e68/data/rrlyrae.npz",
        "ac234d74eb066741e899d5b6269f2e7f97dbab4b1ca93fe708eb4a2856c428f8",
    )
}


def _respell_text_types(module: Any) -> None:
    """astroML lists its columns' types with `a14` for text, which NumPy 2.5 knows only as `S14`."""
    for columns in (value for key, value in vars(module).items() if "dtype" in key.lower() and isinstance(value, list)):
        columns[:] = [
            (name, re.sub(r"^a(?=\d+$)", "S", kind) if isinstance(kind, str) else kind, *shape)
            for name, kind, *shape in columns
        ]


def _from_loader(name: str, folders: Sequence[Path]) -> Array:
    from astroML import datasets

    loaders = [each for each in dir(datasets) if each.startswith("fetch_")]
    if name not in loaders:
        raise SieveError(f"astroML has no loader '{name}'. {suggest(name, loaders)}")

    _respell_text_types(sys.modules[getattr(datasets, name).__module__])

    def load(home: Path, **options: Any) -> Array:
        try:
            result = getattr(datasets, name)(data_home=str(home), **options)
        except (TypeError, AttributeError, ImportError, NameError) as error:
            if "buffer is too small" in str(error) or name in PINNED:  # a file that was cut short, or has a mirror
                raise ValueError(error) from error
            raise SieveError(
                f"astroML's {name} does not work with NumPy {np.__version__} and the other libraries here "
                f"({type(error).__name__}: {error}). The download is not at fault. Save the table as a file instead."
            ) from error
        if name in PINNED:
            return PINNED[name].table(*result)
        if not getattr(getattr(result, "dtype", None), "names", None):
            raise SieveError(f"astroML's {name} does not return a table with named columns.")
        return np.array(result)

    def afresh() -> Array:
        # astroML writes in place, so it works in a scratch folder and only whole files are kept.
        with TemporaryDirectory(dir=download.DOWNLOADS) as scratch:
            table = load(Path(scratch))
            for file in Path(scratch).iterdir():
                file.replace(download.DOWNLOADS / file.name)
        return table

    for folder in filter(Path.is_dir, (*folders, download.DOWNLOADS)):
        with suppress(OSError, ValueError):
            return load(folder, download_if_missing=False)
    download.DOWNLOADS.mkdir(exist_ok=True)
    socket.setdefaulttimeout(download.TIMEOUT)
    try:
        return download.with_retries(afresh)
    finally:
        socket.setdefaulttimeout(None)


def load_table(name: str, folders: Sequence[Path]) -> Array:
    """A saved copy, else astroML's own source, else the pinned mirror."""
    pinned = PINNED.get(name)
    if pinned:
        for file in download.saved_files(download.file_name(pinned.mirror), folders):
            if file.suffix == ".npz":
                with suppress(Exception):  # some other file, or a damaged copy
                    return pinned.load(file)
    try:
        return _from_loader(name, folders)
    except SieveError:
        raise
    except Exception as error:
        if not pinned:
            raise download.unavailable(f"the files of astroML's {name}", error, folders) from error
        print(f"astroML's {name} failed ({error}); trying the pinned copy.")
    return pinned.load(download.obtain(pinned.mirror, pinned.mirror_digest, folders))
