"""The checks of the data on real sets: what they mend, and what they cost where all is well."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import gmean
from study_data import FOLDER

from plsflow import calibrate
from plsflow.metadata import facts
from plsflow.readers.options import ReadOptions
from plsflow.stages.ingest import ingest

_SPLITS = 3
_TEST = {"column": "held", "value": "test"}
_UNNESTED = {"permutations": 0, "nested": False}
# The last two had no part in shaping the screen.
_SPOILED = {
    "tables/tecator": "fat",
    "tables/gasoline": "octane",
    "tables/corn_m5": "protein",
    "spectra/rice_powder": "protein",
    "spectra/soil_epo0": "carbon",
}


def public_sets():
    """Each set's file, with up to three of its responses."""
    index = json.loads((FOLDER / "spectra" / "index.json").read_text("utf-8"))
    spectra = {
        f"spectra/{name}": own["responses"][: 1 if name == "idrc2002_1" else 3]
        for name, own in index.items()
        if own["study"]
    }
    return spectra | {
        "tables/tecator": ["moisture", "fat", "protein"],
        "tables/gasoline": ["octane"],
        "tables/corn_mp5": ["moisture", "oil", "protein"],
    }


def _split(name, seed):
    """The table, with a quarter of its rows or groups marked for testing."""
    table = pd.read_csv(FOLDER / f"{name}.csv", dtype={"group": str})
    units = pd.factorize(table["group"])[0] if "group" in table else np.arange(len(table))
    held = np.random.default_rng(seed).permutation(units.max() + 1)[units] % 4 == 0
    marks = pd.DataFrame({"held": np.where(held, "test", "train")})
    return pd.concat([table.iloc[:, :1], marks, table.iloc[:, 1:]], axis=1)


def _written(table, folder):
    table.to_csv(file := Path(folder) / "table.csv", index=False)
    return file


def _figures(result, key):
    return np.array([own[key] for own in result.summary["responses"].values()])


def gross_errors(name, response, folder):
    """The test error with one spoiled training row, over that without the row."""
    table, rng = _split(name, seed=100), np.random.default_rng(100)
    row = rng.choice(np.flatnonzero(table["held"] == "train"))
    axis = table.columns[pd.to_numeric(table.columns, errors="coerce").notna()]
    keys = {"responses": response, "test": _TEST, "validation": _UNNESTED}
    [without] = _figures(calibrate(_written(table.drop(index=row), folder), **keys), "rmsep")
    faults = {
        "y x 10": (response, 10 * table.loc[row, response]),
        "y = -999": (response, -999),
        "dead spectrum": (axis, 0),
        "spectrum x 100": (axis, 100 * table.loc[row, axis]),
        "a cell of -999": (rng.choice(axis), -999),
    }
    found = {"set": f"{Path(name).name}, {response}"}
    for fault, (columns, values) in faults.items():
        spoiled = table.copy()
        spoiled.loc[row, columns] = values
        summary = calibrate(_written(spoiled, folder), **keys).summary["responses"][response]
        named = any(f'"{table.iloc[row, 0]}"' in line for line in summary["attention"])
        found[fault] = f"{summary['rmsep'] / without:.2f}" + ("" if named else ", not named")
    return found


def cost(name, responses, seed, folder):
    """The test error over that with the checks off, or None where they changed nothing."""
    table = _split(name, seed)
    keys = {"file": _written(table, folder), "responses": responses, "test": _TEST}
    keys |= {"group": "group"} if "group" in table else {}
    data = ingest(ReadOptions.parse(keys))
    screened = int(data["screened"].values[~data["test"].values].any(axis=1).sum())
    grouped = bool(facts(data)["replicates"])
    if not (screened or grouped):
        return None
    off = keys | {"screen": False} | ({"group": False} if grouped and "group" not in keys else {})
    errors = [_figures(calibrate(**own, validation=_UNNESTED), "rmsep") for own in (keys, off)]
    ratio = gmean(errors[0] / errors[1])
    return {"set": Path(name).name, "split": seed, "screened": screened, "grouped": grouped} | {
        "ratio": round(ratio, 3)
    }


def without_group(name, responses, folder):
    table = pd.read_csv(FOLDER / f"{name}.csv", dtype={"group": str})
    keys = {"responses": responses, "validation": {"permutations": 0}}
    given = calibrate(FOLDER / f"{name}.csv", group="group", **keys)
    found = calibrate(_written(table.drop(columns="group"), folder), **keys)
    ratios = _figures(found, "rmse_nested") / _figures(given, "rmse_nested")
    return {
        "set": Path(name).name,
        "groups": table["group"].nunique(),
        "sets found": int(found.splits.units.max()) + 1,
        "nested error over that with the column": ", ".join(f"{own:.2f}" for own in ratios),
        "says why not": any("name the sets with" in note for note in found.summary["notes"]),
    }


def tables():
    sets = public_sets()
    with TemporaryDirectory() as folder:
        yield "One gross error", [gross_errors(*own, folder) for own in _SPOILED.items()]
        costs = [cost(*own, seed, folder) for own in sets.items() for seed in range(_SPLITS)]
        mean = gmean([own["ratio"] if own else 1 for own in costs])
        title = f"{len(sets)} clean sets, {_SPLITS} splits each: geometric mean {mean:.3f}"
        yield title, [own for own in costs if own]
        grouped = [name for name in sets if "group" in pd.read_csv(FOLDER / f"{name}.csv", nrows=0)]
        yield "Without the group column", [without_group(n, sets[n], folder) for n in grouped]
