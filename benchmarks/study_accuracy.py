"""The defaults on public calibration sets: accuracy, nested error, intervals and domain."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import gmean
from study_checks import public_sets
from study_data import FOLDER, FURTHER
from study_shortcuts import without_shortcuts

import plsflow

SPLITS = 4
_AUTHORS = "the authors'"
_EXTRAPOLATION = "tables/tecator_extrapolation"
# Only their own test sets are used: later weeks, and meat beyond the calibration's range.
_SHIFTED = {
    "spectra/milk_farm": ["fat", "lactose", "protein"],
    _EXTRAPOLATION: ["moisture", "fat", "protein"],
}


def _table(name):
    if name == _EXTRAPOLATION:
        usual, beyond = _read("tables/tecator"), _read(name).assign(set="test")
        return pd.concat([usual[usual["set"] == "train"], beyond])
    return _read(name)


def _read(name):
    return pd.read_csv(FOLDER / f"{name}.csv", dtype={"group": str}, index_col=0)


def _test_rows(table, split):
    """A seeded quarter of the groups, or of the rows if there are none."""
    if split == _AUTHORS:
        return (table["set"].str.casefold() == "test").to_numpy()
    groups = pd.factorize(table["group"])[0] if "group" in table else np.arange(len(table))
    order = np.random.default_rng([2027, split]).permutation(groups.max() + 1)
    return np.isin(groups, order[: round(len(order) / 4)])


def one_split(name, responses, split):
    table = _table(name)
    test, spectrum = _test_rows(table, split), table.filter(regex=r"^[\d.]+$")
    kept = [*responses, *["group"] * ("group" in table)]
    with TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        pd.concat([table[kept].assign(held=test), spectrum], axis=1).to_csv(file)
        dataset = {
            "file": file,
            "responses": responses,
            "group": "group" if "group" in table else None,
            "test": {"column": "held", "value": "True"},
        }
        yield from _compared(Path(name).name, split, dataset)


def further_split(name, split):
    return _compared(name, split, FURTHER[name] | {"test": {"random": 0.25}, "seed": split})


def _compared(name, split, dataset):
    """A record for each response. Every error is over all test rows, screened or not."""
    default = plsflow.calibrate(**dataset, validation={"permutations": 0})
    with without_shortcuts():
        thorough = plsflow.calibrate(**dataset, validation={"permutations": 0, "nested": False})
    plain = plsflow.calibrate(
        **dataset,
        recipes={"plain": []},
        methods="pls1",
        max_components=40,
        choice="minimum",
        validation={"permutations": 0, "nested": False},
        screen=False,
        average=False,
    )
    rows = default.predictions
    for response in dataset["responses"]:
        single = default.response(response)
        test = (rows["set"][rows["response"] == response] == "test").to_numpy()
        record = {"set": name, "response": response, "split": split}
        record["plain"] = plain.response(response).performance.test.rmse
        record["thorough single"] = thorough.response(response).performance.test.rmse
        record["thorough average"] = thorough.response(response).average.performance.test.rmse
        for kind, own in {"single": single, "average": single.average}.items():
            found = own.predictions
            y, known = found.reference[test], ~np.isnan(found.reference[test])
            record |= {
                kind: own.performance.test.rmse,
                f"{kind} nested": own.performance.nested.rmse,
                f"{kind} covered": np.sum((found.lower[test] <= y) & (y <= found.upper[test])),
                f"{kind} doubted": np.count_nonzero(found.doubts[test][known]),
            }
        yield record | {"tested": known.sum(), "verdict": single.verdict.outcome}


def _by_set(records, top, bottom):
    """The geometric mean over responses of the ratio of errors, with squares pooled over splits."""
    squares = records[[top, bottom]].pow(2).groupby([records["set"], records["response"]]).mean()
    return np.sqrt(squares[top] / squares[bottom]).groupby("set").agg(gmean)


def _rows(columns):
    table = pd.DataFrame(columns)
    table = pd.concat([table, table.agg([gmean, "median", "max"])])
    table = table.rename({"gmean": "geometric mean"})
    return table.map("{:.3f}".format).reset_index(names="set").to_dict("records")


def summaries(records):
    drawn, given = records[records["split"] != _AUTHORS], records[records["split"] == _AUTHORS]
    ratios = [("single", "plain"), ("average", "plain"), ("average", "single")]
    ratios += [("single", "thorough single"), ("average", "thorough average")]
    honesty = [("single nested", "single"), ("average nested", "average")]
    for title, own, pairs in (
        (f"Test error on {SPLITS} random splits", drawn, ratios + honesty),
        ("Test error on the authors' test sets", given, ratios),
    ):
        if len(own):
            yield title, _rows({f"{a} / {b}": _by_set(own, a, b) for a, b in pairs})
    sums = drawn.groupby("set").sum(numeric_only=True)
    shares = [
        {
            "model": kind,
            "in the 95% interval": f"{sums[f'{kind} covered'].sum() / sums['tested'].sum():.1%}",
            "not ok": f"{sums[f'{kind} doubted'].sum() / sums['tested'].sum():.1%}",
            "not ok, mean of the sets": f"{(sums[f'{kind} doubted'] / sums['tested']).mean():.1%}",
        }
        for kind in ("single", "average")
    ]
    yield "Test samples of the random splits", shares


def splits_of(name):
    drawn = [] if name in _SHIFTED else range(SPLITS)
    return [*drawn, *[_AUTHORS] * ("set" in _table(name))]


def all_sets():
    return public_sets() | _SHIFTED


def tables():
    found = []
    for name, responses in all_sets().items():
        print(f"Splitting {name}", file=sys.stderr)
        for split in splits_of(name):
            found += one_split(name, responses, split)
    yield from summaries(pd.DataFrame(found))
    found = [r for name in FURTHER for split in range(SPLITS) for r in further_split(name, split)]
    yield from ((f"Further sets. {title}", rows) for title, rows in summaries(pd.DataFrame(found)))
