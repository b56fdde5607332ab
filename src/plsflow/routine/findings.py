"""What a check finds of one response, and what to do about it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from plsflow.labels import Labels
from plsflow.prediction.expectation import ExpectedError
from plsflow.prediction.model import Model
from plsflow.prediction.specification import meets
from plsflow.results.response import SIGNIFICANCE
from plsflow.routine import significance
from plsflow.solvers.arrays import Array, Mask

Action = Literal["nothing", "bias correction", "transfer", "recalibration", "lab values"]
Findings = dict[str, Any]
# A slope needs values that span this share of the model's range, or so many interval margins.
_SHARE_OF_RANGE = 0.25
_MARGINS = 8

_ADVICE: dict[str, tuple[Action, str]] = {
    "sound": ("nothing", "The model holds on these samples."),
    "unproven": (
        "nothing",
        "The spectra are like the calibration's. Only lab values can show a bias.",
    ),
    "strange": (
        "lab values",
        "Too many samples are outside the domain. Check the instrument, and have the lab measure"
        " some of them.",
    ),
    "few": ("lab values", "The few lab values are too far off. Have the lab measure more."),
    "useless": ("recalibration", "This model predicted no better than chance when it was made."),
    "bias": (
        "bias correction",
        "The predictions are off by a constant, and otherwise as good as before. `plsflow transfer`"
        " corrects that, with these samples as its standards.",
    ),
    "slope": (
        "transfer",
        "A new slope and bias would correct the predictions. `plsflow transfer` finds them, with"
        " these samples as its standards.",
    ),
    "instrument": (
        "transfer",
        "The errors have grown and most spectra have changed, as on another instrument. Measure"
        " about ten of the calibration's samples again, for `plsflow transfer`. If it is the"
        " samples that have changed, recalibrate with them.",
    ),
    "scatter": (
        "recalibration",
        "The errors are too large, and no slope or bias would correct them. Add these samples to"
        " `file`, and run again.",
    ),
}


@dataclass(frozen=True)
class Judged:
    """One row for each sample that could be measured. `reference` is NaN where there is none."""

    ids: Labels
    reference: Array
    predicted: Array
    t2: Array
    q: Array
    outside: Mask

    @property
    def known(self) -> Mask:
        return np.asarray(~np.isnan(self.reference))


def findings(model: Model, samples: Judged, limits: dict[str, float]) -> Findings:
    """A response's entry in check.json."""
    known, expected = samples.known, model.expected_error
    reference, predicted = samples.reference[known], samples.predicted[known]
    outside = int(samples.outside.sum())
    found: Findings = {"samples": len(reference)}
    if model.classes:
        found |= _of_classes(reference, predicted, expected)
    else:
        found |= _of_numbers(model, reference, predicted, samples.ids[known])
    found |= {
        "expected": asdict(expected) if expected else None,
        "accept": _against(limits, found),
        "spectra": len(known),
        "outside_domain": outside,
        "too_many_outside": outside == len(known)
        or is_significant(significance.outside_p_value(outside, len(known))),
    }
    case = "useless" if model.verdict == "no predictive model" else _case(found, expected)
    action, advice = _ADVICE[case]
    if action == "recalibration" and found.get("outliers"):
        advice = f"First check the outlying samples' lab values. If they stand: {advice}"
    return found | {"passed": action == "nothing", "action": action, "advice": advice}


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE


def can_show_a_slope(model: Model, values: Array) -> bool:
    """Among samples of nearly one value, errors alone pull the slope towards zero."""
    border, on_scale = model.domain.y_border, model.pipeline.on_model_scale
    return bool(
        border is None
        or np.ptp(values) >= _SHARE_OF_RANGE * np.ptp(border)
        or np.ptp(on_scale(values)) >= _MARGINS * model.intervals.margin
    )


def _of_numbers(model: Model, reference: Array, predicted: Array, ids: Labels) -> Findings:
    figures, outliers = dict.fromkeys(significance.Errors.__annotations__), []
    expected = model.expected_error
    if len(reference):
        figures = asdict(significance.errors_of(reference, predicted, expected))
        outliers = ids[significance.outlying(reference - predicted, expected)].astype(str).tolist()
        if not can_show_a_slope(model, reference):
            figures |= {"slope_p": None, "about_line": None}
    return figures | {
        "bias_significant": is_significant(figures["bias_p"]),
        "slope_significant": is_significant(figures["slope_p"]),
        "sep_too_high": is_significant(figures["sep_p"]),
        "outliers": outliers,
    }


def _of_classes(reference: Array, predicted: Array, expected: ExpectedError | None) -> Findings:
    right, count = int(np.sum(reference == predicted)), len(reference)
    p = significance.accuracy_p_value(right, count, expected) if count else None
    accuracy = right / count if count else None
    return {"accuracy": accuracy, "accuracy_p": p, "accuracy_too_low": is_significant(p)}


def _against(limits: dict[str, float], found: Findings) -> Findings:
    """Each limit that the samples can be held to."""
    judged = {}
    for name, limit in limits.items():
        if (value := found.get("rmsep" if name == "rmse" else name)) is not None:
            judged[name] = {"limit": limit, "value": value, "met": meets(name, value, limit)}
    return judged


def _case(found: Findings, expected: ExpectedError | None) -> str:
    """The simplest remedy that would meet every test and limit."""
    broken = any(not own["met"] for own in found["accept"].values())
    tests = ("bias_significant", "slope_significant", "sep_too_high", "accuracy_too_low")
    failed = broken or any(map(found.get, tests))
    if found["samples"] < significance.FEWEST_TO_TEST:
        if failed or (found.get("rmsep") or 0) > 3 * ((expected and expected.sep) or np.inf):
            return "few"
        return "strange" if found["too_many_outside"] else "unproven"
    if not failed:
        return "sound"

    limits = [own["limit"] for name, own in found["accept"].items() if name in ("rmse", "sep")]
    widest = min(limits, default=np.inf)
    sep, about_line = found.get("sep"), found.get("about_line")
    if (
        sep is not None
        and sep <= widest
        and not (found["sep_too_high"] or found["slope_significant"])
    ):
        return "bias"
    if about_line is not None and about_line <= widest:
        p = significance.sep_p_value(about_line, found["samples"] - 1, expected)
        if not is_significant(p):
            return "slope"
    return "instrument" if 2 * found["outside_domain"] > found["spectra"] else "scatter"
