"""The base of every settings model."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from plsflow.errors import InputError, listing, suggestion

_Item = TypeVar("_Item")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


# Not a `type` statement, which would get an entry in the config's schema for each kind of item.
OneOrMore = Annotated[list[_Item], BeforeValidator(_as_list)]


class Settings(BaseModel):
    """Frozen options that refuse unknown keys."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known and key not in cls.model_fields:
                    mend = suggestion(str(key), known) if known else "This takes no options."
                    raise ValueError(f'unknown key "{key}". {mend}')
        elif isinstance(given, str | int | float | list):
            keys = listing((field.alias or name for name, field in cls.model_fields.items()), 8)
            raise PydanticCustomError(
                "named_options", "Write options as {key: value}, with keys such as " + keys
            )
        return given

    @classmethod
    def parse(cls, given: Any, place: str = "") -> Self:
        """Validate, and turn the first fault into one message that starts with its place."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = error.errors()
            # Our own sentences say more than pydantic's "not this branch of the union".
            fault = next((f for f in faults if f["type"] == "value_error"), faults[0])
            key = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
            if fault["type"] == "value_error":
                cause = fault["msg"].removeprefix("Value error, ")
            elif fault["type"] == "missing":
                cause = "this key is required. Add it."
            else:
                cause = f"{fault['input']!r} does not fit. {fault['msg']}."
            where = ", ".join(part for part in (place, key) if part)
            raise InputError(f"{where}: {cause}" if where else cause) from None
