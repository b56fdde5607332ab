"""Figures of each variable's part in a model."""

from collections.abc import Iterator

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Bars
from plsflow.report.figures.variables import Interval, Layout, heading
from plsflow.report.results import Response, Results
from plsflow.report.wording import shortened, titled


def coefficients(results: Results, response: Response) -> Iterator[Chart]:
    """Named variables may differ in units, so theirs are shown per standard deviation."""
    layout, columns = Layout(results, response), response.labels("column")
    per = np.ones(1) if layout.spectral else response["x_sd"]
    quantity = "Coefficient" if layout.spectral else "Effect of one standard deviation"
    if response.units:
        quantity = titled(quantity, response.units + " per unit" * layout.spectral)
    kinds = [kind for kind in ("bootstrap", "jackknife") if f"{kind}_lower" in response]
    for place, column in enumerate(columns):
        interval = None
        if kinds:
            ends = (response[f"{kinds[0]}_{end}"] for end in ("lower", "upper"))
            lower, upper = (end[:, place] * per for end in ends)
            interval = Interval(lower, upper, f"95% {kinds[0]} interval")
        raised = "the score of this class" if response.classes else "the prediction"
        doubt = "; where the interval includes zero, the sign is uncertain" if interval else ""
        words = heading(
            "coefficients" + f"-{place + 1}" * (len(columns) > 1),
            f"Coefficients for {shortened(column, 40)}" if response.classes else "Coefficients",
            quantity,
            f"A variable with a positive coefficient raises {raised}{doubt}.",
        )
        yield layout.chart(words, response["coefficients"][:, place] * per, interval)


def importance(results: Results, response: Response) -> Iterator[Chart]:
    layout = Layout(results, response)
    if "vip" in response:
        reading = "Variables above 1 matter more to the model than the average one."
        words = heading("vip", "Variable importance in projection", "VIP", reading)
        yield layout.chart(words, response["vip"], threshold=1)
    # Where the prediction explains every variable wholly, the ratio is a division by zero.
    if "selectivity_ratio" in response and results.pca.facts["rank"] > 1:
        reading = "Above 1, more than half of a variable's variance follows the prediction."
        words = heading(
            "selectivity", "Selectivity ratio", "Explained / residual variance", reading
        )
        yield layout.chart(words, response["selectivity_ratio"], threshold=1)
    if "selection_frequency" in response:
        reading = (
            "Selection was redone in every fold: trust the variables that nearly all folds kept."
        )
        words = heading("selection", "How often each variable was kept", "Folds (%)", reading)
        yield layout.chart(words, 100 * response["selection_frequency"])
    if "block_share" in response:
        names, basis = (
            response.labels("block_name").tolist(),
            "VIPs" if "vip" in response else "effects",
        )
        yield Chart(
            "blocks",
            "Each block's share",
            f"The longer the bar, the more the model rests on that block, by its squared {basis}.",
            Ruler("Share (%)"),
            Ruler.of_rows(names),
            [Bars(np.arange(len(names)), 100 * response["block_share"], names)],
        )
