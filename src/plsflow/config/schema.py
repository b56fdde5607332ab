"""The config's JSON schema. `make schema` saves it for editors and the workflow catalog."""

import json
from typing import Any

from pydantic import create_model

from plsflow.config.families import FAMILY_KEYS
from plsflow.config.model import Config, Dataset


def schema() -> dict[str, Any]:
    """The schema of a config file."""
    whole = create_model(
        "Config", __base__=Config, __doc__=Config.__doc__, datasets=(dict[str, Dataset], ...)
    ).model_json_schema()
    dataset = whole["$defs"]["Dataset"]
    for key, description in FAMILY_KEYS.items():
        dataset["properties"][key] = {"type": "string", "description": description}
    # A sample sheet may supply any key, so nothing is required beside it.
    del dataset["required"]
    dataset["anyOf"] = [
        {"required": keys}
        for keys in (["file", "responses"], ["each_file", "responses"], ["each_row"])
    ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **whole}


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
