"""Which columns a study needs, under the names that its first file gives them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skysieve.data.features import resolve
from skysieve.data.where import Tokens
from skysieve.errors import SieveError
from skysieve.readers.formats import open_catalogue
from skysieve.readers.source import Source
from skysieve.readers.units import declared_units


@dataclass
class Columns:
    target: str
    features: dict[str, list[str]]
    where: Tokens | None
    group: str | None
    missing: dict[str, list[Any]]  # the config's values for each column, if it gives them by column
    units: dict[str, str]

    @classmethod
    def of(cls, spec: dict[str, Any], source: Source) -> "Columns":
        missing: dict[str, list[Any]] = {}
        for name, values in spec["missing"].items() if isinstance(spec["missing"], dict) else ():
            missing.setdefault(source.column(name), []).extend(values)
        return cls(
            target=source.column(spec["target"]),
            features={name: resolve(source, name) for name in spec["features"]},
            where=Tokens(spec["where"], source) if spec["where"] else None,
            group=source.column(spec["group"]) if spec["group"] else None,
            missing=missing,
            units=declared_units(source, spec["units"]),
        )

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(part for parts in self.features.values() for part in parts))

    @property
    def needed(self) -> list[str]:
        others = [*(self.where.columns if self.where else []), *([self.group] if self.group else [])]
        return list(dict.fromkeys([self.target, *self.inputs, *others]))


def open_labelled(spec: dict[str, Any], files: list[dict[str, Any]]) -> tuple[Columns, list[Source]]:
    """Open each file, and refuse all that its header shows to be wrong."""
    head, *rest = files
    first = open_catalogue(Path(head["path"]), spec["columns"], head.get("table"), lambda each: Columns.of(spec, each))
    columns = Columns.of(spec, first)
    if leaks := [name for name, parts in columns.features.items() if columns.target in parts]:
        raise SieveError(f"The target '{columns.target}' is among the features, in '{leaks[0]}'. Take it out of them.")
    if columns.where:
        columns.where.parse(lambda name: "whole")

    def needs(source: Source) -> list[str]:
        return list(map(source.column, columns.needed))

    return columns, [first, *(open_catalogue(Path(f["path"]), spec["columns"], f.get("table"), needs) for f in rest)]
