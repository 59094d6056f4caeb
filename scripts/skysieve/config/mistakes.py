"""Put what pydantic finds wrong with a config in the user's terms."""

import re
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from skysieve.core.errors import SieveError, suggest

KINDS = {"model": "a mapping", "dict": "a mapping", "list": "a list", "string": "text", "int": "a whole number"}
KINDS |= {"float": "a number", "bool": "true or false"}


def _section_in(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _keys_beside(section: Any, path: tuple[Any, ...]) -> list[str]:
    """The keys of the section that the path ends in. A name of the user's, or an index, follows each collection."""
    skip = False
    for step in path[:-1]:
        if not skip and step in section.model_fields:
            annotation = section.model_fields[step].annotation
            section = _section_in(annotation)
            skip = annotation is not section
        else:
            skip = False
    return list(section.model_fields)


def _place(path: tuple[Any, ...]) -> str:
    """pydantic also lists the member of a union that it tried."""
    steps = [str(step) for step in path if not re.search(r"[\[(]|^(bool|int|float|str)$", str(step))]
    return ".".join(steps) or "the top level"


def _message(section: type[BaseModel], error: Any) -> str:
    kind, path, value, limits = error["type"], error["loc"], error["input"], error.get("ctx", {})
    if kind in ("extra_forbidden", "invalid_key"):
        return f"Unknown key '{path[-1]}' in {_place(path[:-1])}. {suggest(path[-1], _keys_beside(section, path))}"
    if kind == "missing":
        return f"In {_place(path[:-1])}, the key '{path[-1]}' is required."
    if kind == "literal_error":
        return f"{_place(path)} cannot be '{value}'. {suggest(value, re.findall(r'[a-z_]{3,}', limits['expected']))}"
    if kind == "too_long":
        return f"{_place(path)} has {len(value):,} entries, and the limit is {limits['max_length']:,}."
    if kind == "too_short":
        return f"{_place(path)} is empty."
    if kind == "value_error":
        return f"In {_place(path)}: {limits['error']}"
    if wanted := re.fullmatch(rf"({'|'.join(KINDS)})_(type|parsing|from_float)", kind):
        return f"{_place(path)} must be {KINDS[wanted[1]]}, not {value!r:.80}."
    return f"{_place(path)}{error['msg'].removeprefix('Input').removeprefix('String')}, but is {value!r:.80}."


def checked[Keys: BaseModel](section: type[Keys], written: Any) -> Keys:
    try:
        return section.model_validate(written)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the cause. Of a union, the deepest fault is.
        first = min(error.errors(), key=lambda each: (each["type"] != "extra_forbidden", -len(each["loc"])))
        raise SieveError(_message(section, first)) from None
