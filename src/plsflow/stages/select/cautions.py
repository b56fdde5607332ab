"""What the checks of the data have to tell the user about one response, whatever the verdict."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.analysis.screening import rescreens
from plsflow.analysis.splits import Splits
from plsflow.analysis.training import TrainingSets
from plsflow.errors import counted, listing
from plsflow.results import Checks
from plsflow.results.predictions import Performance
from plsflow.solvers.arrays import Index
from plsflow.stages.select.telltales import confounded, given_away
from plsflow.validation.merit import ClassMerit, Merit, RegressionMerit

_MOST_NAMED = 40
_ADVICE = "Correct the data or, if they are right, set `screen: false`."
_SPECTRUM_FAULTS = {
    "dead": "its spectrum is flat, as a failed scan's is",
    "noise": "its spectrum is far noisier than the others",
    "scale": "its spectrum is out of all scale with the others",
}


def cautions(sets: TrainingSets, place: int, performance: Performance) -> list[str]:
    samples, splits = sets.samples, sets.splits
    return [
        *_gross_errors(samples, place, performance),
        *_lone_classes(samples, place),
        *splits.cautions,
        *([splits.time_caution] if splits.drifting[place] else []),
        *confounded(samples, splits, place),
        *given_away(samples, splits, place),
    ]


def checks(samples: Samples, splits: Splits) -> Checks:
    units = int(splits.units.max(initial=-1)) + 1
    faulty = (samples.wild | samples.screened.any(axis=1)) & ~samples.test
    grouped = units < np.sum(splits.units >= 0)
    unit = np.where(splits.units < 0, np.nan, splits.units)
    within = samples.facts.get("within")
    return Checks(
        units=units if grouped else 0,
        gross_errors=int(faulty.sum()) if samples.facts["screen"] else None,
        rescreened=rescreens(samples) and bool(splits.levels.any()),
        drifting=[name for name, own in zip(samples.names, splits.drifting, strict=True) if own],
        set_aside=faulty,
        unit=samples.spread(unit) if grouped else None,
        excluded=samples.facts.get("excluded", {}),
        within=within and ("logarithms of the intensities" if within["logged"] else "predictors"),
    )


def wild_rows(samples: Samples) -> list[str]:
    """For a PCA, which has no verdict to name them."""
    rows = np.flatnonzero(samples.wild & ~samples.test)
    if samples.names or not len(rows):
        return []
    return [f"Left out of the PCA, as {_errors(len(rows))}: {_named(samples, rows)}. {_ADVICE}"]


def _gross_errors(samples: Samples, place: int, performance: Performance) -> Iterator[str]:
    screened = samples.screened[:, place]
    if len(rows := np.flatnonzero(screened & ~samples.test)):
        named = _named(samples, rows, place)
        both = _both("error", performance.held_out, performance.with_gross_errors, len(rows))
        yield f"Left out of fitting and choosing, as {_errors(len(rows))}: {named}.{both} {_ADVICE}"
    if len(rows := np.flatnonzero(screened & samples.test)):
        without, including = performance.test_without_gross_errors, performance.test
        both = _both("test error", without, including, len(rows))
        yield f"The test set has {_errors(len(rows))}: {_named(samples, rows, place)}.{both}"


def _named(samples: Samples, rows: Index, place: int | None = None) -> str:
    names = samples.all_rows.samples
    faults = {
        own["row"]: _fault(samples, own)
        for own in samples.facts["findings"]
        if own["kind"] != "response" or own["column"] == place
    }
    parts = [f'"{names[row]}" ({faults[row]})' for row in rows if row in faults]
    others = [names[row] for row in rows if row not in faults]
    return ", ".join(parts + [listing(others, _MOST_NAMED)] * bool(others))


def _errors(count: int) -> str:
    return "a gross error" if count == 1 else f"{count:,} gross errors"


def _fault(samples: Samples, finding: dict[str, Any]) -> str:
    if finding["kind"] in _SPECTRUM_FAULTS:
        return _SPECTRUM_FAULTS[finding["kind"]]
    value, expected = f"{finding['value']:.6g}", f"{finding['expected']:.3g}"
    if finding["kind"] == "response":
        name = samples.names[finding["column"]]
        return f'"{name}" is {value}, where its predictors suggest {expected}'
    return f'"{samples.variable_name(finding["column"])}" is {value}, where {expected} is typical'


def _both(what: str, without: Merit | None, including: Merit | None, count: int) -> str:
    them = "it" if count == 1 else "them"
    if isinstance(without, RegressionMerit) and isinstance(including, RegressionMerit):
        figures = f"{without.rmse:.3g}", f"{including.rmse:.3g}"
    elif isinstance(without, ClassMerit) and isinstance(including, ClassMerit):
        figures = f"{1 - without.accuracy:.1%}", f"{1 - including.accuracy:.1%}"
    else:
        return ""
    if without.samples == including.samples:
        return f" The recipe cannot take {them}, so no {what} with {them} can be given."
    return f" The {what} is {figures[0]} without {them}, and {figures[1]} with {them}."


def _lone_classes(samples: Samples, place: int) -> Iterator[str]:
    if len(rows := np.flatnonzero(samples.data["lone"].values[:, place])):
        labels = np.array(samples.set_of(place).classes)
        lone = labels[np.unique(samples.all_y[rows, place]).astype(np.intp)]
        yield (
            f"{counted(len(lone), 'class has', 'classes have')} only one training sample:"
            f" {listing(lone)} ({listing(samples.all_rows.samples[rows])}). Such a class is left"
            " out, and never predicted. Check the label, or add samples."
        )
