"""The methods paragraphs, ready for a paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from plsflow import __version__
from plsflow.errors import counted, listing
from plsflow.methods import every_method
from plsflow.report.values import as_text
from plsflow.report.verdict import average_scores, merits, model_phrase, score
from plsflow.report.view import View
from plsflow.report.wording import fraction, listed, p_value, percent, steps_in_words
from plsflow.results import Results
from plsflow.results.response import CandidateResults, ResponseResults
from plsflow.validation.merit import RegressionMerit

_NO_REASON = "no reason given"
_MOST_NAMED = 500
_RULES = {
    "penalised": "the candidate with the lowest cross-validated error, after a small penalty for"
    " each component, and for any narrow spectral range or logarithm of the response",
    "simplest": "the simplest candidate that was not measurably worse than the best",
    "minimum": "the candidate with the lowest cross-validated error",
    "onesigma": "the fewest components within one standard error of the lowest error",
    "randomisation": "the fewest components that van der Voet's randomisation test could not tell"
    " from the best",
    "wold_q2": "the count of components at which Wold's Q² rule stopped",
}


def _has_choice(response: ResponseResults) -> bool:
    return bool(response.candidates.eligible.sum() > 1)


def _fixed_count(response: ResponseResults) -> bool:
    """Whether the settings ruled out every other count of the winner's components."""
    candidates, count = response.candidates, response.model.components
    family = candidates.family == candidates.family[candidates.chosen]
    return bool(count and not candidates.eligible[0] and candidates.eligible[family].sum() == 1)


def rule_of(results: Results, response: ResponseResults) -> str:
    """What picked this response's model, which is not always the rule that the config names."""
    rule, candidates = results.choice, response.candidates
    if not _has_choice(response):
        return "fixed by the settings"
    if rule == "penalised" and response.classes:
        rule = "simplest"
    # Only a fixed count rules out the mean, and the other rules choose nothing but a count.
    if not candidates.eligible[0] and rule not in ("simplest", "penalised"):
        rule = "minimum"
    if rule == "penalised" and not results.streamed:
        return _RULES[rule].replace("error", "RMSE times mean absolute error")
    return _RULES[rule]


def paragraphs(view: View, config: Mapping[str, Any]) -> list[str]:
    """Paragraphs for a paper: the procedure, then the outcome."""
    results, pca, test = view.results, view.results.pca, int(view.results.test.sum())
    sentences = [
        f"The data comprised {counted(len(results.samples), 'sample')} and"
        f" {counted(len(results.data.axis), 'predictor')}."
    ]
    if test:
        sentences.append(
            f"A test set of {counted(test, 'sample')} took no part in fitting or model choice."
        )
    sentences += _checks(results)
    if results.responses:
        sentences += _procedure(results)
    else:
        steps = f" after {steps_in_words(pca.steps)}" if pca.steps.steps else ""
        share = percent(pca.cumulative[pca.components - 1])
        sentences.append(
            f"Principal component analysis of the mean-centred predictors{steps} kept"
            f" {counted(pca.components, 'component')}, with {share} of the variance."
        )
    seed = f" (random seed {config['seed']})" if "seed" in config else ""
    spaces = [response.space for response in results.responses] or [pca.space]
    if any(np.isfinite(space.diagnostics.t2_limit).all() for space in spaces):
        sentences.append(
            "Samples beyond the 99% limit of Hotelling's T² or of the Q residual were flagged, and"
            " not removed for that."
        )
    sentences.append(f"The analysis used plsflow {__version__}{seed}.")
    units = view.options.units
    outcomes = " ".join(_outcome(one, units.get(one.name, "")) for one in results.responses)
    return list(filter(None, [" ".join(sentences), outcomes]))


def kept_together(results: Results) -> list[str]:
    """The samples of each set that has more than one, up to a limit."""
    if (unit := results.checks.unit) is None:
        return []
    rows = pd.Series(unit).dropna()
    rows = rows[rows.duplicated(keep=False)]
    sets = rows[rows.isin(rows.unique()[:_MOST_NAMED])].groupby(rows, sort=False)
    return [listing(as_text(results.samples[own.index]), 40) for _, own in sets]


def _exclusions(excluded: Mapping[str, str | dict[str, str]]) -> list[str]:
    samples, values = [], []
    for name, reason in excluded.items():
        if isinstance(reason, str):
            samples.append(f'"{name}" ({reason or _NO_REASON})')
        else:
            values += [f'{own} of "{name}" ({why or _NO_REASON})' for own, why in reason.items()]
    sentences = []
    if samples:
        sentences.append(
            f"Beforehand, {counted(len(samples), 'further sample was', 'further samples were')}"
            f" excluded by the analyst: {listed(samples)}."
        )
    if values:
        sentences.append(
            f"The analyst excluded {counted(len(values), 'reference value')}, treated as missing"
            f" for that response alone: {listed(values)}."
        )
    return sentences


