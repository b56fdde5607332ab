"""Whether a model predicts, and what needs the user's attention."""

import numpy as np

from plsflow.analysis.splits import Splits
from plsflow.prediction.predicting import outside_the_domain
from plsflow.results.response import SIGNIFICANCE, Performance, Significance, Verdict
from plsflow.solvers.arrays import Mask
from plsflow.stages.select.choosing import Choice
from plsflow.validation.merit import RegressionMerit

_WEAK_Q2 = 0.3
# Four samples have 24 orders, so p can hardly fall to 0.05.
_FEWEST_UNITS = 4


def judge(
    choice: Choice,
    splits: Splits,
    performance: Performance,
    significance: Significance,
    test_in_domain: Mask,
    flagged: Mask,
) -> Verdict:
    honest, p = performance.held_out, significance.permutation_p
    if not honest:
        return Verdict("not validated", [])
    # Fewer than 19 shuffles cannot give p <= 0.05, so then only the best possible p is asked for.
    beats_chance = p is None or p <= max(SIGNIFICANCE, 1 / (1 + len(significance.shuffled_error)))
    if not (choice.chosen and honest.beats_guessing and beats_chance):
        units = int(splits.units.max()) + 1
        few = (
            f"{units} independent samples are too few to rule out chance, however well they fit."
            " If replicates were made independently, set `group: false`."
        )
        return Verdict("no predictive model", [few] * (units <= _FEWEST_UNITS))

    attention, test = [], performance.test
    if isinstance(honest, RegressionMerit) and (honest.r2 or 0) < _WEAK_Q2:
        attention.append(
            f"The model is weak: it explains {honest.r2:.0%} of the held-out samples' variance."
        )
    if choice.still_falling:
        attention.append(
            "The cross-validated error is still falling at max_components. A higher limit may give"
            " a better model."
        )
    if not performance.nested:
        attention.append(
            "Nested validation is off, so the error is flattered by the choice of model."
        )
    if (
        isinstance(test, RegressionMerit)
        and isinstance(honest, RegressionMerit)
        and 0 < 1.5 * honest.rmse < test.rmse
    ):
        attention.append(
            f"The test error is {test.rmse / honest.rmse:.1f} times what validation expects. The"
            " test samples may differ from the training samples."
        )
    if outside := int(np.sum(~test_in_domain)):
        attention.append(outside_the_domain(outside, len(test_in_domain), "test sample"))
    if flagged.any():
        attention.append(
            f"{flagged.sum():,} of {len(flagged):,} training samples"
            f" {'exceeds' if flagged.sum() == 1 else 'exceed'} a 99% limit, where chance alone"
            " would flag about 3%. They stay in the model."
        )
    return Verdict("predictive", attention)
