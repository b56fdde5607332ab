"""The verdict on a response, in sentences."""

from typing import Any

from plsflow.analysis.verdict import SIGNIFICANCE
from plsflow.errors import counted
from plsflow.report.results import SETS, Response
from plsflow.report.wording import amount, fraction, model_name, p_value, percent, steps_in_words


def model_phrase(response: Response) -> str:
    summary = response.summary
    if summary["method"] == "mean":
        return "a constant, which uses no predictor"
    steps = (
        "without preprocessing"
        if summary["steps"] == "none"
        else f"after {steps_in_words(summary['steps'])}"
    )
    return f"{model_name(summary)}, {steps}"


def score(response: Response, kind: str) -> str:
    figures = response.summary["figures"][kind]
    if response.classes:
        return percent(figures["accuracy"])
    return amount(figures["rmse"], response.units).replace(" ", "\N{NO-BREAK SPACE}", 1)


def _p(p: float) -> str:
    return f"p = {p_value(p)}"


def verdict(response: Response) -> dict[str, Any]:
    """`headline` is the figure to expect on new samples, where the model predicts."""
    summary, headline = response.summary, None
    model = f"The model is {model_phrase(response)}."
    if summary["verdict"] == "not validated":
        sentences = [model, "It could not be validated, so its error on new samples is unknown."]
    elif summary["verdict"] == "predictive":
        meaning = (
            "of new samples are expected to be classed correctly"
            if response.classes
            else "is the error (RMSE) to expect on new samples"
        )
        headline = (score(response, response.honest), meaning)
        sentences = [model, f"{_against_chance(summary['permutation_p'])}, and {_skill(response)}."]
    else:
        skill = _skill(response)
        sentences = [_shortfall(response), model, f"{skill[0].upper()}{skill[1:]}."]
    if test := summary["figures"]["test"]:
        measure = "the accuracy" if response.classes else "the error"
        tested = counted(test["samples"], "test sample")
        sentences.append(f"On {tested} {measure} is {score(response, 'test')}.")
    attention = summary["attention"] + response.notes
    return {"headline": headline, "text": " ".join(sentences), "attention": attention}


def _skill(response: Response) -> str:
    figures, how = response.summary["figures"][response.honest], SETS[response.honest].lower()
    if response.classes:
        return f"{how} gives a balanced accuracy of {percent(figures['balanced_accuracy'])}"
    if figures["r2"] is None:
        return "the response does not vary"
    return f"{how} gives Q² = {fraction(figures['r2'])}"


def _against_chance(p: float | None) -> str:
    if p is None:
        return "It was not tested against chance"
    if p > SIGNIFICANCE:
        return f"It beats every shuffle, though too few to rule out chance ({_p(p)})"
    return f"It beats chance ({_p(p)})"


def _shortfall(response: Response) -> str:
    p, advice = response.summary["permutation_p"], "Do not predict with this model"
    if p is not None and p > SIGNIFICANCE:
        return f"{advice}: the best candidate does not beat chance ({_p(p)})."
    although = "" if p is None else f", although the best candidate beats chance ({_p(p)})"
    if response.summary["method"] == "mean":
        return f"{advice}: the rule of choice preferred no candidate to a constant{although}."
    baseline = "guessing" if response.classes else "the mean"
    return f"{advice}: on held-out samples it does no better than {baseline}{although}."
