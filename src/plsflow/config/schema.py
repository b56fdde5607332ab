"""The config's JSON schema. `make schema` saves it for editors and the workflow catalog."""

import json
from typing import Any

from pydantic import ConfigDict, Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ListSchema, StringSchema

from plsflow.config.families import FAMILY_KEYS
from plsflow.config.model import Config, Dataset


class _Document(Config):
    """A plsflow config. Paths are relative to the config file."""

    model_config = ConfigDict(title="plsflow config")

    # A run checks each dataset only after filling in what it inherits.
    datasets: dict[str, Dataset] = Field(min_length=1)  # type: ignore[assignment]
    """The datasets, by name."""


class _AsTolerant(GenerateJsonSchema):
    """Takes what the settings take: one value for a list, and a number for text."""

    def list_schema(self, schema: ListSchema) -> JsonSchemaValue:
        several = super().list_schema(schema)
        return {"anyOf": [several, several["items"]]}

    def str_schema(self, schema: StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}


def schema() -> dict[str, Any]:
    """The schema of a config file."""
    whole = _Document.model_json_schema(schema_generator=_AsTolerant)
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
