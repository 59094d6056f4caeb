"""
Objects as declared data: JSON, with arrays and other files beside it. A stored object is known by its kind and its
fields, not by where its class lives, so reading runs no code from the file.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from skysieve.core.errors import SieveError
from skysieve.core.files import read_json, write_json

KINDS: dict[str, Any] = {}


def declared[T](kind: str) -> Callable[[type[T]], type[T]]:
    """For a dataclass. The kind and the names of its fields are then a stored format."""

    def register(cls: type[T]) -> type[T]:
        KINDS[kind] = cls
        return cls

    return register


@dataclass
class Attachment:
    """A file in a library's own format."""

    suffix: str
    content: bytes


def save(value: Any, path: Path) -> None:
    arrays, kinds, files = dict[str, Any](), {cls: kind for kind, cls in KINDS.items()}, list[Path]()
    path.parent.mkdir(parents=True, exist_ok=True)

    def encode(each: Any) -> Any:
        if type(each) in kinds:
            return {"$kind": kinds[type(each)]} | {one.name: encode(getattr(each, one.name)) for one in fields(each)}
        if isinstance(each, np.ndarray):
            arrays[name := str(len(arrays))] = each
            return {"$array": name}
        if isinstance(each, Attachment):
            files.append(path.with_name(f"{path.stem}-{len(files)}.{each.suffix}"))
            files[-1].write_bytes(each.content)
            return {"$file": files[-1].name}
        if isinstance(each, dict):  # a user's column may start with $ too
            return {f"${key}" if str(key).startswith("$") else key: encode(item) for key, item in each.items()}
        return list(map(encode, each)) if isinstance(each, list | tuple) else each

    write_json(path, encode(value), indent=1)
    if arrays:
        np.savez(path.with_suffix(".npz"), allow_pickle=False, **arrays)


def load(path: Path) -> Any:
    """The modules that declare its kinds must have been imported."""
    beside = path.with_suffix(".npz")
    arrays = dict(np.load(beside, allow_pickle=False)) if beside.exists() else {}

    def decode(each: Any) -> Any:
        if not isinstance(each, dict):
            return list(map(decode, each)) if isinstance(each, list) else each
        if "$array" in each:
            return arrays[each["$array"]]
        if "$file" in each:
            file = path.with_name(each["$file"])
            return Attachment(file.suffix[1:], file.read_bytes())
        items = {key.removeprefix("$"): decode(item) for key, item in each.items() if key != "$kind"}
        if each.get("$kind", "") not in ("", *KINDS):
            raise SieveError(f"{path} holds a '{each['$kind']}', from a later skysieve than this one. Upgrade.")
        return KINDS[each["$kind"]](**items) if "$kind" in each else items

    return decode(read_json(path))
