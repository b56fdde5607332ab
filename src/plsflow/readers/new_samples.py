"""Read new samples for a fitted model."""

from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from plsflow.readers import read


def build_new(path: Path, variables: Any, responses: list[str], options: Any) -> xr.Dataset:
    """The model's variables, and those of its responses that the file has."""
    present = pd.read_csv(path, nrows=0).columns
    return read(path, responses=[name for name in responses if name in present])
