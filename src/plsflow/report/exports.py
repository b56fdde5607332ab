"""The tables beside the report."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.prediction.status import in_words
from plsflow.preprocessing.axis import Axis
from plsflow.report.candidates import ranking
from plsflow.report.flagged import flags
from plsflow.report.spreadsheet import BLOCK_CELLS, Block, write_csv
from plsflow.report.values import Values, as_text
from plsflow.report.variable_names import VariableNames
from plsflow.results import Results
from plsflow.results.response import ResponseResults
from plsflow.solvers.arrays import row_blocks

_OUTCOMES = ("reference", "predicted", "cross_validated", "nested", "average")
_DISTANCES = ("t2", "q", "dmodx", "leverage")
_PREDICTIONS = (
    *("sample", "response", "set", *_OUTCOMES[:4], "lower", "upper", "in_domain"),
    *(*_DISTANCES, "studentised", "flags", "average", "status"),
)
_VARIABLES = (
    *("jackknife_lower", "jackknife_upper", "jackknife_p", "bootstrap_lower", "bootstrap_upper"),
    *("vip", "vip_overall", "selectivity_ratio", "variable_explained"),
    *("selected", "selection_frequency", "standard_error", "t_value", "p_value", "vif"),
)


def predictions_table(results: Results) -> pd.DataFrame:
    """The rows of predictions.csv."""
    return _frame(_prediction_header(results), _predictions(results))


def candidates_table(results: Results) -> pd.DataFrame:
    """The rows of candidates.csv."""
    return _frame(_candidate_header(results), map(_candidates, results.responses))


def _frame(header: Sequence[str], blocks: Iterable[Block]) -> pd.DataFrame:
    frames = [pd.DataFrame(_known(block)) for block in blocks] or [pd.DataFrame()]
    return pd.concat(frames, ignore_index=True).reindex(columns=list(header)).infer_objects()


def _known(columns: Block) -> dict[str, Any]:
    return {name: values for name, values in columns.items() if values is not None}


def write_tables(results: Results, folder: Path) -> None:
    responses = results.responses
    names = [text for response in responses for text in (response.name, *response.classes)]
    variables: list[Iterable[Any]] = [names, results.data.axis.labels]
    excluded = [own.excluded for own in responses if own.excluded]
    typed = [texts for own in excluded for texts in (own.samples, own.reasons, own.reference)]
    write_csv(
        folder / "predictions.csv",
        _prediction_header(results),
        _predictions(results),
        [names, results.samples, *typed],
    )
    write_csv(
        folder / "coefficients.csv",
        ["response", "variable", "coefficient", "applies_to"],
        (block for response in responses for block in _equation(response)),
        variables,
    )
    write_csv(
        folder / "candidates.csv",
        _candidate_header(results),
        map(_candidates, responses),
        [names, [recipe.name for recipe in results.tried]],
    )
    if responses:
        about = _about(results, results.data.axis)
        blocks = [
            {**block, **_about(results, response.space.axis)}
            for response in responses
            for block in _variables(response)
        ]
        present = [name for name in _VARIABLES if any(name in block for block in blocks)]
        header = ["response", "variable", *about, "coefficient", *present]
        write_csv(folder / "variables.csv", header, blocks, [*variables, *about.values()])
    else:
        _write_pca(results, folder)


def _about(results: Results, axis: Axis) -> dict[str, Values]:
    """Each variable's factor and facts, under headings that no other column has."""
    names = VariableNames(axis, results.data.variable_facts)
    taken = ("response", "variable", "factor", "coefficient", *_VARIABLES)
    about = {name + " (file)" * (name in taken): own for name, own in names.facts().items()}
    return ({"factor": names.factors} if "factor" in axis.extras else {}) | about


def _sample_blocks(
    results: Results, found: SampleDiagnostics, more: Block
) -> Iterator[dict[str, Any]]:
    """What is known of each sample, with the limits that it exceeds in words."""
    distances = {name: getattr(found, name) for name in (*_DISTANCES, "studentised")}
    columns = _known({"sample": results.samples, **distances, **more})
    for rows in row_blocks(len(results.samples), len(columns), BLOCK_CELLS):
        raised = flags(found) | _known({"gross_error": more.get("gross_error")})
        exceeded = [np.where(flag[rows], f"{name} ", "") for name, flag in raised.items()]
        yield {name: values[rows] for name, values in columns.items()} | {
            "set": np.where(results.test[rows], "test", "train"),
            "flags": np.strings.rstrip(sum(exceeded[1:], exceeded[0])),
        }


def _prediction_header(results: Results) -> list[str]:
    return [*_PREDICTIONS, *["kept_together"] * (results.checks.unit is not None)]


