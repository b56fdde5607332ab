"""The tables that the commands write."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.report.spreadsheet import BLOCK_CELLS, Block, inert, write_csv
from plsflow.report.values import as_text
from plsflow.report.workbook import is_workbook, write_workbook
from plsflow.solvers.arrays import row_blocks

_MEASURES = ("predicted", "lower", "upper", "t2", "q", "in_domain", "status")


def write_predictions(dataset: xr.Dataset, target: Path | TextIO) -> None:
    """One row per sample and response. A class response's prediction is the class's name."""
    dataset = dataset.transpose("sample", "response", ...)
    responses = dataset["response"].values
    by_sample = {key: dataset[key].values for key in ("sample", "file", "scans") if key in dataset}
    named = dataset["predicted_class"].values if "predicted_class" in dataset else np.empty(0)
    measures = [*_MEASURES, *["probability"] * ("probability" in dataset)]

    def blocks() -> Iterator[Block]:
        count = dataset.sizes["sample"]
        for rows in row_blocks(count, len(responses) * len(_MEASURES), BLOCK_CELLS):
            block = {name: dataset[name].values[rows].ravel() for name in measures}
            if named.size:
                names = named[rows].ravel().astype(object)
                block["predicted"] = np.where(names != "", names, block["predicted"])
            block |= {key: np.repeat(own[rows], len(responses)) for key, own in by_sample.items()}
            yield block | {"response": np.tile(responses, len(by_sample["sample"][rows]))}

    header = ["sample", "response", *list(by_sample)[1:], *measures]
    if isinstance(target, Path) and is_workbook(target):
        write_workbook(pd.concat(map(pd.DataFrame, blocks()))[header], target)
    else:
        write_csv(target, header, blocks(), [*by_sample.values(), responses, named.flat])


def write_table(table: pd.DataFrame, target: Path | TextIO) -> None:
    """As CSV or, if the path ends in .xlsx, as a workbook."""
    if isinstance(target, Path) and is_workbook(target):
        write_workbook(table, target)
    else:
        texts = table.select_dtypes(exclude="number").to_numpy().flat
        write_csv(target, list(table.columns), [table.map(inert)], [texts])


def write_preprocessed(arrays: Mapping[str, xr.DataArray], path: Path) -> None:
    """One row per response and sample, empty where that response's recipe drops the variable."""
    labels = {name: as_text(array["variable"].values) for name, array in arrays.items()}
    widest_first = sorted(labels.values(), key=len, reverse=True)
    variables = pd.unique(np.concatenate(widest_first))

    def blocks() -> Iterator[pd.DataFrame]:
        for name, array in arrays.items():
            for rows in row_blocks(len(array), len(variables), BLOCK_CELLS):
                samples = [inert(sample) for sample in array["sample"].values[rows].tolist()]
                front = pd.DataFrame({"sample": samples, "response": inert(name)})
                values = pd.DataFrame(array.values[rows], columns=labels[name])
                yield pd.concat([front, values.reindex(columns=variables)], axis=1)

    texts = [arrays, *(array["sample"].values for array in arrays.values())]
    write_csv(path, ["sample", "response", *variables], blocks(), texts)
