"""Work out an expression's tree on a table's cells."""

import ast
import operator
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

import numpy as np

from skysieve.catalogues.cells import label, means_blank
from skysieve.core.arrays import Array

EXACT: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Mod: np.mod},
    **{ast.USub: np.negative, ast.UAdd: np.positive},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne},
}
ROUNDED: dict[Any, Callable[..., Any]] = {ast.Div: np.divide, ast.Pow: np.power}
ROUNDED |= {"abs": np.abs, "sqrt": np.sqrt, "log10": np.log10, "asinh": np.arcsinh}
ON_BITS: dict[type, Callable[..., Any]] = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_}
ON_BITS |= {ast.Invert: operator.invert}
UNKNOWN = 0.5  # between false and true, so that `and`, `or` and `not` treat a missing value as SQL does


class Cells(Protocol):
    def numbers(self, name: str) -> Array:
        """NaN for a gap."""

    def exact(self, name: str) -> Array:
        """The same, but as an array of objects if it has integers too long for a double."""

    def labels(self, name: str) -> Array: ...

    def is_measured(self, name: str) -> Array:
        """False for a gap, and for a non-detection."""


class Unknown(Exception):
    """The tree has something that is no part of the language."""


class NotWhole(Exception):
    """The bits of a fraction were asked for."""


def _is_gap(values: Any) -> Array:
    return np.isnan(np.asarray(values, float))


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


@dataclass
class Evaluation:
    columns: list[str]
    cells: Cells
    absent: Collection[str]

    def column(self, node: ast.Name) -> str:
        return self.columns[int(node.id[1:])]

    def truth(self, node: ast.expr, wanted: int) -> Any:
        """0, UNKNOWN or 1 for each row. `wanted` is the answer that would let a row pass."""
        match node:
            case ast.BoolOp(op, values):
                combine = np.minimum if isinstance(op, ast.And) else np.maximum
                return reduce(combine, [self.truth(each, wanted) for each in values])
            case ast.UnaryOp(ast.Not(), operand):
                return 1 - self.truth(operand, 1 - wanted)
            case ast.Compare(left, ops, rights):
                pairs = zip([left, *rights], ops, rights, strict=False)
                return reduce(np.minimum, [self.compare(*each, wanted) for each in pairs])
            case ast.Name() | ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.Call(ast.Name("measured")):
                return self.compare(node, ast.NotEq(), ast.Constant(0), wanted)
        raise Unknown

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr, wanted: int) -> Any:
        names = [each for side in (left, right) for each in ast.walk(side) if isinstance(each, ast.Name)]
        if any(self.column(each) in self.absent for each in names if each.id[1:].isdigit()):
            return wanted
        if isinstance(op, ast.In | ast.NotIn):
            items = right.elts if isinstance(right, ast.List | ast.Tuple) else [right]
            found = reduce(np.maximum, [self.compare(left, ast.Eq(), item, wanted) for item in items])
            return found if isinstance(op, ast.In) else 1 - found
        if isinstance(op, ast.Eq | ast.NotEq):
            for name, text in ((left, right), (right, left)):
                if isinstance(name, ast.Name) and _is_text(text):
                    return self.compare_text(self.column(name), op, label(ast.literal_eval(text)) or "")
        a, b = self.value(left), self.value(right)
        return np.where(_is_gap(a) | _is_gap(b), UNKNOWN, EXACT[type(op)](a, b))

    def compare_text(self, column: str, op: ast.cmpop, text: str) -> Array:
        cells = self.cells.labels(column)
        found = set(cells.tolist())
        spellings = {each for each in found if each and each.casefold() == text.casefold()}
        text = spellings.pop() if len(spellings) == 1 else text
        gaps = reduce(
            np.logical_or, [cells == np.array(each) for each in found if each != text and means_blank(each)], False
        )
        return np.where(gaps, UNKNOWN, EXACT[type(op)](cells, text))

    def on_bits(self, function: Callable[..., Any], operands: list[Any]) -> Array:
        gaps = reduce(np.logical_or, map(_is_gap, operands))
        operands = [np.where(gaps, 0, each) for each in operands]
        if any((each % 1 != 0).any() for each in operands):
            raise NotWhole
        long = any(each.dtype == object or np.abs(each).max(initial=0) >= 2**53 for each in operands)
        result = function(*(np.frompyfunc(int, 1, 1)(each) if long else each.astype(np.int64) for each in operands))
        return np.where(gaps, np.nan, np.asarray(result, object if long else float))

    def apply(self, key: Any, *nodes: ast.expr) -> Any:
        operands = list(map(self.value, nodes))
        if key in ON_BITS:
            return self.on_bits(ON_BITS[key], operands)
        return EXACT[key](*operands) if key in EXACT else ROUNDED[key](*(np.asarray(each, float) for each in operands))

    def is_measured(self, node: ast.expr) -> Array:
        if isinstance(node, ast.Name):  # it may hold text
            return self.cells.is_measured(self.column(node))
        return np.isfinite(np.asarray(self.value(node), float))

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as constant):
                # Whole numbers stay whole beside a long id, which a float would round.
                return np.array([constant + 0], object if isinstance(constant, int) and constant >= 2**53 else None)
            case ast.Name():
                return self.cells.exact(self.column(node))
            case ast.BinOp(left, op, right):
                return self.apply(type(op), left, right)
            case ast.UnaryOp(op, operand):
                return self.apply(type(op), operand)
            case ast.Call(ast.Name("measured"), [_, *_] as arguments, []):
                return 1.0 * reduce(np.logical_and, map(self.is_measured, arguments))
            case ast.Call(ast.Name(name), [argument], []):
                return self.apply(name, argument)
        raise Unknown
