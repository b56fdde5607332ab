"""Which figures there are for these results. One that would say nothing is left out."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from plsflow.report.figures import average, choice, data, importance, latent, outliers, predictions
from plsflow.report.figures.variables import Layout
from plsflow.report.verdict import honest, merits
from plsflow.report.view import View
from plsflow.results.response import ResponseResults
from plsflow.validation.merit import ClassMerit

Draw = Callable[[Axes], Axes]
Figures = Iterator[tuple[str, Draw]]

OFF_PAGE = "drawn only on request"
# Drawing takes most of the report's time, so with more responses each gets only its key figures.
MOST_DRAWN_IN_FULL = 12
_KEY_FIGURES = ("predicted", "roc", "components", "coefficients", "distances")
# With twice as many, it gets only the one that no table of the page can stand in for.
_MAIN_FIGURES = ("predicted", "roc")


def catalogue(view: View) -> list[tuple[str, str, Draw]]:
    """Each figure's section of the page, its key, and what draws it."""
    if not (response := view.response):
        sections = {"data": _data(view)}
        if not view.results.responses:
            sections["outliers"] = _outliers(view)
    else:
        sections = {"predictions": _predictions(view, response), "choice": _choice(view, response)}
        sections["average"] = _average(view, response)
        if not response.model.is_constant:
            sections["inside"] = _inside(view, response)
            sections["variables"] = _variables(view, response)
            sections["outliers"] = _outliers(view)
    return [
        (section if not response or _on_page(view, response, key) else OFF_PAGE, key, draw)
        for section, figures in sections.items()
        for key, draw in figures
    ]


def _on_page(view: View, response: ResponseResults, key: str) -> bool:
    count = len(view.results.responses)
    if key.startswith("coefficients") and len(response.classes) > MOST_DRAWN_IN_FULL:
        return False
    if count > MOST_DRAWN_IN_FULL:
        return key.startswith(_KEY_FIGURES if count <= 2 * MOST_DRAWN_IN_FULL else _MAIN_FIGURES)
    # The plane of the weights shows the named variables already.
    return key != "loadings" or Layout(view).continuous


def _data(view: View) -> Figures:
    pca, alone = view.results.pca, not view.results.responses
    yield "as-read", partial(data.as_read, view)
    spectral = Layout(view, view.results.data.axis).spectral
    if spectral and len(rows := outliers.flagged_spectrum_rows(view)):
        yield "flagged-spectra", partial(outliers.flagged_spectra, view, rows)
    if alone:
        yield from _preprocessed(view)
    if pca.rank > 1:
        yield "singular-values", partial(data.singular_values, pca)
        if alone:
            yield "explained", partial(data.explained, pca)
        if pca.cross_covariance is not None and len(pca.cross_covariance) > 1:
            yield "cross-covariance", partial(data.cross_covariance, pca.cross_covariance)
    if pca.space.scores.size:
        yield "scores", partial(latent.scores, view)
        yield "loadings", partial(latent.loadings, view)


def _preprocessed(view: View) -> Figures:
    same = np.array_equal(view.space.preprocessed, view.results.data.raw, equal_nan=True)
    if Layout(view).continuous and not same:
        yield "preprocessed", partial(data.preprocessed, view)


def _predictions(view: View, response: ResponseResults) -> Figures:
    if response.classes:
        for kind in (honest(response), "test"):
            merit = merits(response).get(kind)
            if isinstance(merit, ClassMerit) and any(area is not None for area in merit.auc):
                key = f"roc-{kind.replace('_', '-')}"
                yield key, partial(predictions.roc_curves, response.classes, merit, kind)
        return
    reference = response.predictions.reference
    errors = np.abs(reference - predictions.least_flattered(view, response))
    if (known := np.isfinite(errors)).any():
        yield "predicted", partial(predictions.predicted, view, response)
        # An exact fit leaves only rounding errors to look at, and a constant only the reference.
        exact = errors[known].max() <= 5e-11 * np.ptp(reference[known])
        if not exact and not response.model.is_constant:
            yield "residuals", partial(predictions.residuals, view, response)


def _average(view: View, response: ResponseResults) -> Figures:
    if (found := response.average) and found.dependence.any():
        if not response.classes:
            yield "average-predicted", partial(average.predicted, view, response, found)
        yield "average-variables", partial(average.dependence, view, found)


def _choice(view: View, response: ResponseResults) -> Figures:
    candidates, significance = response.candidates, response.significance
    if candidates.standings and candidates.components.max() > 0:
        yield "components", partial(choice.error_curves, view, response, candidates.standings)
    shuffled = significance.shuffled_error[np.isfinite(significance.shuffled_error)]
    real = significance.real_error
    if len(shuffled) and not np.allclose(shuffled, real, rtol=1e-9, atol=0):
        p = significance.permutation_p
        yield "permutations", partial(choice.permutations, view, shuffled, real, p)


def _inside(view: View, response: ResponseResults) -> Figures:
    yield from _preprocessed(view)
    if (components := response.components) and components.rotations.size:
        yield "scores", partial(latent.scores, view)
        yield "weights", partial(latent.weights, view, components)
        yield "loadings", partial(latent.loadings, view)
        # Two samples always lie on a line, and classes on one level each.
        if not response.classes and view.training_samples > 2:
            yield "inner-relation", partial(latent.inner_relation, view, components)
    if opls := response.opls:
        if opls.orthogonal_scores is not None:
            scores = opls.predictive_scores, opls.orthogonal_scores
            yield "opls-scores", partial(latent.opls_scores, view, *scores)
        yield "s-plot", partial(latent.s_plot, view, opls)
        loadings = {"predictive": opls.predictive_loadings, "orthogonal": opls.orthogonal_loadings}
        for kind, values in loadings.items():
            if values is not None:
                yield f"{kind}-loadings", partial(latent.opls_loadings, view, kind, values)


def _variables(view: View, response: ResponseResults) -> Figures:
    if equation := response.equation:
        for column in range(len(equation.columns)):
            key = "coefficients" + f"-{column + 1}" * (len(equation.columns) > 1)
            yield key, partial(importance.coefficients, view, equation, column)
    vip = response.importance.vip if response.importance else None
    if vip is not None:
        yield "vip", partial(importance.vip, view, vip)
    # Where the prediction explains every variable wholly, the ratio is a division by zero.
    if response.importance and view.results.pca.rank > 1:
        ratios = response.importance.selectivity_ratio
        yield "selectivity", partial(importance.selectivity, view, ratios)
    if response.selection and response.selection.frequency is not None:
        yield "selection", partial(importance.selection, view, response.selection.frequency)
    if response.blocks:
        basis = "effects" if vip is None else "VIPs"
        yield "blocks", partial(importance.blocks, response.blocks, basis)


def _outliers(view: View) -> Figures:
    found = view.space.diagnostics
    residuals, limits = found.studentised, found.residual_limit
    if residuals is not None and limits is not None and np.nan_to_num(residuals).any():
        yield "influence", partial(outliers.influence, view, residuals, limits)
    if np.isfinite(found.t2_limit).all():
        yield "distances", partial(outliers.distances, view)
    if len(view.space.flagged_row):
        yield "contributions", partial(outliers.contributions, view)