def _checks(results: Results) -> list[str]:
    checks, sentences = results.checks, _exclusions(results.checks.excluded)
    if checks.within:
        sentences.append(
            f"For a within-subject (multilevel) analysis, the {checks.within} were first centred on"
            " each subject's mean. Any permutations were within subjects."
        )
    if checks.units:
        sentences.append(
            f"The training rows formed {counted(checks.units, 'set')} of replicates or related"
            " samples, which the validation treated as one sample each."
        )
    if checks.gross_errors is not None:
        named = listing(as_text(results.samples[checks.set_aside]), _MOST_NAMED)
        found = f"{counted(checks.gross_errors, 'sample')} ({named})" if named else "none"
        sentences.append(
            "The training samples were screened for gross errors, by their distance from the other"
            " values and by their leave-one-out residuals in ridge regression; the screen set aside"
            f" {found}{' and was repeated inside each outer fold' * checks.rescreened}."
        )
    return sentences


def _procedure(results: Results) -> list[str]:
    responses = results.responses
    methods = np.concatenate([response.candidates.method for response in responses])
    counts = np.concatenate([response.candidates.components for response in responses])
    names = listed([every_method()[name].label for name in np.unique(methods[counts != 0])])
    names, most = names or "Constant", int(counts.max())
    variants = {chain.label(): chain for recipe in results.tried for chain in recipe.variants}
    prepared = (
        f"{len(variants)} preprocessing variants"
        if len(variants) > 1
        else steps_in_words(*variants.values()) or "no other preprocessing"
    )
    fixed = [own for own in responses if _fixed_count(own)]
    size = f" of up to {counted(most, 'component')}" if most and len(fixed) < len(responses) else ""
    sentences = [
        f"{names[0].upper()}{names[1:]} models{size} were fitted to mean-centred data,"
        f" with {prepared}."
    ]
    if fewer := _on_fewer_variants(responses[0].candidates):
        sentences.append(f"Only some of the variants were tried with {listed(fewer)}.")
    if fixed:
        counts_given = listed([f"{own.model.components} for {own.name}" for own in fixed])
        sentences.append(f"The number of components was fixed in advance: {counts_given}.")
    if not (scheme := results.validation):
        return [*sentences, "There were too few samples for cross-validation."]
    sentences += [
        f"The models were assessed by {scheme}, with every learned preprocessing step refitted in"
        " each fold.",
        *_choices(results),
    ]
    first = responses[0]
    if first.predictions.nested is not None and any(map(_has_choice, responses)):
        sentences.append(
            "The error on new samples was estimated by nested cross-validation, which repeated the"
            " whole choice inside each outer fold."
        )
    if shuffles := len(first.significance.shuffled_error):
        probes = (
            "these models"
            if results.streamed
            else "PLS and kernel ridge regression on the principal component scores, and of any"
            " variable selection"
        )
        sentences.append(
            f"Significance was assessed with {counted(shuffles, 'permutation')} of the response,"
            f" taking as the statistic the lowest cross-validated error of {probes}."
        )
        if results.checks.drifting:
            sentences.append(
                f"For {listed(results.checks.drifting)}, neighbours in time resembled each other,"
                " so the permutations were replaced by series that keep the serial dependence"
                " (random signs of the cosine transform, or rotations of a sequence of classes)."
            )
    if members := {name for own in responses if own.average for name in own.average.methods}:
        kinds = listed(sorted(every_method()[name].label for name in members))
        sentences.append(
            f"A weighted average of {kinds} models was also made. The weights were in proportion"
            " to s to the power of -0.4 √n, where s is a model's cross-validated RMSE times its"
            " mean absolute error, and n the number of independent samples, up to 300."
        )
    if any(response.classes for response in responses):
        sentences.append(
            "Classes were coded as indicator variables, assigned to the nearest class centroid of"
            " the fitted values, and compared by balanced error."
        )
    if equations := [response.equation for response in responses if response.equation]:
        kind = "bootstrap" if equations[0].bootstrap else "jackknife"
        sentences.append(f"The coefficients' 95% intervals came from the {kind}.")
    return sentences


def _on_fewer_variants(candidates: CandidateResults) -> list[str]:
    """The methods that some preprocessing was not tried with. The first candidate is the mean."""
    counts = pd.Series(candidates.steps[1:]).groupby(candidates.method[1:]).nunique()
    return [every_method()[name].label for name in counts.index[counts < counts.max()]]


def _choices(results: Results) -> list[str]:
    names: dict[str, list[str]] = {}
    for response in results.responses:
        names.setdefault(rule_of(results, response), []).append(response.name)
    return [
        f"The model for {listed(own) if len(names) > 1 else 'each response'} was {rule}."
        for rule, own in names.items()
    ]


def _outcome(response: ResponseResults, units: str) -> str:
    measure, figures = "accuracy" if response.classes else "RMSE", merits(response)
    sets = {"cross_validated": "cross-validated", "nested": "nested", "test": "test"}
    found = [f"{sets[k]} {measure} {score(figures[k], units)}" for k in sets if k in figures]
    nested, p = response.performance.nested, response.significance.permutation_p
    if isinstance(nested, RegressionMerit) and nested.r2 is not None:
        found.append(f"nested Q² = {fraction(nested.r2)}")
    if p is not None:
        found.append(f"p = {p_value(p)}")
    aside = f" ({', '.join(found)})" if found else ""
    if response.verdict.outcome == "no predictive model":
        return f"For {response.name}, no predictive model was found{aside}."
    average = (
        f" The average gave {average_scores(response.average, units)}." if response.average else ""
    )
    return f"For {response.name}, the model was {model_phrase(response.model)}{aside}.{average}"
