"""HTML from the templates. Every value is escaped, so users' text stays text."""

from pathlib import Path
from typing import Any

from plsflow.errors import counted
from plsflow.report import wording

_FILTERS = ("code_apart", "fraction", "number", "p_value", "percent", "steps_in_words")


def render(template: str, path: Path, **values: Any) -> None:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {name: getattr(wording, name) for name in _FILTERS}
    environment.filters["counted"] = counted
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.get_template(template).stream(values).dump(str(path), "utf-8", "replace")
