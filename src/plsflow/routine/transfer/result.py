"""What a transfer returns."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from plsflow import __version__, storage
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import model_id, model_tree, root_facts, with_facts
from plsflow.report.wording import amount, number, printable
from plsflow.routine.transfer.correcting import NO_CORRECTION, Transferred
from plsflow.routine.transfer.standards import Standards


@dataclass(frozen=True, repr=False, eq=False)
class Transfer:
    """`model` is for `predict` and `save`. `summary` says what was chosen, and what to expect.

    The key `transfer` carries the run's `average` along, which has its own part of the summary.
    """

    model: xr.DataTree
    summary: dict[str, Any]
    average: xr.DataTree | None = None

    def write(self, folder: str | PathLike[str], provenance: dict[str, Any] | None = None) -> None:
        """Write model.nc, any average.nc, and transfer.json."""
        folder = Path(folder).expanduser()
        provenance = provenance or {"versions": {"plsflow": __version__}}
        storage.save(self.model, folder / "model.nc", provenance)
        if self.average is not None:
            storage.save(self.average, folder / "average.nc", provenance)
        with storage.replacing(folder / "transfer.json") as path:
            path.write_text(json.dumps(self.summary, indent=2, ensure_ascii=False) + "\n", "utf-8")

    def __repr__(self) -> str:
        lines = [*_described(self.summary)]
        if self.average is not None:
            lines += ["", "The average:", *_described(self.summary["average"])]
        return "\n".join(map(printable, lines))


def _described(summary: dict[str, Any]) -> Iterator[str]:
    for name, own in summary["responses"].items():
        yield f"{name}: {own['chosen']}, from {own['standards']:,} standards."
        if own["chosen"] == NO_CORRECTION.label:
            yield "  No correction gains enough for these standards to be sure of it."
        if own["rmse"] is not None:
            after, before = (amount(own[key], own["units"]) for key in ("rmse", "rmse_before"))
            yield f"  Expect an RMSE of {after}. On the first instrument it was {before}."
            yield from (f"{number(rmse):>12}  {way}" for way, rmse in own["tried"].items())
        if own["verdict"] not in (None, "predictive"):
            yield f"  Verdict: {own['verdict']}."


def transfer_of(
    parent: xr.DataTree,
    found: list[tuple[Model, Transferred]],
    standards: Standards,
    notes: list[str],
) -> Transfer:
    """From each response's old model and its new one."""
    known = root_facts(parent)
    models = [
        replace(
            own.model,
            input_axis=standards.axis,
            corrections=own.model.corrections + standards.regridding,
        )
        for _, own in found
    ]
    ways = {str(old.response): own.way for old, own in found}
    tree = with_facts(model_tree(models), **known | {"parent": model_id(parent), "transfer": ways})
    responses = {}
    for old, own in found:
        before, after = old.expected_error, own.model.expected_error
        responses[str(old.response)] = {
            "chosen": own.way,
            "standards": len(own.residuals),
            "rmse": after.rmse if after else None,
            "rmse_before": before.rmse if before else None,
            "tried": own.tried,
            "verdict": own.model.verdict,
            "units": known.get("units", {}).get(old.response),
        }
    told = list(dict.fromkeys(standards.notes + notes))
    ids = {"model": model_id(tree), "parent": model_id(parent)}
    return Transfer(tree, ids | {"responses": responses, "notes": told})
