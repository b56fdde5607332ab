"""Figures of the average."""

from dataclasses import replace

from matplotlib.axes import Axes

from plsflow.report.figures import predictions
from plsflow.report.figures.variables import Profile, by_variable
from plsflow.report.view import View
from plsflow.results.average import AverageResults
from plsflow.results.response import ResponseResults


def predicted(view: View, response: ResponseResults, average: AverageResults, ax: Axes) -> Axes:
    found = average.predictions
    shown = replace(found, cross_validated=found.held_out)
    predictions.predicted(view, replace(response, predictions=shown), ax)
    ax.set_title("The average: predicted against reference")
    return ax


def dependence(view: View, average: AverageResults, ax: Axes) -> Axes:
    caption = (
        "How much each variable moves the members' predictions, after their own preprocessing and"
        " by their weights."
    )
    title, shares = "What the average depends on", 100 * average.dependence
    profile = Profile(title, caption, "Share (%)", shares, axis=average.axis, pooling="sum")
    return by_variable(view, profile, ax)
