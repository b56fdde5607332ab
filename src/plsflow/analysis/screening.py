"""Screen a dataset for gross errors: once for the final model, and again in each outer fold."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.samples import Samples, observed
from plsflow.errors import InputError
from plsflow.metadata import annotate, facts
from plsflow.solvers.arrays import Index, Mask, row_blocks
from plsflow.storage import is_one_span, row_spans
from plsflow.validation.partitions import Partition
from plsflow.validation.screen import FEWEST_ROWS, Screen

_MOST_DESCRIBED = 10
# More faulty test rows than this are no slips: the test set differs, and must be allowed to say so.
_MOST_IN_A_TEST_SET = 0.1
# Beyond this, one fold has no say in the screen, and each screen that differed would cost a pass.
_MOST_RESCREENED_ROWS = 10_000


def with_screen(data: xr.Dataset, name: str, wanted: bool) -> xr.Dataset:
    """Add `wild`, the rows whose predictors are in error, and `screened`, the values not used."""
    test, Y = data["test"].values, data["Y"].values
    rows = np.flatnonzero(~test & (data["weight"].values > 0))
    wild, wrong = np.zeros(len(Y), dtype=bool), np.zeros(Y.shape, dtype=bool)
    described: list[dict[str, Any]] = []
    screen = _learned(data, rows) if wanted else None
    if screen:
        wild, wrong = _applied(screen, data)
        for faults in (wild, *wrong.T):
            if faults[test].sum() > max(1, _MOST_IN_A_TEST_SET * test.sum()):
                faults[test] = False
        faulty = np.flatnonzero(wild | wrong.any(axis=1))
        for row in faulty[np.argsort(test[faulty], kind="stable")][:_MOST_DESCRIBED].tolist():
            findings = screen.findings(data["X"].variable[row].values, Y[row])
            described += [{"row": row, **vars(finding)} for finding in findings]
    if wild[rows].sum() > len(rows) / 2:
        raise InputError(_mostly_wild(name, data, described, int(wild[rows].sum())))
    lone = _lone_classes(data, rows[~wild[rows]]) if wanted else np.zeros_like(wrong)
    data = data.assign(
        wild=("sample", wild),
        screened=(("sample", "response"), wrong | wild[:, None]),
        lone=(("sample", "response"), lone),
    )
    return annotate(data, screen=screen is not None, findings=described)


def screens_by_level(samples: Samples, outer: Partition, levels: Index) -> tuple[Mask, Index]:
    """The distinct masks (screen, training row, response), and which one each level has.

    A row whose predictors the final screen refused is not among the training rows at any level.
    """
    final = samples.screened[samples.train]
    masks, of_level = [final], np.zeros(levels.max(initial=0) + 1, dtype=np.intp)
    if not rescreens(samples):
        return np.array(masks), of_level
    data = samples.data
    if is_one_span(data["X"]):
        data = data.assign(X=data["X"].variable.compute())
    for level in np.unique(levels[levels > 0]):
        inside = outer.trains(level - 1)
        mask = final.copy()
        if screen := _learned(data, samples.train[inside]):
            wild, wrong = _applied(screen, data)
            mask[inside] = (wrong | wild[:, None])[samples.train[inside]]
        agreeing = (k for k, own in enumerate(masks) if np.array_equal(own[inside], mask[inside]))
        of_level[level] = next(agreeing, len(masks))
        if of_level[level] == len(masks):
            masks.append(mask)
    return np.array(masks), of_level


def rescreens(samples: Samples) -> bool:
    return bool(samples.facts["screen"]) and len(samples.train) <= _MOST_RESCREENED_ROWS


def _mostly_wild(name: str, data: xr.Dataset, findings: list[dict[str, Any]], count: int) -> str:
    cell = next((own for own in findings if own["kind"] == "cell"), None)
    example = ""
    if cell:
        sample, variable = (
            data["sample"].values[cell["row"]],
            data["variable"].values[cell["column"]],
        )
        example = f', such as {cell["value"]:g} in sample "{sample}", variable "{variable}"'
    return (
        f"{name}: {count:,} samples, which is most of them, have impossible predictor"
        f" values{example}. If those stand for missing values, list them under `missing` or empty"
        " the cells. If they are right, set `screen: false`."
    )


def _learned(data: xr.Dataset, rows: Index) -> Screen | None:
    if len(rows) < FEWEST_ROWS:
        return None
    seen = observed(data, rows)
    return Screen.learn(seen, data["unit"].values[seen.index])


def _applied(screen: Screen, data: xr.Dataset) -> tuple[Mask, Mask]:
    X, Y = data["X"], data["Y"].values
    found = [
        screen.apply(block[rows], Y[span][rows])
        for span, block in ((span, X.variable[span].values) for span in row_spans(X))
        for rows in row_blocks(*block.shape)
    ]
    wild, wrong = map(np.concatenate, zip(*found, strict=True))
    return wild, wrong


def _lone_classes(data: xr.Dataset, rows: Index) -> Mask:
    """A class of one sample cannot be learned, and would only draw others to itself."""
    Y, units = data["Y"].values, data["unit"].values[rows]
    lone = np.zeros(Y.shape, dtype=bool)
    for place, name in enumerate(data["response"].values):
        if name in facts(data)["classes"]:
            sizes = pd.Series(units).groupby(Y[rows, place]).nunique()
            if np.sum(sizes > 1) >= max(2, len(sizes) / 2):
                lone[rows, place] = np.isin(Y[rows, place], sizes.index[sizes == 1])
    return lone
