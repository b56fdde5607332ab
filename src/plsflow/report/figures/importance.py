"""Figures of each variable's part in a model."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from plsflow.report.figures.lettering import finish, name_rows
from plsflow.report.figures.palette import BLUE
from plsflow.report.figures.variables import Layout, Profile, bars, by_variable
from plsflow.report.values import Values, as_text
from plsflow.report.view import View
from plsflow.report.wording import shortened, titled
from plsflow.results.equation import BlockShares, Equation


def coefficients(view: View, equation: Equation, column: int, ax: Axes) -> Axes:
    """Named variables may differ in units, so theirs are shown per standard deviation."""
    spectral, ends = Layout(view).spectral, equation.bootstrap or equation.jackknife
    per = 1 if spectral else equation.x_sd
    quantity = "Coefficient" if spectral else "Effect of one standard deviation"
    title, raised = "Coefficients", "the prediction"
    if view.response and view.response.classes:
        title += f" for {shortened(str(equation.columns[column]), 40)}"
        raised = "the score of this class"
    units = view.units
    if view.response and view.response.model.log:
        title, units = f"{title} for {shortened(str(equation.columns[column]), 40)}", ""
    doubt = "; where the interval includes zero, the sign is uncertain" if ends else ""
    profile = Profile(
        title,
        f"A variable with a positive coefficient raises {raised}{doubt}.",
        titled(quantity, units and units + " per unit" * spectral),
        equation.coefficients[:, column] * per,
    )
    if ends:
        interval = ends.lower[:, column] * per, ends.upper[:, column] * per
        kind = "bootstrap" if equation.bootstrap else "jackknife"
        profile = replace(profile, interval=interval, interval_label=f"95% {kind} interval")
    return by_variable(view, profile, ax)


def vip(view: View, values: Values, ax: Axes) -> Axes:
    caption = "Variables above 1 matter more to the model than the average one."
    title = "Variable importance in projection"
    return by_variable(view, Profile(title, caption, "VIP", values, 1, pooling="rms"), ax)


def selectivity(view: View, ratios: Values, ax: Axes) -> Axes:
    caption = "Above 1, more than half of a variable's variance follows the prediction."
    quantity = "Explained / residual variance"
    profile = Profile("Selectivity ratio", caption, quantity, ratios, threshold=1, pooling="max")
    return by_variable(view, profile, ax)


def selection(view: View, frequency: Values, ax: Axes) -> Axes:
    caption = "Selection was redone in every fold: trust the variables that nearly all folds kept."
    title = "How often each variable was kept"
    profile = Profile(title, caption, "Folds (%)", 100 * frequency, pooling="max")
    return by_variable(view, profile, ax)


def blocks(found: BlockShares, basis: str, ax: Axes) -> Axes:
    names = as_text(found.names)
    bars(ax, np.arange(len(names)), 100 * found.shares, names, BLUE)
    name_rows(ax, names)
    caption = f"The longer the bar, the more the model rests on that block, by its squared {basis}."
    return finish(ax, "Each block's share", caption, "Share (%)")
