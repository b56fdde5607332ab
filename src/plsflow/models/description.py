"""The named arrays and the notes that describe a fit."""

import numpy as np

from plsflow.errors import counted, listing
from plsflow.labelling import Variables
from plsflow.methods.linear import Solved, in_data_units
from plsflow.models.solving import Fit, Plan
from plsflow.solvers.arrays import Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Factors, Solution


def model_variables(fit: Fit) -> Variables:
    training = fit.training
    variables: Variables = {
        "x_mean": (("variable",), training.x.mean),
        "x_multipliers": (("variable",), training.multipliers),
        "y_mean": (("response",), training.y.mean),
        "y_multipliers": (("response",), training.y_scale),
    }
    if isinstance(fit.regressor, Solved):
        variables |= _equations(training, fit.regressor.solution)
    if fit.kept is not None:
        variables["selected"] = (("variable",), fit.kept > 0)
    return variables | state_variables(fit.states)


def _equations(training: Training, solution: Solution) -> Variables:
    coefficients = in_data_units(solution.coefficients, training)
    variables: Variables = {
        "coefficients": (("component", "variable", "response"), coefficients),
        "intercept": (("component", "response"), training.y.mean - training.x.mean @ coefficients),
        "rank": ((), solution.found),
        **solution.extras,
    }
    if factors := solution.factors:
        x_shares, y_shares = explained_shares(training, solution, factors)
        variables |= {
            "x_scores": (("sample", "component"), factors.x_scores.T),
            "y_scores": (("sample", "component"), factors.y_scores.T),
            "x_weights": (("variable", "component"), factors.x_weights.T),
            "x_rotations": (("variable", "component"), factors.x_rotations.T),
            "x_loadings": (("variable", "component"), factors.x_loadings.T),
            "y_loadings": (("response", "component"), factors.y_loadings.T),
            "x_explained": (("component",), x_shares),
            "y_explained": (("component", "response"), y_shares),
        }
    if "standard_error" in solution.extras:
        variables |= classical_tests(coefficients[0], solution)
    return variables


def explained_shares(
    training: Training, solution: Solution, factors: Factors
) -> tuple[Array, Array]:
    """Of X (component) and of Y (component, response)."""
    squares = factors.x_scores**2 @ training.weights
    x_total, y_total = training.lengths @ training.lengths, training.y.squares * training.y_scale**2
    x_shares = squares * np.vecdot(factors.x_loadings, factors.x_loadings) / (x_total or 1)
    if "inner_coefficients" not in solution.extras:
        return x_shares, squares[:, None] * factors.y_loadings**2 * reciprocal(y_total)
    # Canonical loadings belong to u, so what X explains of Y comes from the fit itself.
    errors = [training.weights @ (training.Y - training.Z @ B) ** 2 for B in solution.coefficients]
    return x_shares, -np.diff([y_total, *errors], axis=0) * reciprocal(y_total)


def state_variables(states: list[Array]) -> Variables:
    """What each learned step that changes X has learned, in the recipe's order."""
    return {
        f"state_{number}": ((f"state_{number}_row", f"state_{number}_column"), state)
        for number, state in enumerate(states)
    }


def classical_tests(coefficients: Array, solution: Solution) -> Variables:
    from scipy.special import fdtrc, stdtr

    error, freedom, f_value = (
        solution.extras[name][1] for name in ("standard_error", "residual_freedom", "f_value")
    )
    perfect = np.where(coefficients == 0, 0, np.copysign(np.inf, coefficients))
    t_value = np.divide(coefficients, error, out=perfect, where=error > 0)
    return {
        "t_value": (("variable", "response"), t_value),
        "p_value": (("variable", "response"), 2 * stdtr(freedom, -np.abs(t_value))),
        "f_p_value": (("response",), fdtrc(solution.found, freedom, f_value)),
    }


def fit_notes(plan: Plan, fit: Fit, withheld: int = 0) -> list[str]:
    """Of `withheld` rows, whose responses the caller kept back, the caller tells."""
    training, names = fit.training, fit.names
    notes = []
    if (constant := training.x.squares == 0).any():
        notes.append(
            f"Constant variables get no coefficient: {listing(fit.axis.labels[constant])}."
        )
    if (constant := training.y.squares == 0).any() and not withheld:
        notes.append(
            f"Constant responses are predicted as that constant: {listing(names[constant])}."
        )
    if (lacking := fit.lacking - withheld) > 0:
        notes.append(
            f"{counted(lacking, 'sample lacks', 'samples lack')} a value of"
            f" {'one of ' * (len(names) > 1)}{listing(names)}, and cannot shape that model."
        )
    if not isinstance(fit.regressor, Solved):
        return notes
    found = fit.regressor.solution.found
    if plan.params.components is None:
        if found < (varying := np.count_nonzero(training.lengths)):
            notes.append(
                f"The {varying} variables have rank {found}, so least squares has many solutions."
                " This is the one of minimum norm."
            )
    elif found < plan.params.components:
        notes.append(
            f"The data hold only {counted(found, 'component')} for {listing(names)}: their rank is"
            " reached, or nothing is left to explain. Larger counts give the same model."
        )
    for component in fit.regressor.solution.unconverged:
        notes.append(
            f"NIPALS did not converge on component {component}. With complete data, the method"
            ' "pls" finds it directly.'
        )
    return notes
