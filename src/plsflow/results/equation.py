"""The parts of the results that only a linear model has."""

from typing import Annotated

from plsflow.diagnostics.variables import Bootstrap, Jackknife
from plsflow.labels import Labels
from plsflow.preprocessing.axis import Axis
from plsflow.records import Coordinate, Dims, PerCoefficient, PerSample, PerVariable, Record
from plsflow.solvers.arrays import Array

PerComponent = Annotated[Array, Dims("component")]


class RawEquation(Record):
    """The same coefficients for the data as read, which only a linear recipe allows."""

    axis: Annotated[Axis, Coordinate("input_variable")]
    coefficients: Annotated[Array, Dims("input_variable", "column")]


class LeastSquares(Record):
    """MLR's classical tests."""

    standard_error: PerVariable
    t_value: PerVariable
    p_value: PerVariable
    vif: PerVariable
    intercept_standard_error: float
    f_value: float
    f_p_value: float
    residual_freedom: float


class Equation(Record):
    """For the preprocessed variables, whose standard deviations are `x_sd`.

    `columns` names the response or, for classes, each indicator.
    """

    columns: Annotated[Labels, Coordinate("column")]
    coefficients: PerCoefficient
    intercept: Annotated[Array, Dims("column")]
    x_sd: PerVariable
    centroids: Annotated[Array, Dims("class", "column")] | None
    raw: RawEquation | None
    least_squares: LeastSquares | None
    jackknife: Jackknife | None
    bootstrap: Bootstrap | None = None


class Components(Record):
    """The Y side of PCR or PLS. `responses` are all that share these components."""

    responses: Annotated[Labels, Coordinate("y_column")]
    x_explained: PerComponent
    y_explained: PerComponent
    y_scores: Annotated[Array, Dims("sample", "direction")]
    rotations: Annotated[Array, Dims("variable", "direction")]
    y_loadings: Annotated[Array, Dims("y_column", "direction")]
    inner_coefficients: PerComponent | None


class Opls(Record):
    """The predictive component, the first orthogonal one if any, and the axes of the S-plot."""

    predictive_scores: PerSample
    predictive_loadings: PerVariable
    covariance: PerVariable
    correlation: PerVariable
    orthogonal_scores: PerSample | None
    orthogonal_loadings: PerVariable | None


class BlockShares(Record):
    """Each block's share of the squared VIPs or, for MLR, of the squared scaled coefficients."""

    names: Annotated[Labels, Coordinate("block_name")]
    shares: Annotated[Array, Dims("block_name")]
