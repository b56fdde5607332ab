"""The verdict on a response, in sentences."""

from typing import Any

from plsflow.errors import counted
from plsflow.methods import every_method
from plsflow.report.wording import amount, fraction, listed, p_value, percent, steps_in_words
from plsflow.results.average import AverageResults
from plsflow.results.response import SIGNIFICANCE, ChosenModel, ResponseResults
from plsflow.validation.merit import ClassMerit, Merit

SETS = {
    "nested": "Nested cross-validation",
    "cross_validated": "Cross-validation",
    "calibration": "Calibration",
    "test": "Test",
    "test_without_repeats": "Test, without repeats",
    "test_without_gross_errors": "Test, without gross errors",
    "with_gross_errors": "Held out, with gross errors",
}


def merits(response: ResponseResults | AverageResults) -> dict[str, Merit]:
    """The figures of merit that there are, in the order of SETS."""
    return {kind: merit for kind in SETS if (merit := getattr(response.performance, kind))}


def honest(response: ResponseResults | AverageResults) -> str:
    """The least flattered of the training samples' figures of merit."""
    return next(iter(merits(response)))


def model_phrase(model: ChosenModel) -> str:
    """As in "PLS with 8 components, after SNV"."""
    if model.is_constant:
        return "a constant, which uses no predictor"
    settings = [counted(model.components, "component")] if model.components else []
    settings += [f"{name} {value:g}" for name, value in model.options.items()]
    name = " with ".join(filter(None, [every_method()[model.method].label, listed(settings)]))
    steps = f"after {steps_in_words(model.steps)}" if model.steps.steps else "without preprocessing"
    return f"{name}{' for the logarithm of the response' * model.log}, {steps}"


def score(merit: Merit, units: str) -> str:
    if isinstance(merit, ClassMerit):
        return percent(merit.accuracy)
    return amount(merit.rmse, units).replace(" ", "\N{NO-BREAK SPACE}", 1)


def _p(p: float) -> str:
    return f"p = {p_value(p)}"


def verdict(response: ResponseResults, units: str) -> dict[str, Any]:
    """`headline` is the figure to expect on new samples, or the test error that belies it."""
    outcome, p, headline = response.verdict.outcome, response.significance.permutation_p, None
    model = f"The model is {model_phrase(response.model)}."
    if outcome == "not validated":
        sentences = [model, "It could not be validated, so its error on new samples is unknown."]
    elif outcome == "fails on the test set" and (test := response.performance.test):
        meaning = (
            "of the test samples are classed correctly"
            if response.classes
            else "is the error (RMSE) on the test samples"
        )
        headline, expected = (score(test, units), meaning), merits(response)[honest(response)]
        sentences = [
            f"Do not predict with this model: validation expected {score(expected, units)}.",
            model,
        ]
    elif outcome != "no predictive model":
        meaning = (
            "of new samples are expected to be classed correctly"
            if response.classes
            else "is the error (RMSE) to expect on new samples"
        )
        headline = (score(merits(response)[honest(response)], units), meaning)
        sentences = [model, f"{_against_chance(p)}, and {_skill(response)}."]
    else:
        skill = _skill(response)
        sentences = [_shortfall(response, p), model, f"{skill[0].upper()}{skill[1:]}."]
    if test := response.performance.test:
        measure = "the accuracy" if response.classes else "the error"
        tested = counted(test.samples, "test sample")
        sentences.append(f"On {tested} {measure} is {score(test, units)}.")
    if (average := response.average) and average.outcome != "no predictive model":
        models = counted(len(average.weights), "model")
        sentences.append(f"The average of {models} gives {average_scores(average, units)}.")
    attention = response.verdict.attention + response.notes
    return {"headline": headline, "text": " ".join(sentences), "attention": attention}


def average_scores(average: AverageResults, units: str) -> str:
    """As in "0.48 in nested cross-validation and 0.39 on the test samples"."""
    kind, test = honest(average), average.performance.test
    found = [f"{score(merits(average)[kind], units)} in {SETS[kind].lower()}"]
    return listed(found + ([f"{score(test, units)} on the test samples"] if test else []))


def _skill(response: ResponseResults) -> str:
    merit, how = merits(response)[honest(response)], SETS[honest(response)].lower()
    if isinstance(merit, ClassMerit):
        return f"{how} gives a balanced accuracy of {percent(merit.balanced_accuracy)}"
    if merit.r2 is None:
        return "the response does not vary"
    return f"{how} gives Q² = {fraction(merit.r2)}"


def _against_chance(p: float | None) -> str:
    if p is None:
        return "It was not tested against chance"
    if p > SIGNIFICANCE:
        return f"It beats every permutation, but there are too few to rule out chance ({_p(p)})"
    return f"It beats chance ({_p(p)})"


def _shortfall(response: ResponseResults, p: float | None) -> str:
    advice = "Do not predict with this model"
    if p is not None and p > SIGNIFICANCE:
        return f"{advice}: the data do not beat chance ({_p(p)})."
    although = "" if p is None else f", although the data beat chance ({_p(p)})"
    if response.model.is_constant:
        return f"{advice}: no model was clearly better than a constant{although}."
    baseline = "guessing" if response.classes else "the mean"
    return f"{advice}: on held-out samples it does no better than {baseline}{although}."
