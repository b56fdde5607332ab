"""The real datasets of the study, by their use."""

import os
import sys
from pathlib import Path

if "PLSFLOW_REFERENCE_DATA" not in os.environ:
    sys.exit("Set PLSFLOW_REFERENCE_DATA to the folder that holds tables/ and as-saved/.")
FOLDER = Path(os.environ["PLSFLOW_REFERENCE_DATA"])


def _table(name, *responses, **options):
    return {"file": FOLDER / "tables" / f"{name}.csv", "responses": list(responses), **options}


def _saved(path, response, **options):
    return {"file": FOLDER / "as-saved" / path, "responses": [response], **options}


_CORN = ("moisture", "oil", "protein", "starch")

CORN = {name: _table(name, *_CORN) for name in ("corn_m5", "corn_mp5")}
GASOLINE = _table("gasoline", "octane")
# These had no part in designing the choice or the average.
FURTHER = {
    "beer": _saved("beer_semicolon/Beer.csv", "Extract"),
    "wood": _saved(
        "wood_samples_in_columns/spectra.csv",
        "mc",
        response_file=FOLDER / "as-saved/wood_samples_in_columns/prop.csv",
    ),
    "octane": _saved("octane_xlsx/octane.xlsx", "Octane number"),
    "coffee": _saved("coffee_barley_sheets/coffee_barley.xlsx", "% (w/w) of Barley"),
    "tablets_mat": _saved("tablets_mat/NIRdata_tablets.MAT", "active (%w/w)"),
}
