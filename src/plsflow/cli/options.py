"""The options that say how to read DATA, which several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from plsflow.errors import InputError

PATH = click.Path(path_type=Path, readable=False)

settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Any other config key, such as sheet=2, decimal=, or 'missing=[n.d., <LOD]'.",
)

response_file_option = click.option(
    "--response-file",
    type=PATH,
    metavar="FILE",
    help="Another file with the responses, joined by sample id.",
)
DOUBT_STATUS = 3


def reading_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options that `dataset_keys` takes."""
    options = [
        click.option(
            "-y",
            "--response",
            "responses",
            multiple=True,
            metavar="NAME",
            help="A column to predict. Repeat it for several.",
        ),
        response_file_option,
        click.option(
            "--ignore", multiple=True, metavar="COLUMN", help="A column that is not a predictor."
        ),
        click.option(
            "--exclude",
            multiple=True,
            metavar="ID",
            help="A sample to leave out, or as ID:RESPONSE only that value. With reasons: "
            "'{a17: spilled, a40: {fat: mistyped}}'.",
        ),
        click.option(
            "--group",
            metavar="COLUMN",
            help="Rows of one group stay in one fold. Also a part of the id, as '{group}_*', or "
            "false if the rows are independent.",
        ),
        click.option(
            "--time", metavar="COLUMN", help="When each sample was taken, or false for none."
        ),
        click.option("--test", metavar="COLUMN=VALUE", help="The test rows, as in set=test."),
        settings_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def dataset_keys(settings: Sequence[str], test: str | None, **flags: Any) -> dict[str, Any]:
    """The flags that were given, as the keys of a dataset in the config."""
    keys = {key: value for key, value in flags.items() if value}
    keys |= {key: False for key in ("group", "time") if keys.get(key, "").casefold() == "false"}
    if test:
        column, value = _halves(test, "--test", "set=test")
        keys["test"] = {"column": column, "value": value}
    if "exclude" in keys:
        keys["exclude"] = [_exclusion(text, keys.get("responses", ())) for text in keys["exclude"]]
    return keys | setting_keys(settings)


def _exclusion(text: str, responses: Sequence[str]) -> Any:
    """An id may hold colons itself, so only a response's name after one has a meaning."""
    from plsflow.config.text import parse_yaml

    if text.startswith("{") and ": " in text:
        return parse_yaml(text, "--exclude")
    for response in sorted(responses, key=len, reverse=True):
        if text.casefold().endswith(f":{response.casefold()}"):
            return {text[: -len(response) - 1]: [response]}
    return text


def setting_keys(settings: Sequence[str]) -> dict[str, Any]:
    """The keys of --set. A dot reaches inside, as in validation.folds=5."""
    from plsflow.config.text import parse_value

    keys: dict[str, Any] = {}
    for setting in settings:
        dotted, text = _halves(setting, "--set", "sheet=2")
        *outer, key = dotted.split(".")
        inner = keys
        for name in outer:
            inner = inner.setdefault(name, {})
            if not isinstance(inner, dict):
                raise InputError(f'--set {setting}: "{name}" already has a value. Give only one.')
        inner[key] = parse_value(text, f"--set {dotted}")
    return keys


def _halves(text: str, flag: str, example: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise InputError(f"{flag} {text}: give a name and a value, as in {flag} {example}.")
    return name, value
