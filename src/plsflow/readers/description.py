"""The text that `plsflow inspect` prints."""

import textwrap

import numpy as np
import xarray as xr

from plsflow.errors import counted, listing
from plsflow.metadata import facts, notes

_WIDTH = 100


def description(dataset: xr.Dataset) -> str:
    """The size, the layout, each response and the notes."""
    known = facts(dataset)
    rows = [(label, text) for label, text in known.get("layout", [])]
    rows.append(("Samples", listing(dataset["sample"].values, most=4)))
    if "test" in dataset.coords:
        rows.append(("Test set", counted(int(dataset["test"].sum()), "sample")))
    for name, values in zip(dataset["response"].values, dataset["Y"].values.T, strict=True):
        present = values[~np.isnan(values)]
        if labels := known.get("classes", {}).get(name):
            sizes = (f"{label} ({(present == code).sum():,})" for code, label in enumerate(labels))
            summary = f"classes {', '.join(sizes)}"
        else:
            span = f" from {present.min():g} to {present.max():g}" if present.size else ""
            summary = f"{counted(present.size, 'value')}{span}"
        rows.append(("Response", f"{name}: {summary}"))
    shown = tuple(f"{text}." for label, text in rows if label.endswith("left out"))
    rows += [("Note", note) for note in notes(dataset) if not note.endswith(shown)]

    margin = max(len(label) for label, _ in rows) + 4
    samples, variables = dataset["X"].shape
    size = f"{counted(samples, 'sample')} x {counted(variables, 'predictor')}"
    title = f"{known.get('file', 'data')}: {size}"
    lines = (
        textwrap.fill(
            text, _WIDTH, initial_indent=f"  {label}".ljust(margin), subsequent_indent=" " * margin
        )
        for label, text in rows
    )
    return "\n".join([title, *lines])
