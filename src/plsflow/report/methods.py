"""The methods paragraphs, ready for a paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from plsflow import __version__
from plsflow.errors import counted
from plsflow.report.results import Group, Response, Results
from plsflow.report.verdict import model_phrase, score
from plsflow.report.wording import fraction, listed, method_name, p_value, percent, steps_in_words

RULES = {
    "simplest": "the simplest candidate that was not measurably worse than the best",
    "minimum": "the candidate with the lowest cross-validated error",
    "onesigma": "the fewest components within one standard error of the lowest error",
    "randomisation": "the fewest components that van der Voet's randomisation test could not tell"
    " from the best",
    "wold_q2": "the count of components at which Wold's Q² rule stopped",
}


def paragraphs(results: Results, config: Mapping[str, Any]) -> list[str]:
    """Paragraphs for a paper: the procedure, then the outcome."""
    facts, pca = results.facts, results.pca.facts
    train, test = facts["samples"]["train"], facts["samples"]["test"]
    sentences = [
        f"The data comprised {counted(train + test, 'sample')} and"
        f" {counted(facts['variables'], 'predictor')}."
    ]
    if test:
        sentences.append(
            f"A test set of {counted(test, 'sample')} took no part in fitting or model choice."
        )
    if results.responses:
        sentences += _procedure(results)
    else:
        steps = "" if pca["steps"] == "none" else f" after {steps_in_words(pca['steps'])}"
        share = percent(results.pca["cumulative"][pca["components"] - 1])
        sentences.append(
            f"Principal component analysis of the mean-centred predictors{steps} kept"
            f" {counted(pca['components'], 'component')}, with {share} of the variance."
        )
    seed = f" (random seed {config['seed']})" if "seed" in config else ""
    groups: Sequence[Group] = results.responses or [results.pca]
    if any(np.isfinite(own["t2_limit"]).all() for own in groups):
        sentences.append(
            "Samples beyond the 99% limit of Hotelling's T² or of the Q residual were flagged, and"
            " not removed."
        )
    sentences.append(f"The analysis used plsflow {__version__}{seed}.")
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
        else steps_in_words(variants[0])
    )
    prepared = "no other preprocessing" if variants == ["none"] else prepared
    size = f" of up to {counted(int(most), 'component')}" if most else ""
    sentences = [
        f"{names[0].upper()}{names[1:]} models{size} were fitted to mean-centred data,"
        f" with {prepared}."
    ]
    if not (scheme := facts["validation"]["description"]):
        return [*sentences, "There were too few samples for cross-validation."]
    sentences += [
        f"They were compared by {scheme}, with every learned preprocessing step refitted in"
        " each fold.",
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
        f"{name} {measure} {score(response, kind)}"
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
