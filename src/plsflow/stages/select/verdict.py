"""Whether a model predicts, and what needs the user's attention."""

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.labels import Labels
from plsflow.prediction.status import outside_the_domain
from plsflow.prediction.verdicts import Outcome
from plsflow.results.predictions import Performance, Predictions
from plsflow.results.response import SIGNIFICANCE, Significance, Verdict
from plsflow.solvers.arrays import Mask
from plsflow.validation.merit import ClassMerit, Merit, RegressionMerit

# A model must bring the error to 1 / 1.4 of the mean's: an RPD of 1.4, or a Q2 of about 0.5.
_USEFUL_Q2 = 1 - 1 / 1.4**2
# For classes, the share of the way from guessing to a perfect score.
_USEFUL_SKILL = 0.4
# Four samples have 24 orders, so p can hardly fall to 0.05.
_FEWEST_TO_TEST = 5
_FEWEST_TO_TRUST = 8
_SURPRISE = 0.01
_FLAGGED_BY_CHANCE, _FAR_OUT = 0.03, 2


def judge(
    samples: Samples,
    units: int,
    performance: Performance,
    significance: Significance,
    predictions: Predictions,
    is_constant: bool,
) -> Verdict:
    """`units` counts the independent training samples."""
    honest, p = performance.held_out, significance.permutation_p
    if not honest:
        return Verdict("not validated", [])
    # Fewer than 19 shuffles cannot give p <= 0.05, so then only the best possible p is asked for.
    beats_chance = p is None or p <= max(SIGNIFICANCE, 1 / (1 + len(significance.shuffled_error)))
    if is_constant or not (honest.beats_guessing and beats_chance):
        few = (
            f"{units} independent samples are too few to rule out chance, however well they fit."
            " If replicates were made independently, set `group: false`."
        )
        return Verdict("no predictive model", [few] * (units < _FEWEST_TO_TEST))

    # The gravest comes first, and is the verdict.
    faults: dict[Outcome, str] = {}
    attention, test = [], performance.test_without_gross_errors or performance.test
    if test and (gap := _test_gap(honest, test)):
        if _contradicts(honest, test, predictions, samples.test & ~predictions.gross_error):
            faults["fails on the test set"] = gap
        else:
            attention.append(gap)
    if units < _FEWEST_TO_TRUST:
        faults["too few samples"] = (
            f"The error figure rests on {units} independent samples, and may be far off. Measure"
            " more before you rely on it."
        )
    if weakness := _weakness(honest):
        faults["weak"] = weakness
    if not performance.nested:
        attention.append(
            "Nested validation is off, so the error is optimistic: it also chose the model."
        )
    if outside := int(np.count_nonzero(predictions.doubts[samples.test])):
        attention.append(outside_the_domain(outside, int(samples.test.sum()), "test sample"))
    outcome: Outcome = next(iter(faults)) if faults else "predictive"
    return Verdict(outcome, [*faults.values(), *attention])


def fit_warnings(still_falling: bool, diagnostics: SampleDiagnostics, names: Labels) -> list[str]:
    """What might improve a model that predicts."""
    sentences = []
    if still_falling:
        sentences.append(
            "The cross-validated error is still falling at max_components. A higher limit may give"
            " a better model."
        )
    flagged, severity = diagnostics.flagged, diagnostics.severity
    if flagged.sum() > max(1, _FLAGGED_BY_CHANCE * len(flagged)) or severity.max() > _FAR_OUT:
        sentences.append(
            f"{flagged.sum():,} of {len(flagged):,} training samples"
            f" {'exceeds' if flagged.sum() == 1 else 'exceed'} a 99% limit of T2, Q or the"
            f" residual, where chance alone would flag about {_FLAGGED_BY_CHANCE:.0%}. The"
            f' furthest out is "{names[severity.argmax()]}". None was removed for that.'
        )
    return sentences


def _weakness(merit: Merit) -> str | None:
    if isinstance(merit, ClassMerit):
        skill = (merit.balanced_accuracy - merit.chance) / (1 - merit.chance)
        found = f"its balanced accuracy is {merit.balanced_accuracy:.0%}, and guessing gives"
        return f"The model is weak: {found} {merit.chance:.0%}." if skill < _USEFUL_SKILL else None
    if (merit.r2 or 0) >= _USEFUL_Q2:
        return None
    return (
        f"The model is weak: it explains {merit.r2:.0%} of the held-out samples' variance. That"
        " shows a trend, but is too little to measure single samples by."
    )


def _test_gap(expected: Merit, test: Merit) -> str | None:
    """A sentence, if the test set does much worse than validation expects."""
    cause = "The test samples may differ from the training samples."
    if isinstance(expected, RegressionMerit) and isinstance(test, RegressionMerit):
        # What an exact fit leaves is rounding, in any ratio.
        if 0 < 1.5 * expected.rmse < test.rmse and (test.r2 or 0) < 1 - 1e-12:
            ratio = test.rmse / expected.rmse
            return f"The test error is {ratio:.1f} times what validation expects. {cause}"
    elif isinstance(expected, ClassMerit) and isinstance(test, ClassMerit):
        lost = expected.balanced_accuracy - test.balanced_accuracy
        if min(lost, expected.accuracy - test.accuracy) > 0.15:
            return (
                f"{test.accuracy:.0%} of the test samples are classed correctly, where validation"
                f" expects {expected.accuracy:.0%}. {cause}"
            )
    return None


def _contradicts(expected: Merit, test: Merit, predictions: Predictions, rows: Mask) -> bool:
    """Whether neither chance nor a stray sample or two can explain the gap."""
    from scipy.special import bdtr, fdtrc

    if isinstance(expected, ClassMerit) and isinstance(test, ClassMerit):
        # Even a faultless validation leaves room for some errors.
        accuracy = (expected.accuracy * expected.samples + 1) / (expected.samples + 2)
        return bool(bdtr(round(test.accuracy * test.samples), test.samples, accuracy) < _SURPRISE)
    assert isinstance(expected, RegressionMerit)
    squares = np.sort((predictions.reference - predictions.predicted)[rows] ** 2)[: test.samples]
    strays = max(test.samples // 20, test.samples > 3)
    ratio = squares[: test.samples - strays].mean() / expected.rmse**2
    return bool(ratio > 2**2 and fdtrc(test.samples - strays, expected.samples, ratio) < _SURPRISE)
