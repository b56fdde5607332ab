"""Backward elimination."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Mask


class Backward(Search):
    """Drop the weakest variables round by round, and keep the round that predicts best.

    Each inner fold eliminates for itself. One ranking for all would have seen the rows that judge
    it, and would favour the rounds that fit their noise.
    """

    name = "select_backward"
    drop: float = Field(0.25, gt=0, lt=1)
    """The share of the remaining variables that a round drops. It drops at least one."""

    def choose(self, trials: Trials) -> Mask:
        kept = np.repeat(trials.offered[:, None], trials.weights.shape[1], axis=1)
        rounds, errors = [], []
        while True:
            fits = trials.fit(kept[:, None])
            rounds.append(kept[:, 0].copy())
            errors.append(fits.press[:, 0])
            count = kept.sum(axis=-1, keepdims=True)
            if count.max() == 1:
                break
            # A coefficient times its variable's spread does not depend on the variable's unit.
            strength = np.where(kept, np.abs(fits.coefficients()[:, 0]) * trials.lengths, -1)
            staying = np.maximum(count - np.maximum((self.drop * count).astype(int), 1), 1)
            order = np.argsort(-strength, axis=-1, kind="stable")
            np.put_along_axis(kept, order, np.arange(kept.shape[-1]) < staying, axis=-1)
        # Of equally good rounds, the last has the fewest variables.
        best = first_lowest(np.transpose(errors[::-1]))
        chosen: Mask = np.array(rounds[::-1])[best, np.arange(len(best))]
        return chosen
