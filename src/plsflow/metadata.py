"""Notes and structured facts on a dataset, in attributes that NetCDF can hold."""

# So that `inspect.signature` works, though xarray is imported only for checking.
from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

# Checking a config imports this module, and should not wait for xarray.
if TYPE_CHECKING:
    import xarray as xr


def facts(dataset: xr.Dataset) -> dict[str, Any]:
    """What the dataset says of itself."""
    return dict(json.loads(dataset.attrs.get("plsflow", "{}")))


def notes(dataset: xr.Dataset) -> list[str]:
    """Sentences that the user should read."""
    return [note for note in dataset.attrs.get("notes", "").split("\n") if note]


def attributes(sentences: Iterable[str] = (), /, **known: Any) -> dict[str, str]:
    """The attributes of a new dataset with these notes and facts."""
    once = dict.fromkeys(sentence.replace("\n", " ") for sentence in sentences)
    return {"notes": "\n".join(once), "plsflow": json.dumps(known, ensure_ascii=False)}


def annotate(dataset: xr.Dataset, sentences: Iterable[str] = (), /, **known: Any) -> xr.Dataset:
    """A shallow copy with more notes and facts."""
    return dataset.assign_attrs(attributes([*notes(dataset), *sentences], **facts(dataset) | known))
