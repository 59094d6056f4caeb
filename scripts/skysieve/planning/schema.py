"""Check a config against resources/config.schema.yaml, and fill in its defaults."""

import copy
import re
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from skysieve.errors import SieveError, suggest
from skysieve.layout import WORKFLOW
from skysieve.spreadsheet import PLAIN_NUMBER

KINDS = {"object": "a mapping", "array": "a list", "string": "text", "integer": "a whole number"}
KINDS |= {"number": "a number", "boolean": "true or false", "null": "empty"}
# Keys whose values are names or text, however much they look like numbers.
VERBATIM = {"sha256", "url", "target", "features", "columns", "keep", "positive", "relabel", "where", "group"}
VERBATIM |= {"path", "table", "units", "credit"}
# The parameters of estimators that are counts, for which 1e3 must be 1000 and not 1000.0.
COUNTS = (
    r"n_.*|num_.*|max_(iter|depth|rows|leaf_nodes|bin)|batch_size|random_state|min_child_samples|hidden_layer_sizes"
)


@cache
def resource(name: str) -> Any:
    return yaml.load((WORKFLOW / "resources" / name).read_bytes(), yaml.CSafeLoader)


@cache
def _whole_keys() -> set[str]:
    sections = [each for each in resource("config.schema.yaml")["$defs"].values() if "properties" in each]
    return {key for each in sections for key, kind in each["properties"].items() if "integer" in kind.get("type", ())}


def with_numbers(value: Any, key: str = "") -> Any:
    """YAML leaves 1e-3 as text, and Snakemake does the same to everything nested in --config."""
    if isinstance(value, dict):
        return {str(key): each if key in VERBATIM else with_numbers(each, str(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [with_numbers(each, key) for each in value]
    if isinstance(value, str) and re.fullmatch(PLAIN_NUMBER, value):
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, float) and value.is_integer() and (key in _whole_keys() or re.fullmatch(COUNTS, key)):
        return int(value)
    words = {"true": True, "false": False, "True": True, "False": False, "None": None}
    return words.get(value, value) if isinstance(value, str) else value


def _message(error: ValidationError) -> str:
    schema: Any = error.schema
    limit: Any = error.validator_value
    value: Any = error.instance
    place = ".".join(map(str, error.absolute_path)) or "the top level"
    match error.validator:
        case "additionalProperties":
            key = next(key for key in value if key not in schema["properties"])
            return f"Unknown key '{key}' in {place}. {suggest(key, schema['properties'])}"
        case "enum":
            return f"{place} cannot be '{value}'. {suggest(value, limit)}"
        case "type":
            kinds = " or ".join(KINDS[kind] for kind in ([limit] if isinstance(limit, str) else limit))
            return f"{place} must be {kinds}, not {value!r:.80}."
        case "maxItems":
            return f"{place} has {len(value):,} entries, and the limit is {limit:,}."
        case "maxProperties":
            return f"{place} takes only one of: {', '.join(value)}."
    return f"In {place}, {error.message}."


def validate(config: dict[str, Any]) -> None:
    errors = Draft202012Validator(resource("config.schema.yaml")).iter_errors(config)
    # A misspelt key is also a missing one, and the misspelling is the cause.
    if error := min(errors, key=lambda each: each.validator != "additionalProperties", default=None):
        raise SieveError(_message(error))


def with_defaults(value: dict[str, Any], section: str | None) -> dict[str, Any]:
    schema = resource("config.schema.yaml")
    properties = (schema["$defs"][section] if section else schema)["properties"]
    return {key: copy.deepcopy(each["default"]) for key, each in properties.items() if "default" in each} | value
