"""Whether a model predicts, and what needs the user's attention."""

from typing import Any

import numpy as np

from plsflow.errors import counted
from plsflow.models.labelling import Variables
from plsflow.solvers.arrays import Mask

SIGNIFICANCE = 0.05
_WEAK_Q2 = 0.3
# Four samples have 24 orders, so p can hardly fall to 0.05.
_FEWEST_UNITS = 4


def verdict(
    summary: dict[str, Any], variables: Variables, test: Mask, still_falling: bool, units: int
) -> dict[str, Any]:
    figures, p = summary["figures"], summary["permutation_p"]
    honest = figures.get("nested") or figures.get("cross_validated")
    if not honest:
        return {"verdict": "not validated", "attention": []}
    if "classes" in summary:
        present = np.count_nonzero(np.sum(honest["confusion"], axis=1))
        beats_mean = honest["balanced_accuracy"] > 1 / present
    else:
        beats_mean = (honest["r2"] or 0) > 0
    # Fewer than 19 shuffles cannot give p <= 0.05, so then only the best possible p is asked for.
    beats_chance = p is None or p <= max(
        SIGNIFICANCE, 1 / (1 + len(variables["shuffled_error"][1]))
    )
    if summary["method"] == "mean" or not (beats_mean and beats_chance):
        few = (
            f"{units} independent samples are too few to rule out chance, however well they fit."
            " If replicates were made independently, set `validation: {together: false}`."
        )
        return {"verdict": "no predictive model", "attention": [few] * (units <= _FEWEST_UNITS)}

    attention = []
    if "classes" not in summary and honest["r2"] < _WEAK_Q2:
        attention.append(
            f"The model is weak: it explains {honest['r2']:.0%} of the held-out samples' variance."
        )
    if still_falling:
        attention.append(
            "The cross-validated error is still falling at max_components. A higher limit may give"
            " a better model."
        )
    if "nested" not in figures:
        attention.append(
            "Nested validation is off, so the error is flattered by the choice of model."
        )
    rmsep, expected = figures["test"].get("rmse"), honest.get("rmse")
    if rmsep and expected and rmsep > 1.5 * expected:
        attention.append(
            f"The test error is {rmsep / expected:.1f} times what validation expects. The test"
            " samples may differ from the training samples."
        )
    if outside := int(np.sum(test & ~variables["in_domain"][1])):
        attention.append(outside_the_domain(outside, int(test.sum()), "test sample"))
    flagged = np.any([variables[f"{kind}_flag"][1] for kind in ("t2", "q", "residual")], axis=0)
    if flagged.any():
        attention.append(
            f"{flagged.sum():,} of {(~test).sum():,} training samples"
            f" {'passes' if flagged.sum() == 1 else 'pass'} a 99% limit, where chance alone would"
            " flag about 3%. None was removed."
        )
    return {"verdict": "predictive", "attention": attention}


def outside_the_domain(outside: int, total: int, noun: str) -> str:
    verb = "is" if outside == 1 else "are"
    return f"{outside:,} of {counted(total, noun)} {verb} outside the model's domain."
