"""What `calibrate` returns."""

# So that `inspect.signature` works, though some of the types are imported only for checking.
from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import xarray as xr

from plsflow import storage
from plsflow.analysis.splits import Splits
from plsflow.errors import InputError, suggestion
from plsflow.report import write_report
from plsflow.report.chosen import write_chosen
from plsflow.report.options import ReportOptions
from plsflow.report.overview import LEGEND, result_rows, results_table, warnings_text
from plsflow.report.summary import summary_of
from plsflow.report.tables import write_predictions
from plsflow.results import Results
from plsflow.results.response import ResponseResults
from plsflow.running.fingerprints import software
from plsflow.running.layout import folder_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from plsflow.routine.checking import Check
    from plsflow.routine.transfer.result import Transfer


@dataclass(frozen=True, repr=False, eq=False)
class Calibration:
    """`model` and `average` are for `predict` and `save`, and `model` for `diagnose` too.

    `results` holds all that the report draws, and `new_samples` the predictions of each file under
    the key `predict`. `checks` and `transfers` have the results of `check` and `transfer`.
    """

    results: Results
    model: xr.DataTree
    average: xr.DataTree | None
    splits: Splits
    name: str
    config: dict[str, Any]
    inputs: dict[str, str]
    options: ReportOptions
    new_samples: dict[str, xr.Dataset] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)
    transfers: dict[str, Transfer] = field(default_factory=dict)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As in summary.json."""
        return summary_of(self.results, self.options)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """As in candidates.csv."""
        from plsflow.report.exports import candidates_table

        return candidates_table(self.results)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """As in predictions.csv."""
        from plsflow.report.exports import predictions_table

        return predictions_table(self.results)

    def response(self, name: str) -> ResponseResults:
        """All that was found of one response, as named fields."""
        by_name = {own.name: own for own in self.results.responses}
        if name not in by_name:
            raise InputError(f'There is no response "{name}". {suggestion(name, by_name)}')
        return by_name[name]

    def plot(self, key: str, response: str | None = None, ax: Axes | None = None) -> Axes:
        """One of the report's figures, such as "predicted", "scores" or "vip"."""
        from plsflow.report.figures import plot

        return plot(self.results, self.options, key, response, ax)

    def write(self, folder: str | PathLike[str]) -> None:
        """Write the report, the models and the tables, as a run does."""
        folder = Path(folder).expanduser()
        provenance = {
            "versions": software("report"),
            "inputs": self.inputs,
            "settings": self.config,
        }
        write_report(self.results, folder, self.name, self.config, provenance, self.options)
        write_chosen(self.results, self.config, Path.cwd(), folder, folder / "chosen.yaml")
        storage.save(self.model, folder / "model.nc", provenance)
        if self.average is not None:
            storage.save(self.average, folder / "average.nc", provenance)
        for name, predictions in self.new_samples.items():
            with storage.replacing(folder / "new_samples" / f"{folder_name(name)}.csv") as path:
                write_predictions(predictions, path)
        for name, check in self.checks.items():
            check.write(folder / "checks" / folder_name(name))
        for name, transfer in self.transfers.items():
            transfer.write(folder / "transfers" / folder_name(name), provenance)

    def __repr__(self) -> str:
        return results_table({self.name: self.summary})

    def _repr_html_(self) -> str:
        rows = pd.DataFrame(result_rows(self.summary))
        table = rows.loc[:, (rows != "").any()].to_html(index=False, border=0)
        lines = [LEGEND] * bool(self.results.responses)
        lines += warnings_text({self.name: self.summary}).splitlines()
        return f"{table}<p>{'<br>'.join(map(escape, lines))}</p>"
