"""The tables beside the report."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from plsflow.report.results import FLAGS, Group, Response, Results, class_names
from plsflow.report.spreadsheet import BLOCK_CELLS, Block, write_csv
from plsflow.solvers.arrays import row_blocks

_OUTCOMES = ("reference", "predicted", "cross_validated", "nested")
_DISTANCES = ("t2", "q", "dmodx", "leverage")
_PER_SAMPLE = (*_OUTCOMES, "lower", "upper", "in_domain", *_DISTANCES, "studentised")
_PER_VARIABLE = (
    *("jackknife_lower", "jackknife_upper", "jackknife_p", "bootstrap_lower", "bootstrap_upper"),
    *("vip", "vip_overall", "selectivity_ratio", "variable_explained"),
    *("selected", "selection_frequency", "standard_error", "t_value", "p_value", "vif"),
)
_PER_CANDIDATE = {
    "rank": "place",
    "recipe": "candidate_recipe",
    "steps": "candidate_steps",
    "method": "candidate_method",
    "components": "candidate_components",
    **{name: name for name in ("cv_error", "cv_standard_error", "calibration_error")},
    **{name: name for name in ("tie", "chosen", "eligible", "outer_wins")},
}


def write_tables(results: Results, folder: Path) -> None:
    responses = results.responses
    names = [text for own in responses for text in (own.name, *own.classes)]
    variables: list[Iterable[Any]] = [names, results.data["variable"]]
    write_csv(
        folder / "predictions.csv",
        ["sample", "response", "set", *_PER_SAMPLE, "flags"],
        (block for own in responses for block in _predictions(results, own)),
        [names, results.samples],
    )
    write_csv(
        folder / "coefficients.csv",
        ["response", "variable", "coefficient", "applies_to"],
        (block for own in responses for block in _equation(own)),
        variables,
    )
    write_csv(
        folder / "candidates.csv",
        ["response", *_PER_CANDIDATE],
        map(_candidates, responses),
        [names, results.facts["tried"]],
    )
    if responses:
        present = [name for name in _PER_VARIABLE if any(name in own for own in responses)]
        header = ["response", "variable", "coefficient", *present]
        blocks = (block for own in responses for block in _variables(own))
        write_csv(folder / "variables.csv", header, blocks, variables)
    else:
        _write_pca(results, folder)


def _sample_blocks(results: Results, group: Group) -> Iterator[tuple[slice, Block]]:
    """What is known of each sample, with the limits that it passes in words."""
    for rows in row_blocks(len(results.samples), len(_PER_SAMPLE), BLOCK_CELLS):
        block = {name: group.part(name, rows) for name in _PER_SAMPLE if name in group}
        block["sample"] = results.samples[rows]
        block["set"] = np.where(results.test[rows], "test", "train")
        passed = [
            np.where(group.part(k, rows), f"{v} ", "") for k, v in FLAGS.items() if k in group
        ]
        block["flags"] = np.strings.rstrip(sum(passed[1:], passed[0]))
        yield rows, block


def _predictions(results: Results, response: Response) -> Iterator[Block]:
    for _, block in _sample_blocks(results, response):
        coded = [name for name in _OUTCOMES if name in block and response.classes]
        named = {name: class_names(block[name], response.classes) for name in coded}
        yield {**block, **named, "response": response.name}


def _equation(response: Response) -> Iterator[Block]:
    raw = "raw_coefficients" in response
    labels, intercepts, coefficients = response.equation
    centres = [f"(centre of class {label})" for label in response.classes]
    for column, name in enumerate(response["column"].tolist()):
        values = [intercepts[[column]], coefficients[:, column]]
        values += [response["centroids"][:, column]] if centres else []
        yield {
            "response": name,
            "variable": np.array(["(intercept)", *labels, *centres], dtype=object),
            "coefficient": np.concatenate(values),
            "applies_to": "raw data" if raw else "preprocessed data",
        }


def _candidates(response: Response) -> Block:
    order = response.ranking
    block = {k: response[v][order] for k, v in _PER_CANDIDATE.items() if v in response}
    counts = block["components"].astype(object)
    block["components"] = np.where(block["method"] == "mlr", "", counts)
    return {**block, "response": response.name}


def _variables(response: Response) -> Iterator[Block]:
    arrays = {name: response[name] for name in _PER_VARIABLE if name in response}
    arrays |= {"coefficient": response["coefficients"], "variable": response.labels()}
    for column, name in enumerate(response["column"].tolist()):
        own = {k: values[:, column] if values.ndim == 2 else values for k, values in arrays.items()}
        yield own | {"response": name}


def _write_pca(results: Results, folder: Path) -> None:
    pca = results.pca
    components = [f"PC{place + 1}" for place in range(pca["pca_loadings"].shape[1])]
    scores = (
        {**block, **dict(zip(components, pca.part("pca_scores", rows).T, strict=True))}
        for rows, block in _sample_blocks(results, pca)
    )
    header = ["sample", "set", *components, *_DISTANCES, "flags"]
    write_csv(folder / "scores.csv", header, scores, [results.samples])
    loadings = {
        "variable": pca.labels(),
        **dict(zip(components, pca["pca_loadings"].T, strict=True)),
    }
    write_csv(folder / "loadings.csv", list(loadings), [loadings], [pca["variable"]])