def _predictions(results: Results) -> Iterator[Block]:
    for response in results.responses:
        columns, excluded = vars(response.predictions), _excluded(response)
        if (unit := results.checks.unit) is not None:
            columns = columns | {"kept_together": pd.Series(unit + 1).astype("Int64").array}
        if (average := response.average) and (held_out := average.predictions.held_out) is not None:
            unseen = np.where(np.isnan(held_out), average.predictions.predicted, held_out)
            columns = columns | {"average": unseen}
        staying = excluded[excluded["stays"]].set_index("sample")
        for block in _sample_blocks(results, response.space.diagnostics, columns):
            doubts = block.pop("doubts")
            block = _with_class_names(block, response, _OUTCOMES)
            block |= {"in_domain": doubts == 0, "status": in_words(doubts)}
            if len(staying):
                places = staying.index.get_indexer(block["sample"])
                for name in ("set", "reference", "status"):
                    block[name] = np.where(
                        places < 0, block[name], staying[name].to_numpy()[places]
                    )
            yield block | {"response": response.name}
        if len(apart := excluded[~excluded["stays"]]):
            block = {str(name): column.to_numpy() for name, column in apart.items()}
            block["in_domain"] = apart["in_domain"].astype("boolean").array
            if "average" not in columns:
                del block["average"]
            block = _with_class_names(block, response, ("predicted", "average"))
            yield block | {"response": response.name}


def _excluded(response: ResponseResults) -> pd.DataFrame:
    """The response's excluded rows, under the table's headings."""
    if response.excluded is None:
        return pd.DataFrame({"sample": [], "stays": np.empty(0, bool)})
    rows = pd.DataFrame(vars(response.excluded)).assign(set="excluded")
    reference = rows["reference"].where(rows["reference"] != "")
    rows["reference"] = reference if response.classes else pd.to_numeric(reference, errors="coerce")
    return rows.rename(columns={"samples": "sample", "reasons": "status"})


def _with_class_names(
    block: Block, response: ResponseResults, coded: Sequence[str]
) -> dict[str, Any]:
    names = np.array([*response.classes, np.nan], dtype=object)
    return dict(block) | {
        name: names[np.nan_to_num(block[name], nan=-1).astype(int)]
        for name in (block.keys() & coded if response.classes else ())
    }


def equation_terms(response: ResponseResults) -> tuple[Values, Values]:
    """Labels, and coefficients (variable, column), for raw data where possible."""
    assert response.equation
    if raw := response.equation.raw:
        return as_text(raw.axis.labels), raw.coefficients
    return as_text(response.space.axis.labels), response.equation.coefficients


def _equation(response: ResponseResults) -> Iterator[Block]:
    if not (equation := response.equation):
        return
    labels, coefficients = equation_terms(response)
    terms, values = ["(intercept)", *labels], [equation.intercept, coefficients]
    if equation.centroids is not None:
        terms += [f"(centre of class {label})" for label in response.classes]
        values.append(equation.centroids)
    for name, column in zip(equation.columns.tolist(), np.vstack(values).T, strict=True):
        yield {
            "response": name,
            "variable": np.array(terms, dtype=object),
            "coefficient": column,
            "applies_to": "raw data" if equation.raw else "preprocessed data",
        }


def _candidate_header(results: Results) -> list[str]:
    tuned = any((response.candidates.options != "").any() for response in results.responses)
    return [
        *("response", "rank", "recipe", "steps", "method", "components", *["options"] * tuned),
        *("cv_error", "cv_standard_error", "calibration_error"),
        *("tie", "chosen", "eligible", "outer_wins"),
    ]


def _candidates(response: ResponseResults) -> Block:
    candidates, counts = response.candidates, response.candidates.components
    columns = vars(candidates) | {
        "components": np.where(counts < 0, np.nan, counts.astype(object)),
        "chosen": np.arange(len(counts)) == candidates.chosen,
        "standings": None,
    }
    if standings := candidates.standings:
        columns |= {
            "rank": standings.place,
            "cv_error": standings.error,
            "cv_standard_error": standings.standard_error,
            "tie": standings.tie,
            "outer_wins": standings.outer_wins,
        }
    order = ranking(candidates)
    return {k: values[order] for k, values in _known(columns).items()} | {"response": response.name}


def _variables(response: ResponseResults) -> Iterator[Block]:
    arrays = dict(vars(response.importance)) if response.importance else {}
    if selection := response.selection:
        arrays |= {"selected": selection.kept, "selection_frequency": selection.frequency}
    if equation := response.equation:
        arrays["coefficient"] = equation.coefficients
        parts = {
            "jackknife_": equation.jackknife,
            "bootstrap_": equation.bootstrap,
            "": equation.least_squares,
        }
        for prefix, part in _known(parts).items():
            arrays |= {prefix + name: values for name, values in vars(part).items()}
    if not (arrays := _known(arrays)):
        return
    labels = as_text(response.space.axis.labels)
    for column, name in enumerate(equation.columns.tolist() if equation else [response.name]):
        block = {
            k: values[:, column] if np.ndim(values) == 2 else values for k, values in arrays.items()
        }
        yield block | {"response": name, "variable": labels}


def _write_pca(results: Results, folder: Path) -> None:
    pca, labels = results.pca, results.pca.space.axis.labels
    assert pca.scores is not None and pca.loadings is not None
    components = [f"PC{place + 1}" for place in range(pca.loadings.shape[1])]
    scores = dict(zip(components, pca.scores.T, strict=True))
    header = ["sample", "set", *components, *_DISTANCES, "flags"]
    blocks = _sample_blocks(results, pca.space.diagnostics, scores)
    write_csv(folder / "scores.csv", header, blocks, [results.samples])
    about = {"variable": as_text(labels)} | _about(results, pca.space.axis)
    loadings = about | dict(zip(components, pca.loadings.T, strict=True))
    write_csv(folder / "loadings.csv", list(loadings), [loadings], about.values())
