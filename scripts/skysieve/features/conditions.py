"""
Decide what each `&`, `|` and `~` of a row filter means. Between whole numbers they work on bits, and bind more
tightly than a comparison, as in SQL. Between conditions they are `and`, `or` and `not`.
"""

import re
from collections.abc import Callable
from itertools import takewhile

Kind = Callable[[str], str]  # of a column's token: "truth" if it is only ever 0 or 1, else "whole" or "real"
Item = str | list["Item"]  # a token, or what a pair of brackets holds

WORDS = {"&": "and", "|": "or"}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "in", "not in")
LOGIC = ("and", "or", "not")


def _nest(tokens: list[str]) -> list[Item]:
    stack: list[list[Item]] = [[]]
    for token in tokens:
        if token == "(":
            stack.append([])
        elif token == ")" and stack[1:]:
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(token)
    if stack[1:]:
        raise SyntaxError("a bracket is left open")
    return stack[0]


def _flat(items: list[Item]) -> list[str]:
    return [token for item in items for token in ([item] if isinstance(item, str) else ["(", *_flat(item), ")"])]


def _columns(items: list[Item]) -> list[str]:
    return [token for token in _flat(items) if re.fullmatch(r"c\d+", token)]


def _compares(items: list[Item]) -> bool:
    return any(token in COMPARISONS or token in LOGIC for token in _flat(items))


def _up_to_comparison(items: list[Item]) -> list[Item]:
    return list(takewhile(lambda item: item not in COMPARISONS, items))


def _on_bits(left: list[Item], right: list[Item], kind: Kind) -> bool:
    """`left` and `right` run from the operator to the next logical one."""
    a, b = _up_to_comparison(left[::-1]), _up_to_comparison(right)
    if _compares(a) or _compares(b) or (_compares(left) and _compares(right) and _columns(left) and _columns(right)):
        return False
    if not _columns(left) or not _columns(right):  # in `flags & 4 != 0`, `4 != 0` is no condition
        return True
    if not _columns(a) or not _columns(b):  # in `r < 18 & good`, the 18 belongs to the comparison
        return False
    return all(kind(column) == "whole" for column in _columns(a) + _columns(b))


def _settle_run(run: list[Item], kind: Kind) -> list[Item]:
    """A stretch with no `and`, `or` or `not` in it."""
    operands: list[list[Item]] = [[]]
    for item in run:
        operands.append([]) if item in ("&", "|") else operands[-1].append(item)
    operators = [str(item) for item in run if item in ("&", "|")]
    clauses, words = [operands[0]], []
    for operator, operand in zip(operators, operands[1:], strict=True):
        if _on_bits(clauses[-1], operand, kind):
            clauses[-1] += [operator, *operand]
        else:
            words.append(WORDS[operator])
            clauses.append(operand)
    result: list[Item] = []
    for clause, word in zip(clauses, [*words, ""], strict=True):
        # Only in the operand of another bit operator is ~ one too.
        on_bits = any(item in ("&", "|") for item in clause) and not _compares(clause[1:2])
        result += ["not", *clause[1:], word] if clause[:1] == ["~"] and not on_bits else [*clause, word]
    return result[:-1]


def _settle(items: list[Item], kind: Kind) -> list[Item]:
    result: list[Item] = []
    run: list[Item] = []
    for item in [*items, "or"]:
        if item in LOGIC:
            result += [*_settle_run(run, kind), item]
            run = []
        else:
            run.append(item if isinstance(item, str) or not _columns(item) else _settle(item, kind))
    return result[:-1]


def as_python(tokens: list[str], kind: Kind) -> str:
    """Columns are the tokens c0, c1 and so on."""
    return " ".join(_flat(_settle(_nest(tokens), kind)))
