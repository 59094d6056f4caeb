"""A match's account in words. Nothing heavy is imported here: the Snakefile reads it."""

from collections.abc import Iterator
from typing import Any


def match_line(found: dict[str, Any]) -> str:
    share = found["matched"] / max(found["rows"], 1)
    line = f"{found['name']}: {found['matched']:,} of {found['rows']:,} rows ({share:.1%})"
    if not found["radius"]:
        return f"{line} have a counterpart by {' = '.join(found['on'])}."
    line += f" have a counterpart within {found['radius']:g}″"
    line += f", at a median of {found['median_separation']:.2g}″" if found["matched"] else ""
    return line + (f"; shifted positions find one {found['chance']:.2%} of the time." if found["usable"] else ".")


def match_notes(found: dict[str, Any]) -> Iterator[str]:
    start = f"In the match with {found['name']},"
    if found["matched"] <= 2 * (found.get("chance") or 0) * found["usable"]:
        cause = "Check the positions, their units and `radius`" if found["radius"] else "Check the key"
        how = "chance alone would give half of the pairs or more" if found["matched"] else "no row has a counterpart"
        yield f"{start} {how}. {cause}: it used {', '.join(found['on'])}."
    if unusable := found["rows"] - found["usable"]:
        yield f"{start} {unusable:,} rows have no {'position' if found['radius'] else 'key'}."
    if found.get("ambiguous"):
        yield f"{start} {found['ambiguous']:,} rows have a key that it repeats. Each got the first row with that key."
