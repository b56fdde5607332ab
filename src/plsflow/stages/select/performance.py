"""A model's figures of merit, on each set of its predictions."""

import pandas as pd

from plsflow.analysis.samples import Samples
from plsflow.models import classes
from plsflow.results.predictions import FileMerit, Performance
from plsflow.solvers.arrays import Mask
from plsflow.stages.select.validating import Predicted
from plsflow.validation.merit import Merit, class_merit, regression_merit


def performance_of(
    samples: Samples,
    place: int,
    final: Predicted,
    validated: Predicted | None,
    nested: Predicted | None,
) -> Performance:
    def merit(predicted: Predicted | None, rows: Mask) -> Merit | None:
        return _merit(samples, place, predicted, rows) if predicted else None

    test, repeats = samples.test, samples.data["repeats_training"].values
    screened, lone = samples.screened[:, place], samples.data["lone"].values[:, place]
    used, held_out = ~(test | screened | lone), nested or validated
    # The final model never saw a gross error, so its prediction of one is held out too.
    everything = held_out and held_out.filled_from(final, screened)
    return Performance(
        calibration=merit(final, used),
        test=merit(final, test),
        test_without_repeats=merit(final, test & ~repeats) if repeats.any() else None,
        cross_validated=merit(validated, used),
        nested=merit(nested, used),
        with_gross_errors=merit(everything, ~test & ~lone) if screened[~test].any() else None,
        test_without_gross_errors=merit(final, test & ~screened) if screened[test].any() else None,
    )


def by_file(
    samples: Samples, place: int, final: Predicted, held_out: Predicted | None
) -> list[FileMerit]:
    """Of stacked files, on rows that the model did not see. Gross errors are left out."""
    if (files := samples.source_files) is None or not held_out:
        return []
    unseen, sound = held_out.filled_from(final, samples.test), ~samples.screened[:, place]
    merits = {
        own: _merit(samples, place, unseen, sound & (files == own)) for own in pd.unique(files)
    }
    return [FileMerit(str(name), merit) for name, merit in merits.items() if merit]


def _merit(samples: Samples, place: int, predicted: Predicted, rows: Mask) -> Merit | None:
    reference, weights = samples.all_y[:, place], samples.all_weights * rows
    if samples.set_of(place).classes:
        scores = classes.memberships(predicted.columns)
        return class_merit(reference, predicted.outcome, scores, weights)
    return regression_merit(reference, predicted.outcome, weights)
