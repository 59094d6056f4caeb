"""Write docs/configuration.md from the config schema and the table of models. A test keeps them in step."""

import json
from pathlib import Path

from skysieve.models.table import MODELS
from skysieve.planning.schema import resource

PAGE = Path(__file__).with_name("configuration.md")
SECTIONS = {
    "study": "A study: `studies.<name>`",
    "source": "A source: in `data` or `test_data`",
    "split": "`split`",
    "operating_point": "`operating_point`",
    "survey": "A catalogue to score: `apply_to.<name>`",
    "model": "A model: `models.<name>`",
}
OPENING = """# Configuration

<!-- Written by docs/make_reference.py. Edit resources/config.schema.yaml, and run that. -->

The workflow reads the file given with `--configfile`, or else `config.yaml` in the working folder, or else the
built-in studies. Relative paths start at the working folder. An unknown key, model or parameter stops the run
before any fit.
"""
MODEL_KEYS = """Every other key is a parameter of the estimator, and a list is an axis of the grid: write
`hidden_layer_sizes: [[64, 64]]` for one network of two layers. `{}` takes the default grid, and any parameter
replaces it. Classes are numbered from 0 for `class_weight`, and a `random_state` is 0 unless you set it.
"""


def cell(value):
    return f"`{json.dumps(value)}`"


def keys(title, schema):
    yield f"\n## {title}\n\n| key | meaning | default |\n| --- | --- | --- |"
    for key, each in schema["properties"].items():
        default = cell(each["default"]) if each.get("default") not in (None, "", [], {}) else ""
        yield f"| `{key}` | {each['description']} | {'required' if key in schema.get('required', ()) else default} |"


def lines():
    schema = resource("config.schema.yaml")
    yield OPENING.rstrip()
    yield from keys("The top level", schema)
    for name, title in SECTIONS.items():
        yield from keys(title, schema["$defs"][name])
    yield f"\n{MODEL_KEYS}\n## Models\n"
    yield "| name | what | estimator | settings | default grid |\n| --- | --- | --- | --- | --- |"
    for name, model in MODELS.items():
        paths = ", ".join(f"`{path}`" for path in (model.classifier, model.regressor) if path)
        settings = model.defaults | model.classifier_defaults
        yield f"| `{name}` | {model.about} | {paths} | {cell(settings) if settings else ''} | {cell(model.grid)} |"
    yield "| `ensemble` | a weighted blend of each model's best candidate | | | |"
    yield "\nA study with no `models` uses [resources/default_models.yaml](../resources/default_models.yaml).\n"


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()), encoding="utf-8")
