"""Keep users' text from running as a formula when a spreadsheet opens our CSV."""

import re

FORMULA = r"^[=+\-@\t\r]"
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def inert(cell: object) -> object:
    risky = isinstance(cell, str) and re.match(FORMULA, cell) and not re.match(PLAIN_NUMBER, cell)
    return f"'{cell}" if risky else cell
