"""The one language of `features` and `where`. An expression is parsed, can be saved, and is never executed."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from skysieve.catalogues.source import Source
from skysieve.core.arrays import Array
from skysieve.core.declared import declared
from skysieve.core.errors import NoColumn, SieveError
from skysieve.features.conditions import Kind, as_python
from skysieve.features.evaluation import Cells, Evaluation, NotWhole, Unknown

SPELLINGS = {"&&": "and", "||": "or", "=": "==", "<>": "!=", "true": "True", "false": "False", "\u2212": "-"}
SPELLINGS |= {word: word for word in ("and", "or", "not", "in", "not in")}
LITERAL = r"0[xX][0-9a-fA-F]+|0[bB][01]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
TOKEN = rf"""'[^']*'|"[^"]*"|`[^`]*`|(?:{LITERAL})(?!\w)|(?i:not\s+in\b)|\w+(?:\[\d+\])?|[<>!=]=|<>|&&|\|\||\*\*|\S"""
DIFFERENCE = "c0 - c1"


def _refusal(text: str) -> SieveError:
    return SieveError(
        f"`{text}` is not a condition or a quantity that skysieve knows. A feature takes arithmetic, & and |, abs, "
        "sqrt, log10, asinh and measured, and `where` also comparisons, and, or, not and in. Put text in quotes, "
        "and unusual column names in backticks."
    )


@declared("expression")
@dataclass
class Expression:
    text: str  # as the user wrote it
    code: str  # in Python's syntax, with the columns as c0, c1 and so on
    columns: list[str]

    @cached_property
    def _tree(self) -> ast.expr:
        return ast.parse(self.code, mode="eval").body

    @property
    def is_column(self) -> bool:
        return self.code == "c0"

    @property
    def is_difference(self) -> bool:
        return self.code == DIFFERENCE

    def _evaluate(self, cells: Cells, absent: Collection[str] | None) -> Any:
        evaluation = Evaluation(self.columns, cells, absent or ())
        try:
            with np.errstate(all="ignore"):
                return evaluation.value(self._tree) if absent is None else evaluation.truth(self._tree, 1) == 1
        except NotWhole:
            raise SieveError(
                f"In `{self.text}`, & or | stands between numbers that are not whole. "
                "Write `and` and `or` between conditions."
            ) from None
        except Unknown, SyntaxError, KeyError, TypeError, IndexError, ZeroDivisionError:
            raise _refusal(self.text) from None

    def values(self, cells: Cells) -> Array:
        return np.asarray(self._evaluate(cells, None), float)

    def holds(self, cells: Cells, absent: Collection[str] = ()) -> Array:
        """True where the condition is known to hold. A part that needs an `absent` column cannot fail a row."""
        return self._evaluate(cells, absent)


def _column_or_difference(source: Source, text: str) -> list[str]:
    """The column of that name if there is one, or else the two columns that it is the difference of."""
    if column := source.find(text):
        return [column]
    halves = [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer("[-\u2212\u2013]", text)]
    pairs = [[a, b] for x, y in halves if (a := source.find(x)) and (b := source.find(y))]
    if len(pairs) > 1:
        raise SieveError(f"The feature '{text}' could mean " + " or ".join(f"'{a}' - '{b}'" for a, b in pairs))
    if pairs:
        return pairs[0]
    # Name the half that is wrong, if only one is.
    absent = [y if source.find(x) else x for x, y in halves if source.find(x) or source.find(y)]
    return [source.column(absent[0].strip() if absent else text)]


@dataclass
class Tokens:
    """An expression whose columns are known. What its & and | mean depends on their values."""

    text: str
    tokens: list[str]
    columns: list[str]

    @classmethod
    def of(cls, text: str, source: Source) -> Tokens:
        # A name such as g-r is one token, if the file has that column.
        odd = [name for name in source.names if re.fullmatch(r"\w+([-.]\w+)+", name)]
        odd = [rf"(?i:{re.escape(name)})(?!\w)" for name in sorted(odd, key=len, reverse=True)]
        result = cls(text, [], [])
        for token, after in pairwise([*re.findall("|".join([*odd, TOKEN]), text), ""]):
            result.tokens += result._translate(token, after, source)
        if not result.columns:
            raise _refusal(text)
        return result

    @classmethod
    def of_feature(cls, text: str, source: Source) -> Tokens:
        """A column, or the difference of two, needs no backticks however odd their names."""
        try:
            columns = _column_or_difference(source, text)
        except NoColumn:
            if not re.search(r"[+*/%()&|`]|^-|-.*-|- *[\d.]+$", text):
                raise
            return cls.of(text, source)
        return cls(text, DIFFERENCE.split() if columns[1:] else ["c0"], columns)

    def _translate(self, token: str, after: str, source: Source) -> list[str]:
        if word := SPELLINGS.get(" ".join(token.lower().split())):
            return [word]
        if token[0] in "'\"" and len(token) > 1:
            return [repr(token[1:-1])]
        if after == "(" and token[0].isalpha() or not re.match(r"[\w`]", token) or re.fullmatch(LITERAL, token):
            return [token]
        parts = _column_or_difference(source, token.strip("`"))
        self.columns += [part for part in parts if part not in self.columns]
        first, *second = (f"c{self.columns.index(part)}" for part in parts)
        return ["(", first, "-", *second, ")"] if second else [first]

    def parse(self, kind: Kind = lambda column: "whole") -> Expression:
        """`kind` takes a column's name."""
        try:
            code = as_python(self.tokens, lambda token: kind(self.columns[int(token[1:])]))
            ast.parse(code, mode="eval")
        except SyntaxError, IndexError:
            raise _refusal(self.text) from None
        return Expression(self.text, code, self.columns)
