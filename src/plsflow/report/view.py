"""What one part of the report is about: a response's model, or the data and their PCA."""

from dataclasses import dataclass

from plsflow.report.options import ReportOptions
from plsflow.report.wording import titled
from plsflow.results import Results
from plsflow.results.response import ResponseResults
from plsflow.results.space import SpaceView


@dataclass(frozen=True)
class View:
    results: Results
    options: ReportOptions
    response: ResponseResults | None = None

    @property
    def space(self) -> SpaceView:
        return (self.response or self.results.pca).space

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
