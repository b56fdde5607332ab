"""The config's `report` key."""

import datetime
from typing import Literal

from pydantic import Field

from plsflow.settings import Settings


class ReportOptions(Settings):
    title: str | None = None
    """The page's heading. By default the dataset's name."""
    author: str | None = None
    """Who made the calibration, for the audit block."""
    date: str | datetime.date | None = None
    """The date for the audit block. It is never taken from the clock, so reruns stay the same."""
    units: dict[str, str] = Field(default_factory=dict)
    """The units of each response, as in `{fat: "%"}`."""
    axis_label: str | None = None
    """What the axis of the spectra or time courses measures, as in `Wavelength (nm)`."""
    signal_label: str | None = None
    """What the predictors' values measure, as in `Absorbance`."""
    colour_by: str | None = None
    """What colours the scores: a column's name, `group`, `file` or `set` (training and test)."""
    figure_format: Literal["svg", "pdf", "png"] = "svg"
    """The format of the files in figures/."""
