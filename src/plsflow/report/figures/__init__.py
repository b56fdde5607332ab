"""The figures. Each is a function that draws a part of the results on an `Axes`, and returns it."""

from matplotlib.axes import Axes

from plsflow.errors import InputError, listing
from plsflow.report.figures.catalogue import catalogue
from plsflow.report.options import ReportOptions
from plsflow.report.view import View
from plsflow.results import Results


def plot(
    results: Results,
    options: ReportOptions,
    key: str,
    response: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one of the report's figures, for the first response unless another is named.

    Where both the model and the data have a figure, "scores" is the model's and "data-scores" the
    PCA's.
    """
    by_name = {one.name: one for one in results.responses}
    if response is not None and response not in by_name:
        known = f"Choose from {listing(by_name, most=30)}." if by_name else "This run has none."
        raise InputError(f'There is no response "{response}". {known}')
    chosen = next(iter(by_name.values()), None) if response is None else by_name[response]
    of_data = {name: draw for _, name, draw in catalogue(View(results, options))}
    figures = {name: draw for _, name, draw in catalogue(View(results, options, chosen))}
    for name, draw in of_data.items():
        ambiguous = (
            name in ("scores", "loadings") and chosen and (response is not None or name in figures)
        )
        figures[f"data-{name}" if ambiguous else name] = draw
    reachable = figures | {f"data-{name}": draw for name, draw in of_data.items()}
    if key not in reachable:
        subject = f'"{chosen.name}"' if chosen else "this PCA"
        raise InputError(
            f'There is no figure "{key}" for {subject}. Choose from {listing(figures, most=60)}.'
        )
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    return reachable[key](ax)
