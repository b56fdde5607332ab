"""Whether models with no recipe notice samples from another instrument, or after a drift."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from study_data import CORN, GASOLINE

import plsflow
from plsflow import calibrate

_COMPONENTS = (3, 6, 10)


def _read(dataset):
    return plsflow.read(dataset["file"], responses=dataset["responses"])


def _shares_outside(dataset, X_new):
    """The lowest share among the responses, for each way to make the model."""
    chosen = calibrate(**dataset, recipes={"plain": []}, validation={"permutations": 0}).model
    predictions = {"workflow": plsflow.predict(chosen, X_new)}
    data = _read(dataset)
    for count in _COMPONENTS:
        model = plsflow.fit(data["X"], data["Y"], components=count)
        predictions[f"`fit`, {count} components"] = plsflow.predict(model, X_new)
    return {
        way: f"{float((~own['in_domain']).mean('sample').min()):.0%}"
        for way, own in predictions.items()
    }


def tables():
    corn = _shares_outside(CORN["corn_m5"], _read(CORN["corn_mp5"])["X"])
    with TemporaryDirectory() as folder:
        early = Path(folder) / "early.csv"
        pd.read_csv(GASOLINE["file"], dtype=str)[:50].to_csv(early, index=False)
        late = _shares_outside(GASOLINE | {"file": early}, _read(GASOLINE)["X"][50:])
    rows = [
        {"trained on": "corn_m5", "given": "corn_mp5", **corn},
        {"trained on": "gasoline 1-50", "given": "gasoline 51-60", **late},
    ]
    yield "Out of domain", rows
