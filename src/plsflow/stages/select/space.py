"""The samples and variables as seen in a model's latent space."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.analysis.stored import StoredRows
from plsflow.diagnostics.limits import t2_limits
from plsflow.diagnostics.samples import SampleDiagnostics, contributions
from plsflow.models.faulty_rows import measure_each
from plsflow.models.pipeline import Measures, Projector
from plsflow.preprocessing.chain import Chain
from plsflow.results.space import SpaceView
from plsflow.solvers.arrays import Index, reciprocal

DRAWN_COMPONENTS = 3
_MOST_EXPLAINED_ROWS = 25


def shown_rows(rows: StoredRows) -> Index:
    """A spread of rows, few enough to draw as lines."""
    most = min(60, max(8, 500_000 // len(rows.axis)))
    return np.unique(np.linspace(0, len(rows.index) - 1, most).astype(np.intp))


def measure_all(
    samples: Samples, projector: Projector, chain: Chain, scores: int = DRAWN_COMPONENTS
) -> Measures:
    """Of every row, test rows too. They are NaN for a gross error that the recipe refuses."""
    measure = partial(projector.measure, head=chain.head, scores=scores)
    blocks = samples.all_rows.blocks()
    if samples.wild.any():
        return Measures.joined(measure_each(measure, block)[0] for block in blocks)
    return Measures.joined(map(measure, blocks))


def view(
    samples: Samples, projector: Projector, chain: Chain, measures: Measures, own: SampleDiagnostics
) -> SpaceView:
    """`measures` are of all rows, and the diagnostics of the training rows."""
    training, space = samples.training_rows, projector.space
    shown, count = shown_rows(training), min(DRAWN_COMPONENTS, len(space.score_sd))
    severity = np.maximum(
        own.t2 * reciprocal(own.t2_limit[-1:]), own.q * reciprocal(own.q_limit[-1:])
    )
    worst = np.argsort(-np.nan_to_num(severity), kind="stable")[
        : min(_MOST_EXPLAINED_ROWS, len(shown))
    ]
    flagged = np.sort(worst[(own.t2_flag | own.q_flag)[worst]])
    to_t2, to_q = contributions(projector, training.subset(flagged).whole(chain.head))

    variables = own.variables().items()
    spread: dict[str, Any] = {
        name: samples.spread(values) for name, (dims, values) in variables if "sample" in dims
    }
    # A gross error would squeeze all other samples into one point of the figures.
    drawn = np.where(samples.wild, np.nan, 1)
    spread |= {"t2": measures.t2 * drawn, "q": measures.q * drawn}
    spectra = chain.apply(training.subset(shown).whole(), projector.states)
    radius = np.sqrt(t2_limits(float(samples.weights.sum()), min(count, 2))[0][0])
    return SpaceView(
        axis=spectra.axis,
        preprocessed=spectra.values,
        scores=measures.scores[:, :count] * drawn[:, None],
        loadings=space.reconstruction[:count].T,
        ellipse=radius * space.score_sd[:count],
        diagnostics=replace(own, **spread),
        flagged_row=samples.train[flagged],
        t2_contribution=to_t2,
        q_contribution=to_q,
    )
