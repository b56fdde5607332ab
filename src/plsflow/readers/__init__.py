"""Users' files in, one labelled dataset out. NumPy and xarray load on first use."""

# So that `inspect.signature` works, though some of the types are imported only for checking.
from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plsflow.readers.options import ReadOptions

if TYPE_CHECKING:
    import numpy.typing as npt
    import xarray as xr

__all__ = ["ReadOptions", "describe", "read", "read_dataset", "read_new"]


def read(path: str | Path | Sequence[str | Path], **options: Any) -> xr.Dataset:
    """Read X(sample, variable) and Y(sample, response), with a dataset's config options."""
    given = {key: value for key, value in options.items() if value is not None}
    return read_dataset(ReadOptions.parse({"file": path, **given}))


def read_dataset(options: ReadOptions) -> xr.Dataset:
    """Read the dataset that the options describe."""
    from plsflow.readers.dataset import build

    return build(options)


def read_new(
    path: str | Path,
    variables: npt.NDArray[Any],
    responses: list[str],
    options: dict[str, Any] | None = None,
    asked: dict[str, Any] | None = None,
) -> xr.Dataset:
    """Read new samples for a model with these variables, and any of its responses.

    The training file's `options` are used if they suit this file. Those `asked` for always are.
    """
    from plsflow.readers.new_samples import build_new

    return build_new(Path(path), variables, responses, options or {}, asked or {})


def describe(dataset: xr.Dataset) -> str:
    """How the file was understood, as text for a terminal."""
    from plsflow.readers.description import description

    return description(dataset)
