"""Write docs/configuration.md and the config's schema from the typed keys. A test keeps them in step."""

import json
from pathlib import Path

from pydantic import BaseModel

from skysieve.config import keys
from skysieve.config.models import MODELS

PAGE = Path(__file__).with_name("configuration.md")
SCHEMA = Path(__file__).parents[1] / "resources/config.schema.json"
SECTIONS = (
    keys.Config,
    keys.Study,
    keys.Source,
    keys.Match,
    keys.Split,
    keys.OperatingPoint,
    keys.Survey,
    keys.ModelEntry,
)
OPENING = """# Configuration

<!-- Written by docs/make_reference.py. Edit scripts/skysieve/config/keys.py, and run that. -->

The workflow reads the file given with `--configfile`, or else `config.yaml` in the working folder, or else the
built-in studies. Relative paths start at the working folder. An unknown key, model or parameter stops the run
before any job. An editor can check a config against [resources/config.schema.json](../resources/config.schema.json).
"""
MODEL_KEYS = """Every other key is a parameter of the estimator, and a list is an axis of the grid: write
`hidden_layer_sizes: [[64, 64]]` for one network of two layers. `{}` takes the default grid, and any parameter
replaces it. Classes are numbered from 0 for `class_weight`, and a `random_state` is 0 unless you set it.
"""


def cell(value):
    return f"`{json.dumps(value)}`"


def default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if isinstance(value, BaseModel) or value in (None, "", [], {}) else cell(value)


def table(section):
    yield f"\n## {section.__doc__}\n\n| key | meaning | default |\n| --- | --- | --- |"
    for key, field in sorted(
        section.model_fields.items(), key=lambda item: (not item[1].is_required(), item[0] != "data")
    ):
        yield f"| `{key}` | {' '.join(field.description.split())} | {default(field)} |"


def lines():
    yield OPENING.rstrip()
    for section in SECTIONS:
        yield from table(section)
    yield f"\n{MODEL_KEYS}\n## Models\n"
    yield "| name | what | estimator | settings | default grid |\n| --- | --- | --- | --- | --- |"
    for name, model in MODELS.items():
        paths = ", ".join(f"`{path}`" for path in (model.classifier, model.regressor) if path)
        settings = model.defaults | model.classifier_defaults
        yield f"| `{name}` | {model.about} | {paths} | {cell(settings) if settings else ''} | {cell(model.grid)} |"
    yield "| `ensemble` | a weighted blend of each model's best candidate | | | |"
    yield "\nA study with no `models` uses [resources/default_models.yaml](../resources/default_models.yaml).\n"


def files():
    return {PAGE: "\n".join(lines()), SCHEMA: json.dumps(keys.Config.model_json_schema(), indent=1) + "\n"}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
