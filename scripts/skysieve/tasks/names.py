"""What a study's classes and columns are called in sentences and on axes."""

import re
from collections.abc import Mapping
from typing import Any

from skysieve.core.errors import suggest


def _plain(text: str) -> str:
    return re.sub(r"[\s`]", "", text).casefold()


class Names:
    """From the config's `names`, and the units that the catalogue declares."""

    def __init__(self, summary: Mapping[str, Any]) -> None:
        self.summary, self.given = summary, summary.get("names", {})

    def _given(self, text: str) -> str | None:
        """The exact key comes first: G-R and g-r may both be features."""
        alike = (name for key, name in self.given.items() if _plain(key) == _plain(text))
        return self.given.get(text) or next(alike, None)

    def of_class(self, label: str) -> str:
        # A bare 0 or 1 in a legend says nothing.
        return self._given(label) or (f"{self.summary['target']} {label}" if label.lstrip("-").isdigit() else label)

    @property
    def classes(self) -> list[str]:
        return list(map(self.of_class, self.summary["class_names"]))

    def members(self, label: str) -> str:
        """To follow "137 of them"."""
        return self._given(label) or f"with {self.summary['target']} = {label}"

    def _unit(self, text: str) -> str | None:
        """Of a column, or of the difference of two. A formula's is not worked out."""
        columns = self.summary["features"].get(text, [text])
        units = {self.summary["units"].get(column) for column in columns}
        is_simple = _plain(text) == _plain("-".join(columns))
        return units.pop() if is_simple and len(units) == 1 else None

    def of_column(self, text: str) -> str:
        return self._given(text) or text

    def with_unit(self, text: str) -> str:
        """A name that ends in brackets has its own."""
        name, unit = self.of_column(text), self._unit(text)
        return f"{name} ({unit})" if unit and not name.endswith((")", "]")) else name

    def unused(self, more: list[str]) -> list[str]:
        """A note for each key that names nothing. `more` are the other columns that may be drawn."""
        features = self.summary["features"]
        known = [*self.summary["class_names"], self.summary["target"], *features, *more]
        known += [column for columns in features.values() for column in columns]
        plain = set(map(_plain, known))
        stray = [key for key in self.given if _plain(key) not in plain]
        return [f"`names` has '{key}', which is no class or column here. {suggest(key, known)}" for key in stray]
