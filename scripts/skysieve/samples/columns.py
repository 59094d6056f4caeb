"""Which columns a study needs, under the names that its first file gives them."""

from dataclasses import dataclass
from typing import Any

from skysieve.catalogues.opening import open_file
from skysieve.catalogues.source import Source
from skysieve.catalogues.tables import having
from skysieve.catalogues.units import declared_units
from skysieve.config.keys import SplitKeys
from skysieve.config.specs import CatalogueFile
from skysieve.core.errors import SieveError
from skysieve.features.expressions import Tokens


def _by_column(listed: list[Any] | dict[str, list[Any]], source: Source) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for name, values in listed.items() if isinstance(listed, dict) else ():
        found.setdefault(source.column(name), []).extend(values)
    return found


@dataclass
class Columns:
    target: str
    features: list[Tokens]  # of every feature set
    errors: dict[str, str]
    categories: list[str]  # those that the config names
    where: Tokens | None
    group: str | None
    missing: dict[str, list[Any]]  # the config's values for each column, if it gives them by column
    undetected: dict[str, list[Any]]
    units: dict[str, str]

    @classmethod
    def of(cls, spec: SplitKeys, source: Source) -> Columns:
        texts = dict.fromkeys(text for features in spec.every_set.values() for text in features)
        features = [Tokens.of_feature(text, source) for text in texts]
        used = {name for feature in features for name in feature.columns}
        errors = {source.column(name): source.column(error) for name, error in spec.errors.items()}
        return cls(
            target=source.column(spec.target),
            features=features,
            errors={name: errors[name] for name in source.names if name in used and name in errors},
            categories=list(map(source.column, spec.categories)),
            where=Tokens.of(spec.where, source) if spec.where else None,
            group=source.column(spec.group) if spec.group else None,
            missing=_by_column(spec.missing, source),
            undetected=_by_column(spec.undetected, source),
            units=declared_units(source, spec.units),
        )

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(name for feature in self.features for name in feature.columns))

    @property
    def needed(self) -> list[str]:
        others = [*(self.where.columns if self.where else []), *([self.group] if self.group else [])]
        return list(dict.fromkeys([self.target, *self.inputs, *self.errors.values(), *others]))


def open_labelled(spec: SplitKeys, files: list[CatalogueFile]) -> tuple[Columns, list[Source]]:
    """Open each file, and refuse all that its header shows to be wrong."""
    head, *rest = files
    first = open_file(head, spec.columns, lambda each: Columns.of(spec, each))
    columns = Columns.of(spec, first)
    if leaks := [feature.text for feature in columns.features if columns.target in feature.columns]:
        raise SieveError(f"The target '{columns.target}' is among the features, in '{leaks[0]}'. Take it out of them.")
    if columns.target in columns.errors.values():
        raise SieveError(f"The target '{columns.target}' is among the `errors`. Take it out of them.")
    for expression in filter(None, [*columns.features, columns.where]):
        expression.parse()
    needs = having(columns.needed)
    return columns, [first, *(open_file(file, spec.columns, needs) for file in rest)]
