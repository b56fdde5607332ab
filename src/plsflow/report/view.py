"""What one part of the report is about: a response's model, or the data and their PCA."""

from dataclasses import dataclass
from functools import cached_property

from plsflow.report.options import ReportOptions
from plsflow.report.wording import titled
from plsflow.results import Results, unusual_in
from plsflow.results.response import ResponseResults
from plsflow.results.space import SpaceView
from plsflow.results.unusual import Unusual, in_turn
from plsflow.solvers.arrays import Index


@dataclass(frozen=True)
class View:
    results: Results
    options: ReportOptions
    response: ResponseResults | None = None

    @property
    def space(self) -> SpaceView:
        return (self.response or self.results.pca).space

    @cached_property
    def unusual(self) -> list[Unusual]:
        """In the response's model. For the data: in every model, or else in the PCA."""
        results = self.results
        responses = [self.response] if self.response else results.responses
        return unusual_in(results.test, results.pca, responses)

    @cached_property
    def worst_rows(self) -> Index:
        return in_turn(own.worst for own in self.unusual)

    @property
    def units(self) -> str:
        return self.options.units.get(self.response.name, "") if self.response else ""

    @property
    def error_label(self) -> str:
        classes = self.response and self.response.classes
        return "Balanced error" if classes else titled("RMSECV", self.units)

    @property
    def training_samples(self) -> int:
        return int((~self.results.test).sum())
