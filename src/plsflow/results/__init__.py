"""All that the `select` stage finds, as the report reads it."""

from typing import Annotated

from plsflow.labels import Labels
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.records import Apart, Coordinate, Dims, PerSample, Record, SampleMask
from plsflow.results.response import ResponseResults
from plsflow.results.space import SpaceView
from plsflow.results.unusual import Unusual
from plsflow.solvers.arrays import Array, Index, Mask

PerComponent = Annotated[Array, Dims("component")]


class DataAsRead(Record):
    """`raw` holds a spread of training rows, few enough to draw, and `shown_row` says which.

    `held` has every row of a small table, and else the unusual ones, as `held_row` says.
    `layout` pairs a heading with how the file was understood. `variable_facts` gives the file's
    heading for each of the axis's extras that describes the variables, such as their m/z.
    """

    axis: Annotated[Axis, Coordinate("variable")]
    raw: Annotated[Array, Dims("shown", "variable")]
    shown_row: Annotated[Index, Dims("shown")]
    held: Annotated[Array, Dims("held_sample", "variable")]
    held_row: Annotated[Index, Dims("held_sample")]
    file: str | None
    layout: list[list[str]]
    spectral: bool
    variable_facts: dict[str, str]


class SpareColumns(Record):
    """The file's columns that are no predictor or response. Text is coded by its `levels`."""

    names: list[str]
    values: Annotated[Array, Dims("sample", "spare_column")]
    levels: list[list[str]]


class Pca(Record):
    """Of the first recipe's first variant. `components` are kept, of `rank` that exist.

    `cross_covariance` holds the singular values of X'Y, if there are numeric responses. Without
    any response the PCA is the run's result, and `scores` and `loadings` have every kept component.
    """

    steps: Chain
    components: int
    rank: int
    condition_number: float | None
    singular_values: PerComponent
    explained: PerComponent
    cumulative: PerComponent
    space: SpaceView
    cross_covariance: Annotated[Array, Dims("pair")] | None
    scores: Annotated[Array, Dims("sample", "kept")] | None
    loadings: Annotated[Array, Dims("variable", "kept")] | None


class TriedRecipe(Record):
    name: str
    variants: list[Chain]


class Checks(Record):
    """What was done about the data's faults. `units` is 0 if every row stands alone.

    `gross_errors` counts the training rows with one, and is None if they were not screened.
    `set_aside` marks them. `drifting` names the responses whose neighbours in time resemble each
    other. `unit` numbers each training row's set, if there are any. `excluded` gives the reason for
    each id that the config left out, or one for each response that it was left out of. `within`
    says what was centred on each subject's mean.
    """

    units: int
    gross_errors: int | None
    rescreened: bool
    drifting: list[str]
    set_aside: SampleMask
    unit: PerSample | None
    excluded: dict[str, str | dict[str, str]]
    within: str | None = None


class Results(Record):
    """Arrays over samples hold every row, test rows too.

    `choice` is the rule that chose, and `validation` describes the folds, if there are any.
    `source` names each row's file, if several were stacked. A `streamed` table was read in blocks.
    `ids` are those that `exclude` takes, if some rows share one. `model_files` gives each file's
    `id` and `checksum`.
    """

    samples: Annotated[Labels, Coordinate("sample")]
    test: SampleMask
    group: Annotated[Labels, Dims("sample")] | None
    source: Annotated[Labels, Dims("sample")] | None
    ids: Annotated[Labels, Dims("sample")] | None
    spare: SpareColumns | None
    data: Annotated[DataAsRead, Apart()]
    pca: Annotated[Pca, Apart()]
    responses: list[ResponseResults]
    tried: list[TriedRecipe]
    choice: str
    averaged: bool
    streamed: bool
    validation: str | None
    checks: Checks
    notes: list[str]
    model_files: dict[str, dict[str, str]]


def unusual_in(test: Mask, pca: Pca, responses: list[ResponseResults]) -> list[Unusual]:
    """In each response's model or, with none, in the PCA."""
    found = [Unusual(test, own.space.diagnostics, own) for own in responses]
    return found or [Unusual(test, pca.space.diagnostics, None)]
