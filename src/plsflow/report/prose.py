"""The verdict on a response, and the methods paragraph, in sentences."""

from collections.abc import Mapping
from typing import Any

from plsflow import __version__
from plsflow.report.results import Response, Results
from plsflow.report.wording import (
    amount,
    counted,
    fraction,
    listed,
    method_name,
    model_name,
    p_value,
    percent,
)

RULES = {
    "simplest": "the simplest candidate that was not measurably worse than the best",
    "minimum": "the candidate with the lowest cross-validated error",
    "onesigma": "the fewest components within one standard error of the lowest error",
    "randomisation": "the fewest components that van der Voet's randomisation test could not tell"
    " from the best",
    "wold_q2": "the count of components at which Wold's Q² rule stopped",
}


def model_phrase(response: Response) -> str:
    summary = response.summary
    if summary["method"] == "mean":
        return "a constant, which uses no predictor"
    steps = "without preprocessing" if summary["steps"] == "none" else f"after {summary['steps']}"
    return f"{model_name(summary)}, {steps}"


def _score(response: Response, kind: str) -> str:
    figures = response.summary["figures"][kind]
    if response.classes:
        return percent(figures["accuracy"])
    return amount(figures["rmse"], response.units)


def verdict(response: Response) -> dict[str, Any]:
    """`headline` is the figure to expect on new samples, where the model predicts."""
    summary, kind = response.summary, response.honest
    figures, p = summary["figures"], summary["permutation_p"]
    how = "nested cross-validation" if kind == "nested" else "cross-validation"
    model, headline = model_phrase(response), None
    if summary["verdict"] == "not validated":
        sentences = [
            f"The model is {model}.",
            "It could not be cross-validated, so its error on new samples is unknown.",
        ]
    else:
        skill = (
            f"a balanced accuracy of {percent(figures[kind]['balanced_accuracy'])}"
            if response.classes
            else f"Q² = {fraction(figures[kind]['r2'])}"
        )
        if summary["verdict"] == "predictive":
            meaning = (
                "of new samples are expected to be classed correctly"
                if response.classes
                else "is the error (RMSE) to expect on new samples"
            )
            headline = (_score(response, kind), meaning)
            chance = (
                "It was not tested against chance"
                if p is None
                else f"It beats chance (p = {p_value(p)})"
            )
            if p is not None and p > 0.05:
                chance = f"It beats every shuffle, but there are too few to rule out chance (p = {p_value(p)})"
            sentences = [f"The model is {model}.", f"{chance}, and {how} gives {skill}."]
        else:
            sentences = [
                "Do not use this model to predict.",
                f"The choice fell on {model}.",
                f"{how.capitalize()} gives {skill}"
                + ("." if p is None else f", and the permutation test p = {p_value(p)}."),
                _shortfall(response),
            ]
    if figures["test"]:
        measure = "the accuracy" if response.classes else "the error"
        tested = counted(figures["test"]["samples"], "test sample")
        sentences.append(f"On {tested} {measure} is {_score(response, 'test')}.")
    return {
        "headline": headline,
        "text": " ".join(sentences),
        "attention": summary["attention"] + response.notes,
    }


def _shortfall(response: Response) -> str:
    summary = response.summary
    if summary["method"] == "mean":
        return "The rule of choice preferred no candidate to that constant."
    if (summary["permutation_p"] or 0) > 0.05:
        return "Shuffled responses do as well too often."
    return f"On held-out samples it does no better than {'guessing' if response.classes else 'the mean'}."


def methods(results: Results, config: Mapping[str, Any]) -> list[str]:
    """Paragraphs for a paper: the procedure, then the outcome."""
    facts, pca = results.facts, results.pca.facts
    train, test = facts["samples"]["train"], facts["samples"]["test"]
    sentences = [
        f"The data comprised {counted(train + test, 'sample')} and {counted(facts['variables'], 'predictor')}."
    ]
    if test:
        sentences.append(
            f"A test set of {counted(test, 'sample')} took no part in fitting or choosing the models."
        )
    if results.responses:
        sentences += _procedure(results)
    else:
        steps = "" if pca["steps"] == "none" else f" after {pca['steps']}"
        share = percent(results.pca["cumulative"][pca["components"] - 1])
        sentences.append(
            f"Principal component analysis of the mean-centred predictors{steps} kept"
            f" {counted(pca['components'], 'component')}, with {share} of the variance."
        )
    seed = f" (random seed {config['seed']})" if "seed" in config else ""
    sentences += [
        "Samples beyond the 99% limits of Hotelling's T² or the Q residual were flagged, and not removed.",
        f"The analysis used plsflow {__version__}{seed}.",
    ]
    outcomes = " ".join(map(_outcome, results.responses))
    return list(filter(None, [" ".join(sentences), outcomes]))


def _procedure(results: Results) -> list[str]:
    responses, facts = results.responses, results.facts
    used = {method for own in responses for method in own["candidate_method"].tolist()}
    names = listed([method_name(method) for method in sorted(used - {"mean"})]) or "Constant"
    most = max(
        own["candidate_components"][own["candidate_method"] != "mlr"].max() for own in responses
    )
    variants = list(dict.fromkeys(steps for own in facts["tried"].values() for steps in own))
    prepared = (
        f"{len(variants)} preprocessing variants"
        if len(variants) > 1
        else f"the preprocessing {variants[0]}"
    )
    prepared = "no other preprocessing" if variants == ["none"] else prepared
    size = f" of up to {counted(int(most), 'component')}" if most else ""
    sentences = [
        f"{names[0].upper()}{names[1:]} models{size} were fitted to mean-centred data, with {prepared}."
    ]
    if not (scheme := facts["validation"]["description"]):
        return [*sentences, "There were too few samples for cross-validation."]
    sentences += [
        f"They were compared by {scheme}, with every learned preprocessing step refitted in each fold.",
        f"The choice for each response was {RULES[facts['choice']]}.",
    ]
    first = responses[0]
    if "nested" in first:
        sentences.append(
            "The error on new samples was estimated by nested cross-validation, which repeated the"
            " whole choice inside each outer fold."
        )
    if "shuffled_error" in first and (shuffles := len(first["shuffled_error"])):
        sentences.append(
            f"Significance was assessed with {counted(shuffles, 'permutation')} of the response,"
            " taking the lowest cross-validated error of all candidates as the statistic."
        )
    if any(own.classes for own in responses):
        sentences.append(
            "Classes were coded as indicator variables, assigned to the nearest class centroid of"
            " the fitted values, and compared by balanced error."
        )
    kind = "bootstrap" if "bootstrap_lower" in first else "jackknife"
    return [*sentences, f"The coefficients' 95% intervals came from the {kind}."]


def _outcome(response: Response) -> str:
    summary, measure = response.summary, "accuracy" if response.classes else "RMSE"
    sets = {"cross_validated": "cross-validated", "nested": "nested", "test": "test"}
    found = [
        f"{name} {measure} {_score(response, kind)}"
        for kind, name in sets.items()
        if summary["figures"].get(kind)
    ]
    if summary.get("q2_nested") is not None:
        found.append(f"nested Q² = {fraction(summary['q2_nested'])}")
    if summary["permutation_p"] is not None:
        found.append(f"p = {p_value(summary['permutation_p'])}")
    figures = f" ({', '.join(found)})" if found else ""
    if summary["verdict"] == "no predictive model":
        return f"For {response.name}, no predictive model was found{figures}."
    return f"For {response.name}, the model was {model_phrase(response)}{figures}."
