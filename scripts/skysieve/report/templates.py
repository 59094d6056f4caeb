"""Render a page. Everything is escaped, so users' text stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skysieve.core.files import write_text


def render(template: str, out: Path, **values: Any) -> None:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    write_text(out, environment.get_template(template).render(values))
