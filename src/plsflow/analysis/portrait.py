"""The arrays that show a fitted model: its scores, loadings, equation and flagged samples."""

from dataclasses import replace

import numpy as np

from plsflow.analysis.study import Source
from plsflow.analysis.workbench import DRAWN_COMPONENTS, Workbench
from plsflow.diagnostics.limits import LEVELS, t2_limits
from plsflow.diagnostics.predictor import Measures, Predictor
from plsflow.diagnostics.samples import contributions, sample_diagnostics
from plsflow.diagnostics.variables import BY_COLUMN, variable_diagnostics
from plsflow.labels import Labels
from plsflow.models.description import model_variables
from plsflow.models.labelling import Variables
from plsflow.models.solving import Data, Fitted
from plsflow.prediction.finished import Finished
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.solvers.solution import response_scores

_MOST_EXPLAINED_ROWS = 25
_CLASSICAL_TESTS = (
    *("standard_error", "t_value", "p_value"),
    *("intercept_standard_error", "f_value", "f_p_value"),
)


def rows_of(measures: Measures, rows: Index) -> Measures:
    if len(rows) == len(measures.t2):
        return measures
    return Measures(*(values[rows] for values in vars(measures).values()))


def shown_rows(source: Source) -> Index:
    """A spread of rows, few enough to draw as lines."""
    most = min(60, max(8, 500_000 // len(source.axis)))
    return np.unique(np.linspace(0, len(source.index) - 1, most).astype(np.intp))


def describe(
    bench: Workbench,
    model: Finished,
    data: Data,
    fit: tuple[Fitted, slice],
    measures: Measures,
    reference: Array,
) -> tuple[Variables, dict[str, Labels | Axis]]:
    """Variables, and the labels of their dimensions. `measures` are of all rows, test rows too."""
    fitted, columns = fit
    predictor, chain = model.predictor, model.target.plan.chain
    shaping = replace(data, weights=fitted.training.weights)
    variables, labels = latent_space(bench, predictor, chain, shaping, measures, reference)
    variables |= {
        "coefficients": (BY_COLUMN, predictor.coefficients),
        "intercept": (("column",), model.intercept),
        "x_multipliers": (("variable",), predictor.x_multipliers),
        "x_sd": (("variable",), fitted.training.x.sd),
        "q_limit_new": (("level",), model.limits.q_limit),
        "t2_limit_new": (("level",), model.limits.t2_limit),
    }
    labels |= {"variable": model.axis, "column": np.array(model.columns), "y_column": fitted.names}
    if predictor.centroids is not None:
        variables["centroids"] = (("class", "column"), predictor.centroids)
        labels["class"] = np.array(model.labels)
    if chain.linear:
        raw = chain.on_raw_data(predictor.coefficients.T, model.input_axis).T
        variables["raw_coefficients"] = (("input_variable", "column"), raw)
        labels["input_variable"] = model.input_axis
    if model.target.count:
        variables |= variable_diagnostics(fitted, columns, predictor)
        variables |= _factors(bench, fitted, columns, measures)
        variables |= _opls(fitted, model, measures)
        variables |= _block_shares(model, variables)
    if "block_share" in variables:
        labels["block_name"] = np.unique(model.axis.extras["block"])
    return variables, labels


def latent_space(
    bench: Workbench,
    predictor: Predictor,
    chain: Chain,
    data: Data,
    measures: Measures,
    reference: Array,
) -> tuple[Variables, dict[str, Labels | Axis]]:
    """What any model with scores shows of X. `direction` numbers the first few components."""
    study, training = bench.study, bench.study.training
    own = sample_diagnostics(
        predictor, data, rows_of(measures, study.train), reference, study.weights
    )
    variables: Variables = {}
    for name, (dims, values) in own.items():
        if dims == ("sample",):
            whole = np.full(len(study.test), False if values.dtype == bool else np.nan)
            whole[study.train] = values
            values = whole
        variables[name] = (dims, values)
    severity = np.max(
        [own[k][1] * reciprocal(own[f"{k}_limit"][1][-1:]) for k in ("t2", "q")], axis=0, initial=0
    )
    worst = np.argsort(-np.nan_to_num(severity), kind="stable")[
        : min(_MOST_EXPLAINED_ROWS, len(shown_rows(training)))
    ]
    flagged = np.sort(worst[(own["t2_flag"][1] | own["q_flag"][1])[worst]])
    shown, count = shown_rows(training), min(DRAWN_COMPONENTS, len(predictor.score_sd))
    spectra = chain.apply(training.subset(shown).whole(), predictor.states).values
    radius = np.sqrt(t2_limits(float(study.weights.sum()), min(count, 2))[0][0])
    variables |= {
        **contributions(predictor, training.subset(flagged).whole(chain.head)),
        "flagged_row": (("flagged",), study.train[flagged]),
        "preprocessed": (("shown", "variable"), spectra),
        "t2": (("sample",), measures.t2),
        "q": (("sample",), measures.q),
        "scores": (("sample", "direction"), measures.scores[:, :count]),
        "loadings": (("variable", "direction"), predictor.reconstruction[:count].T),
        "ellipse": (("direction",), radius * predictor.score_sd[:count]),
    }
    return variables, {"direction": np.arange(1, count + 1), "level": LEVELS}


def _factors(bench: Workbench, fitted: Fitted, columns: slice, measures: Measures) -> Variables:
    whole = model_variables(fitted)
    variables: Variables = {k: whole[k] for k in ("selected", "inner_coefficients") if k in whole}
    # The classical tests hold for one response, on variables that were not picked for their fit.
    if "standard_error" in whole and fitted.kept is None and columns.stop - columns.start == 1:
        variables |= {name: whole[name] for name in ("vif", "residual_freedom")}
        for name in _CLASSICAL_TESTS:
            variables[name] = (whole[name][0][:-1], whole[name][1][..., columns.start])
    if (factors := fitted.solution.factors) is None:
        return variables
    count, training, study = measures.scores.shape[1], fitted.training, bench.study
    loadings = factors.y_loadings[:count]
    if len(training.Y) == len(study.train):
        own = factors.y_scores[:count].T
    else:
        first = bench.responses.names.tolist().index(fitted.names[0])
        Y = (
            bench.responses.values[:, first : first + len(fitted.names)] - training.y.mean
        ) * training.y_scale
        own = response_scores(Y, measures.scores[study.train].T, loadings).T
    y_scores = np.full((len(study.test), count), np.nan)
    y_scores[study.train] = own
    y_scores[np.isnan(study.all_y[:, bench.task.places]).any(axis=1) & (len(fitted.names) > 1)] = (
        np.nan
    )
    return variables | {
        "x_explained": whole["x_explained"],
        "y_explained": (("component",), whole["y_explained"][1][:, columns].mean(axis=1)),
        "y_scores": (("sample", "direction"), y_scores),
        "rotations": (("variable", "direction"), factors.x_rotations[:count].T),
        "y_loadings": (("y_column", "direction"), loadings.T),
    }


def _opls(fitted: Fitted, model: Finished, measures: Measures) -> Variables:
    """The predictive and the first orthogonal component, and the axes of the S-plot."""
    extras, training = fitted.solution.extras, fitted.training
    if "predictive_scores" not in extras:
        return {}
    t, loadings = (extras[name][1][:, -1] for name in ("predictive_scores", "predictive_loadings"))
    squares, weights = training.weights @ t**2, training.weights
    # The fitted values are the predictive scores, stretched.
    slope = (weights * t) @ training.y.values[:, -1] * reciprocal(np.asarray(squares))
    scores = (measures.predicted[:, -1] - model.predictor.y_mean[-1]) * reciprocal(
        np.asarray(slope)
    )
    variables: Variables = {
        "predictive_scores": (("sample",), scores),
        "predictive_loadings": (("variable",), loadings),
        "s_plot_covariance": (("variable",), loadings * squares / max(weights.sum() - 1, 1)),
        "s_plot_correlation": (
            ("variable",),
            loadings * np.sqrt(squares) * reciprocal(training.lengths),
        ),
    }
    if measures.scores.shape[1] > 1:
        assert fitted.solution.factors is not None
        factors = fitted.solution.factors
        # Z times the second PLS weights, written in the first two PLS scores.
        overlap = factors.x_loadings[0] @ factors.x_weights[1]
        orthogonal = measures.scores[:, 1] + overlap * measures.scores[:, 0]
        variables["orthogonal_scores"] = (("sample",), orthogonal)
        variables["orthogonal_loadings"] = (("variable",), extras["orthogonal_loadings"][1][:, 0])
    return variables


def _block_shares(model: Finished, variables: Variables) -> Variables:
    """Each block's share of the squared VIPs or, for MLR, of the squared scaled coefficients."""
    if "block" not in model.axis.extras:
        return {}
    scaled = np.abs(model.predictor.coefficients).max(axis=1) * variables["x_sd"][1]
    squares = (variables["vip"][1] if "vip" in variables else scaled) ** 2
    sums = np.bincount(np.unique(model.axis.extras["block"], return_inverse=True)[1], squares)
    return {"block_share": (("block_name",), sums * reciprocal(np.asarray(sums.sum())))}
