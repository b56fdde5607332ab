"""The samples that need a look, worst first, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from plsflow.diagnostics.limits import Doubt
from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.results.response import ResponseResults
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.merit import RegressionMerit

MOST_LISTED = 25
# Chance puts 3 test samples in 1,000 beyond so many standard errors.
_FAR = 3


def excess(values: Array, limits: Array) -> Array:
    """As multiples of the 99% limit."""
    return np.asarray(np.abs(values) / (limits[-1] if limits[-1] > 0 else np.nan))


def in_turn(rankings: Iterable[Index]) -> Index:
    """The first row of each ranking, then the second of each, and so on. Each comes once."""
    rows = chain.from_iterable(zip_longest(*(own.tolist() for own in rankings)))
    return np.array([row for row in dict.fromkeys(rows) if row is not None], np.intp)


@dataclass(frozen=True)
class Unusual:
    """In one response's model or, without a `response`, in the PCA. Arrays are over all rows."""

    test: Mask
    diagnostics: SampleDiagnostics
    response: ResponseResults | None

    @cached_property
    def predicted(self) -> Array:
        """By a model that never saw the row, if there is one. Classes are as in the matrix."""
        assert self.response
        found = self.response.predictions
        held_out = found.held_out if self.response.classes else found.cross_validated
        unseen = self.test | found.gross_error
        return found.predicted if held_out is None else np.where(unseen, found.predicted, held_out)

    @cached_property
    def standard_errors_off(self) -> Array:
        """The residuals in units of the SECV. NaN for classes, or where the fit is exact."""
        merit = self.response.performance.held_out if self.response else None
        sep = merit.sep if isinstance(merit, RegressionMerit) and (merit.rpd or 0) < 1e9 else None
        if self.response and sep:
            return (self.response.predictions.reference - self.predicted) / sep
        return np.full(len(self.test), np.nan)

    @cached_property
    def reasons(self) -> dict[str, Mask]:
        """A training row is held to the 99% limits, and a test row to the model's domain."""
        found = self.diagnostics
        if not self.response:
            return {"T2": found.t2_flag, "Q": found.q_flag}
        predictions = self.response.predictions
        doubts = predictions.doubts * self.test
        far = self.test & (np.abs(self.standard_errors_off) > _FAR)
        reasons = {
            "gross error": predictions.gross_error,
            "residual": far if found.residual_flag is None else far | found.residual_flag,
            "T2": found.t2_flag | (doubts & Doubt.T2 > 0),
            "Q": found.q_flag | (doubts & Doubt.Q > 0),
            "below": doubts & Doubt.BELOW > 0,
            "above": doubts & Doubt.ABOVE > 0,
        }
        if self.response.classes:
            reasons["misclassified"] = np.abs(predictions.reference - self.predicted) > 0
        return reasons

    @cached_property
    def flagged(self) -> Mask:
        return np.asarray(np.any(list(self.reasons.values()), axis=0))

    @cached_property
    def _severities(self) -> dict[str, Array]:
        """For each reason, as multiples of its limit."""
        found, off = self.diagnostics, np.abs(self.standard_errors_off) / _FAR
        if found.studentised is not None and found.residual_limit is not None:
            off = np.where(self.test, off, excess(found.studentised, found.residual_limit))
        measures: dict[str, Array | float] = {
            "gross error": np.inf,
            "residual": off,
            "T2": excess(found.t2, found.t2_limit),
            "Q": excess(found.q, found.q_limit),
        }
        return {
            name: np.where(marked, np.fmax(measures.get(name, 1), 1), 0)
            for name, marked in self.reasons.items()
        }

    def _worst_of(self, members: Mask) -> Index:
        """The reasons take turns, so that a common one does not hide a rare one."""
        rankings = []
        for severity in self._severities.values():
            rows = np.flatnonzero(members & (severity > 0))
            rankings.append(rows[np.argsort(-severity[rows], kind="stable")[:MOST_LISTED]])
        taken = in_turn(rankings)[:MOST_LISTED]
        overall = np.max([severity[taken] for severity in self._severities.values()], axis=0)
        worst_first: Index = taken[np.argsort(-overall, kind="stable")]
        return worst_first

    @cached_property
    def listed(self) -> tuple[Index, Index]:
        """The worst training rows, and the worst test rows."""
        return self._worst_of(~self.test), self._worst_of(self.test)

    @cached_property
    def worst(self) -> Index:
        return in_turn(self.listed)
