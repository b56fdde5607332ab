"""The config's `accept` key: how good a response's predictions must be."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from plsflow.settings import Settings


class Limits(Settings):
    """In the response's units."""

    rmse: PositiveFloat | None = None
    """The largest root mean square error."""
    sep: PositiveFloat | None = None
    """The largest standard deviation of the errors."""
    bias: PositiveFloat | None = None
    """The largest bias, of either sign."""
    accuracy: Annotated[float, Field(gt=0, le=1)] | None = None
    """For classes, the least share of samples that are classed correctly."""


def meets(figure: str, value: float, limit: float) -> bool:
    """`figure` is one of the keys of `Limits`."""
    return value >= limit if figure == "accuracy" else abs(value) <= limit
