"""The one error that users see, and help with wording it."""

import difflib
import re
from collections.abc import Iterable

ERROR = "skysieve error: "


class SieveError(Exception):
    """A fault in the user's input or set-up. Shown as a message, with no traceback."""


class NoColumn(SieveError):
    """A table lacks a column. Another table of the same file may have it."""


def listing(names: Iterable[object], most: int = 12) -> str:
    shown = [str(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_case = {str(each).casefold(): each for each in known}
    near = difflib.get_close_matches(str(name).casefold(), by_case, n=1, cutoff=0.5)
    return f"Did you mean '{by_case[near[0]]}'?" if near else f"Choose from: {listing(by_case.values(), 30)}."


def redact(text: str) -> str:
    """Remove the user name, password and query string from every address in the text."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(r"((?:://|url: /)[^\s?'\"]*)\?[^\s'\"]*", r"\1", text)
