"""The `where` row filter: a small expression language, parsed and never executed."""

import ast
import operator
import re
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from skysieve.arrays import Array
from skysieve.data.features import resolve
from skysieve.errors import SieveError
from skysieve.readers.cells import label
from skysieve.readers.source import Source

OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Mod: np.mod},
    **{ast.Pow: np.power, ast.USub: np.negative, ast.UAdd: np.positive, ast.Not: lambda truth: 1 - truth},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.And: np.minimum, ast.Or: np.maximum},
}
FUNCTIONS = {"abs": np.abs, "sqrt": np.sqrt, "log10": np.log10}
SPELLINGS = {"&": "and", "&&": "and", "|": "or", "||": "or", "~": "not", "=": "==", "<>": "!="}
SPELLINGS |= {word: word for word in ("and", "or", "not", "in")} | {"true": "True", "false": "False"}
TOKEN = r"""'[^']*'|"[^"]*"|`[^`]*`|\d*\.?\d+(?:[eE][+-]?\d+)?(?!\w)|\w+(?:\[\d+\])?|[<>!=]=|<>|&&|\|\||\*\*|\S"""
UNKNOWN = 0.5  # between false and true, so that `and`, `or` and `not` treat a missing value as SQL does


class Where:
    def __init__(self, text: str, source: Source) -> None:
        self.text = text
        self.columns: list[str] = []
        # A name such as g-r is one token, if the file has that column.
        odd = [name for name in source.names if re.fullmatch(r"\w+([-.]\w+)+", name)]
        odd = [rf"(?i:{re.escape(name)})(?!\w)" for name in sorted(odd, key=len, reverse=True)]
        tokens = re.findall("|".join([*odd, TOKEN]), text)
        translated = [self._translate(token, after, source) for token, after in pairwise([*tokens, ""])]
        try:
            self.tree = ast.parse(" ".join(translated), mode="eval").body
        except SyntaxError:
            raise self._refusal() from None

    def _refusal(self) -> SieveError:
        return SieveError(
            f"`where: {self.text}` is not a condition that skysieve knows. Use comparisons, and, or, not, in, "
            "arithmetic, abs, sqrt and log10, with text in quotes and unusual column names in backticks."
        )

    def _translate(self, token: str, after: str, source: Source) -> str:
        if token.lower() in SPELLINGS:
            return SPELLINGS[token.lower()]
        if token[0] in "'\"" and len(token) > 1:
            return repr(token[1:-1])
        if after == "(" and token[0].isalpha():
            return token
        if not re.match(r"[\w`]", token) or re.fullmatch(r"[\d.]+([eE][+-]?\d+)?", token):
            return token
        parts = resolve(source, token.strip("`"))
        self.columns += parts
        return "(" + " - ".join(f"c{self.columns.index(part)}" for part in parts) + ")"

    def keep(self, numbers: Callable[[str], Array], labels: Callable[[str], Array]) -> Array:
        """True where the condition is known to hold."""

        def as_label(node: ast.expr) -> bool:
            exact = isinstance(node, ast.Constant) and isinstance(node.value, int) and abs(node.value) > 2**53
            return exact or isinstance(node, ast.Constant) and isinstance(node.value, str)

        def compare(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Array:
            if isinstance(op, ast.In | ast.NotIn):
                items = right.elts if isinstance(right, ast.List | ast.Tuple) else [right]
                found = reduce(np.maximum, [compare(left, ast.Eq(), item) for item in items])
                return found if isinstance(op, ast.In) else 1 - found
            left, right = (right, left) if as_label(left) and isinstance(op, ast.Eq | ast.NotEq) else (left, right)
            if as_label(right) and isinstance(left, ast.Name) and isinstance(op, ast.Eq | ast.NotEq):
                cells, wanted = labels(self.columns[int(left.id[1:])]), label(ast.literal_eval(right)) or ""
                spellings = {each for each in set(cells) if each and each.casefold() == wanted.casefold()}
                wanted = spellings.pop() if len(spellings) == 1 else wanted
                return np.where(cells == np.array(None), UNKNOWN, OPERATORS[type(op)](cells, wanted))
            a, b = value(left), value(right)
            return np.where(np.isnan(a) | np.isnan(b), UNKNOWN, OPERATORS[type(op)](a, b))

        def truth(node: ast.expr) -> Array:
            match node:
                case ast.BoolOp(op, values):
                    return reduce(OPERATORS[type(op)], map(truth, values))
                case ast.UnaryOp(ast.Not(), operand):
                    return 1 - truth(operand)
                case ast.Compare(left, ops, rights):
                    return reduce(np.minimum, map(compare, [left, *rights], ops, rights))
                case ast.Name():
                    return compare(node, ast.NotEq(), ast.Constant(0))
            raise self._refusal()

        def value(node: ast.expr) -> Any:
            match node:
                case ast.Constant(int() | float() as constant):
                    return float(constant)
                case ast.Name(name):
                    return numbers(self.columns[int(name[1:])])
                case ast.BinOp(left, op, right):
                    return OPERATORS[type(op)](value(left), value(right))
                case ast.UnaryOp(op, operand):
                    return OPERATORS[type(op)](value(operand))
                case ast.Call(ast.Name(name), [argument], []):
                    return FUNCTIONS[name](value(argument))
            raise self._refusal()

        try:
            with np.errstate(all="ignore"):
                return truth(self.tree) == 1
        except (KeyError, TypeError):
            raise self._refusal() from None
