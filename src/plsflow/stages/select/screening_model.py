"""The model of a run with no responses: a PCA that says whether new samples are like the old."""

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.analysis.training import unsupervised_set
from plsflow.diagnostics.limits import Domain, Intervals
from plsflow.methods.linear import Linear
from plsflow.methods.mean import MEAN, NO_COMPONENTS
from plsflow.methods.space import LatentSpace
from plsflow.models.data import Data
from plsflow.models.pipeline import Measures, Pipeline
from plsflow.models.solving import Plan
from plsflow.models.units import shuffled
from plsflow.prediction.model import Model
from plsflow.results import Pca
from plsflow.solvers.centring import Training

_FOLDS = 5


def screening_model(samples: Samples, pca: Pca) -> Model:
    """Its equation gives NaN. Its limits come from held-out rows, if they can be held out."""
    chain, raw = pca.steps, samples.training_rows
    rows, axis = unsupervised_set(raw, chain, samples.weights), chain.axis_after(raw.axis)

    def fitted(data: Data) -> Pipeline:
        table, states = chain.tail.learn(data.table, data.weights)
        training = Training.of(
            table.values, data.responses.values, data.weights, chain.rescale(axis), False
        )
        nothing = Linear(np.zeros((len(axis), 1)), training.x.mean, np.array([np.nan]), None, None)
        return Pipeline(
            chain.tail, states, LatentSpace.principal(training, pca.components), nothing
        )

    pipeline, used = fitted(rows.data), np.flatnonzero(samples.weights)
    folds = shuffled(samples.units[used], 0) % _FOLDS
    if rows.condensed or len(np.unique(folds)) < _FOLDS:
        parts = [(pipeline, used)]
    else:
        held = [used[folds == fold] for fold in range(_FOLDS)]
        every = np.arange(len(samples.weights))
        parts = [(fitted(rows.within(~np.isin(every, own))), own) for own in held]
    found = Measures.joined(one.measure(block) for one, own in parts for block in rows.blocks(own))
    weights = samples.weights[np.concatenate([own for _, own in parts])]
    return Model(
        "PCA",
        [],
        Plan(chain, MEAN, NO_COMPONENTS),
        raw.axis,
        axis,
        pipeline,
        Domain.of(found.t2, found.q, weights, weights.sum(), pipeline.space),
        Intervals(np.array(weights.sum()), np.array(np.nan)),
        samples.facts["named"],
    )
