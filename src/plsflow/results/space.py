"""What any model with components shows of X."""

from typing import Annotated

from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.preprocessing.axis import Axis
from plsflow.records import Coordinate, Dims, Record
from plsflow.solvers.arrays import Array, Index

Contributions = Annotated[Array, Dims("flagged", "variable")]


class SpaceView(Record):
    """`axis` labels the variables after the recipe, and `direction` is the first few components.

    `preprocessed` holds the rows shown of the data as read. `ellipse` has the half axes of the 95%
    T2 limit. Of the diagnostics, test rows have only T2 and Q. The worst flagged rows, numbered in
    `flagged_row`, have each variable's contribution.
    """

    axis: Annotated[Axis, Coordinate("variable")]
    preprocessed: Annotated[Array, Dims("shown", "variable")]
    scores: Annotated[Array, Dims("sample", "direction")]
    loadings: Annotated[Array, Dims("variable", "direction")]
    ellipse: Annotated[Array, Dims("direction")]
    diagnostics: SampleDiagnostics
    flagged_row: Annotated[Index, Dims("flagged")]
    t2_contribution: Contributions
    q_contribution: Contributions
