"""The defaults on random 75/25 splits of real data: accuracy, nested error, intervals, domain."""

import sys

import numpy as np
import pandas as pd
from study_data import EVERY, MAIN, OTHER_SPECTRA

from plsflow import calibrate

_FEWEST_ROWS_FOR_LIMITS = 60


def one_split(name, seed):
    """A record for each response."""
    dataset = EVERY[name] | {"test": {"random": 0.25}}
    default = calibrate(**dataset, validation={"permutations": 0}, seed=seed)
    once = {"permutations": 0, "nested": False}
    plain = calibrate(
        **dataset,
        recipes={"plain": []},
        validation=once,
        choice="minimum",
        seed=seed,
        methods="pls1",
    )
    test = default.results.test
    for response in default.summary["responses"]:
        found, summary = default.response(response), default.summary["responses"][response]
        y, lower, upper, in_domain = (
            getattr(found.predictions, key)[test]
            for key in ("reference", "lower", "upper", "in_domain")
        )
        yield {
            "dataset": name,
            "response": response,
            "seed": seed,
            "rows": len(test),
            "plain": plain.summary["responses"][response]["rmsep"],
            "default": summary["rmsep"],
            "nested": summary["rmse_nested"],
            "cv": summary["rmsecv"],
            "known": np.count_nonzero(~np.isnan(y)),
            "covered": np.count_nonzero((lower <= y) & (y <= upper)),
            "tested": len(y),
            "outside": np.count_nonzero(~in_domain),
        }


def _geometric_mean(values):
    return np.exp(np.log(values).mean())


def _means(records, columns):
    return records.groupby(["dataset", "response"], sort=False)[columns].mean()


def accuracy(records):
    means = _means(records, ["plain", "default"])
    means["ratio"] = means["default"] / means["plain"]
    rows = [
        (", ".join(key), f"{own.plain:.3g}", f"{own.default:.3g}", f"{own.ratio:.2f}")
        for key, own in means.iterrows()
    ]
    rows.append(("**geometric mean**", "", "", f"**{_geometric_mean(means['ratio']):.3f}**"))
    return _headed(["response", "plain PLS", "defaults", "ratio"], rows)


def honesty(records):
    errors = ["cv", "nested", "default"]
    means = _means(records, errors)
    squares = _means(records.assign(**records[errors] ** 2), errors)
    ratios = means[["cv", "nested"]].div(means["default"], axis=0)
    # A mean of small test sets' RMSEs understates the error, which pooled squares do not.
    ratios["pooled"] = np.sqrt(squares["nested"] / squares["default"])
    splits = records.groupby("dataset")["seed"].nunique()
    rows = [
        (name, splits[name], *(f"{ratio:.2f}" for ratio in _geometric_mean(own)))
        for name, own in ratios.groupby("dataset", sort=False)
    ]
    main = ratios[ratios.index.isin(list(MAIN), level="dataset")]
    for label, own in {"**the first four**": main, "**all**": ratios}.items():
        rows.append((label, "", *(f"**{ratio:.3f}**" for ratio in _geometric_mean(own))))
    header = ["dataset", "splits", "RMSECV / RMSEP", "nested / RMSEP", "the same, squares pooled"]
    return _headed(header, rows)


def limits(records):
    records = records[records["rows"] >= _FEWEST_ROWS_FOR_LIMITS]
    sums = records.groupby("dataset", sort=False)[["known", "covered", "tested", "outside"]].sum()
    sums.loc["**pooled**"] = sums.sum()
    rows = [
        (name, own.tested, f"{own.covered / own.known:.1%}", f"{own.outside / own.tested:.1%}")
        for name, own in sums.iterrows()
    ]
    return _headed(["dataset", "predictions", "in the 95% interval", "out of domain"], rows)


def _headed(header, rows):
    return [dict(zip(header, row, strict=True)) for row in rows]


def tables():
    found = []
    for name in EVERY:
        print(f"Splitting {name}", file=sys.stderr)
        for seed in range(20 if name in MAIN else 10):
            found += one_split(name, seed)
    records = pd.DataFrame(found)
    yield "Test RMSEP, 20 splits", accuracy(records[records["dataset"].isin(MAIN)])
    yield "Test RMSEP, 10 splits", accuracy(records[records["dataset"].isin(OTHER_SPECTRA)])
    yield "Validation's errors against the test error", honesty(records)
    yield "Intervals and domain", limits(records)
