"""YAML that keeps what was typed: `007`, `no` and `1.50` may be an id or a column's name."""

import re
from pathlib import Path
from typing import Any

import chardet
import yaml

from plsflow.errors import InputError


class _Loader(yaml.SafeLoader):
    """Leaves doubtful scalars as text, which the settings models convert where a number is due."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f'"{key.value}" is given twice'
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]*",
    "float": r"-?(0|[1-9][0-9]*)\.([0-9]*[1-9]|0)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def parse_yaml(text: str, place: str) -> Any:
    """The value that the text spells."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{place}{line}: {error.problem}. Correct the YAML: indent with spaces, "
            "and put 'single quotes' around text with symbols in it."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{place}: this is not YAML text. Save it as plain text.") from None


def parse_value(text: str, place: str) -> Any:
    """One option from a cell or the command line, where `,` or `#3` must stay as they are."""
    structured = text.startswith(("[", "{")) or text.casefold() in ("true", "false")
    return parse_yaml(text.lower() if text.isalpha() else text, place) if structured else text


def read_text(path: Path) -> str:
    """A text file's contents, in whatever encoding it was saved."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Correct the path.") from None
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    found = chardet.detect(data, include_encodings=encodings, max_bytes=len(data) + 1)
    if found["encoding"] is None:
        raise InputError(f"{path}: this is not text. Save it as plain text.")
    return data.decode(found["encoding"], errors="replace")


def read_yaml(path: Path) -> dict[str, Any]:
    """The keys of a config file."""
    # Text pasted from a web page brings no-break spaces, which YAML does not take for spaces.
    keys = parse_yaml(read_text(path).replace("\N{NO-BREAK SPACE}", " "), str(path))
    if not isinstance(keys, dict):
        raise InputError(f"{path}: this holds no `key: value` lines. `plsflow init` writes some.")
    return keys
