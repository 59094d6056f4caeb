"""The fetch stage: every source becomes a checked file on disk, listed in files.json."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skysieve.data import download
from skysieve.files import sha256, write_json
from skysieve.tracking import journal


def _place(source: dict[str, Any], target: Path, folders: Sequence[Path]) -> Path:
    if "url" in source:
        target = target.with_name(f"{target.name}-{download.file_name(source['url'])}")
        return shutil.copyfile(download.obtain(source["url"], source["sha256"], folders), target)
    import numpy as np

    from skysieve.data.astroml import load_table
    from skysieve.data.simulate import simulated_survey

    if "astroml" in source:
        table = load_table(source["astroml"], folders)[source.get("start", 0) :: source.get("step", 1)]
    else:
        table = simulated_survey(source["simulated"], source.get("seed", 0))
    np.save(target := target.with_suffix(".npy"), table, allow_pickle=False)
    return target


def fetch(spec: dict[str, Any], addresses: dict[str, str], data_dirs: Sequence[str], out: Path) -> None:
    """The spec shows addresses without their credentials; `addresses` has them whole, by checksum."""
    out.mkdir(parents=True, exist_ok=True)
    folders = [Path(folder).expanduser() for folder in data_dirs]
    files: dict[str, list[dict[str, Any]]] = {"data": [], "test_data": []}
    for role, found in files.items():
        for index, source in enumerate(spec[role]):
            if "path" in source:
                found.append(source | {"source": source["path"]})
                continue
            whole = source | {"url": addresses[source["sha256"]]} if "url" in source else source
            path = _place(whole, out / f"{role}{index}", folders)
            origin = source.get("url") or source.get("astroml") or "simulated survey"
            found.append({"path": str(path), "source": origin, "sha256": sha256(path), "table": source.get("table")})
    write_json(out / "files.json", files)
    every = files["data"] + files["test_data"]
    params = {f"sha256.{index}": file["sha256"] for index, file in enumerate(every)}
    params |= {f"source.{index}": file["source"] for index, file in enumerate(every)}
    counts = {"files": len(every), "bytes": sum(Path(file["path"]).stat().st_size for file in every)}
    journal.write(out, "fetch", [journal.run("fetch", params, counts, [out / "files.json"])], spec)
