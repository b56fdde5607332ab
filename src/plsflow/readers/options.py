"""What a user can say about their files. The Snakefile imports this, so it stays light."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from plsflow.readers.paths import expand
from plsflow.settings import OneOrMore, Settings

# Files round their labels differently. This share of a step is the same variable still.
AXIS_TOLERANCE = 0.05
# YAML reads a cell typed as `true` as a boolean.
_Cell = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, bool) else v)]
_Share = Annotated[float, Field(gt=0, lt=1)]
GROUP_MARK = "{group}"
TIME_OF_COURSES = (
    "`time` orders whole samples, and cannot be used with time courses. Remove it. "
    "The times of a long table are named under `long`, as in `long: {time: minutes}`."
)


def _never_true(given: object) -> object:
    if given is True:
        raise ValueError("name a column, or write false. Without the key, it is detected.")
    return given


_ColumnOrFalse = Annotated[str | Literal[False] | None, BeforeValidator(_never_true)]


def _with_reasons(given: object) -> dict[object, Any]:
    """One id, a list of ids or a mapping, as a mapping from each id to its reason.

    In place of a reason there may be responses, given in the same ways.
    """
    reasons: dict[object, Any] = {}
    for entry in given if isinstance(given, list | tuple) else [given]:
        if isinstance(entry, list):
            raise ValueError("list the ids, as in [a17, a40], or write {a17: spilled}.")
        for name, reason in entry.items() if isinstance(entry, dict) else [(entry, "")]:
            earlier = reasons.get(name, {})
            if not (reason and isinstance(reason, dict | list | tuple)):
                reasons[name] = reason or ""
            elif isinstance(earlier, dict):
                reasons[name] = earlier | _with_reasons(reason)
    return reasons


_Reason = str | list[str] | dict[str, str | None] | None
_Reasons = Annotated[
    dict[str, str | dict[str, str]],
    BeforeValidator(
        _with_reasons,
        json_schema_input_type=str | list[str | dict[str, _Reason]] | dict[str, _Reason],
    ),
]


class ColumnRange(Settings):
    """Both ends of a run of predictors."""

    start: str = Field(alias="from")
    """A position on the spectral axis, or the name of the first column."""
    to: str
    """A position on the spectral axis, or the name of the last column."""


class LongTable(Settings):
    """The columns of a table with one measurement in each row, or a cube's dimensions."""

    condition: OneOrMore[str] = Field(default=["condition"], min_length=1)
    """The column, or columns, that name the sample."""
    signal: str = "signal"
    """The column that names what was measured."""
    time: str = "time"
    """The column of times, as numbers."""
    value: str = "value"
    """The column of measurements."""
    replicates: Literal["refuse", "mean"] = "refuse"
    """What to do when a condition, signal and time occur in several rows."""


class HeldOut(Settings):
    """How to find the test set. Give exactly one way."""

    column: str | None = None
    """The column that marks test rows."""
    value: OneOrMore[_Cell] | None = None
    """The value, or values, of that column in test rows."""
    file: Path | None = None
    """A second file with the same variables and responses, all of it test rows."""
    sheet: str | None = None
    """The sheet of that file, which may be the training workbook itself."""
    kennard_stone: _Share | None = None
    """The share of samples to hold out, chosen by the Kennard-Stone method."""
    random: _Share | None = None
    """The share of samples to hold out, chosen at random."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = (self.column, self.file, self.kennard_stone, self.random)
        if sum(way is not None for way in ways) != 1 or (self.column is None) == bool(self.value):
            raise ValueError(
                "give exactly one of {column: set, value: test}, {file: test.csv}, "
                "{kennard_stone: 0.25} and {random: 0.25}."
            )
        if self.sheet and not self.file:
            raise ValueError("`sheet` needs the workbook too. Add `file`.")
        return self


class Source(Settings):
    """A file, and the overrides of each guess about its layout."""

    file: Path
    """A table, or a folder or glob with one spectrum in each file."""
    sheet: str | None = None
    """The name or number, from 1, of a workbook's sheet. Default: the first with data."""
    matrix: str | None = None
    """The variable of a MATLAB or NetCDF file, or the block of an OPUS file, with the data."""
    section: str | None = None
    """Which of several stacked tables to read, or which of several quantities for each sample."""
    axis: str | None = None
    """The MATLAB variable that holds the spectral axis or the column names."""
    intensity: str | None = None
    """The column that holds the spectrum, in a text file of one spectrum with several columns."""
    encoding: str | None = None
    """The text encoding, such as utf-8 or cp1252. Default: detected."""
    separator: Annotated[str, Field(pattern=r"^(.|tab|space)$")] | None = None
    """The character between cells, or `tab` or `space`. Default: detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Default: detected."""
    thousands: Literal[",", ".", " ", "'"] | None = None
    """The mark between groups of three digits. Default: none."""
    missing: OneOrMore[str] = Field(default=[])
    """More cell contents that mean a missing value, such as "<LOD" or -999."""
    header: PositiveInt | Literal[False] | None = None
    """The number, from 1, of the row of column names, or false for none. Default: detected."""
    skip_rows: OneOrMore[PositiveInt] | None = None
    """Numbers, from 1, of rows that are not samples. Default: detected; [] keeps all."""
    samples_in: Literal["rows", "columns"] | None = None
    """Whether each sample is a row or a column. Default: detected."""
    id: _ColumnOrFalse = None
    """The column of sample ids, or false for none. Default: detected."""
    predictors: ColumnRange | OneOrMore[str] | None = None
    """{from, to}, or columns, with `*` for any text. Default: the axis, or numbers and factors."""
    ignore: OneOrMore[str] = Field(default=[])
    """Columns to leave out of the predictors. `*` stands for any text."""
    factors: OneOrMore[str] = Field(default=[])
    """Columns to use as factors, even if they hold numbers. Default: text with a few levels."""
    spectral: bool | None = None
    """Whether the predictors are an ordered series, such as a spectrum. Default: detected."""
    axis_tolerance: Annotated[float, Field(ge=0, le=0.5)] = AXIS_TOLERANCE
    """How far the axes of two files may differ, as a share of the step between points."""
    long: LongTable | None = None
    """The columns of a long table of time courses, to unfold into one row per condition."""
    wide: Annotated[str, Field(pattern=r"\{signal\}.+\{time\}|\{time\}.+\{signal\}")] | None = None
    """How a wide table names its time courses, such as "{signal}_{time}min"."""
    derive: OneOrMore[Literal["peak", "mean", "area"]] = Field(default=[])
    """Features of each time course to add to the predictors."""

    def layout(self) -> dict[str, Any]:
        """The keys that were given beside `file`."""
        return self.model_dump(mode="json", exclude={"file"}, exclude_defaults=True)

    def resolved(self, base: Path) -> Self:
        """A copy with every path made absolute against base."""
        return self.model_copy(update={"file": _absolute(self.file, base)})


SourceOrPath = Annotated[
    Source,
    BeforeValidator(
        lambda given: {"file": given} if isinstance(given, str | Path) else given,
        json_schema_input_type=Path | Source,
    ),
]
_SeveralInTheSchema = BeforeValidator(
    lambda given: given, json_schema_input_type=Path | list[SourceOrPath]
)


class ReadOptions(Source):
    """One dataset: its files, and the role of each column."""

    file: Annotated[Path, _SeveralInTheSchema]
    """A table, a folder or glob with one spectrum in each file, or a list of these to stack."""
    more_files: list[SourceOrPath] = Field(default=[])
    """The entries after the first, where `file` is a list."""
    responses: OneOrMore[str] = Field(default=[])
    """The columns to predict. A column of text is a classification."""
    response_file: SourceOrPath | None = None
    """Another file with the responses, joined by sample id: a path, or `file` and its layout."""
    response_sheet: str | None = None
    """The sheet with the responses, in `response_file` or else in `file`."""
    classes: OneOrMore[str] = Field(default=[])
    """Responses whose numbers are the labels of classes."""
    group: _ColumnOrFalse = None
    """A column, or a part of the id as in "{group}_*", whose equal values keep rows in one fold.

    false says that the rows are independent. Default: replicates are detected.
    """
    within: str | None = None
    """The subjects of a paired design, named as for `group`. Each is centred on its own mean."""
    time: _ColumnOrFalse = None
    """The column that says when each sample was taken, or false for none. Default: detected."""
    fold: str | None = None
    """A column of fold labels for cross-validation."""
    weights: str | None = None
    """A column of sample weights. They are frequencies: 2 counts a row twice, and 0 not at all."""
    test: HeldOut | None = None
    """The test set, which takes no part in fitting or choosing the model."""
    exclude: _Reasons = Field(default={})
    """Samples to leave out: ids, `{id: reason}`, or for one response `{id: {fat: reason}}`."""
    blocks: dict[str, SourceOrPath] = Field(default={})
    """More predictor files by name, joined by sample id: each a path, or `file` and its layout."""

    @model_validator(mode="before")
    @classmethod
    def _first_file_apart(cls, given: Any) -> Any:
        files = given.get("file") if isinstance(given, dict) else None
        if not (isinstance(files, list | tuple) and files):
            return given
        if isinstance(files[0], dict):
            raise ValueError("the first entry of `file` is a path. Put its keys beside `file`.")
        return given | {"file": files[0], "more_files": files[1:]}

    @model_validator(mode="before")
    @classmethod
    def _subjects_are_groups(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("within")):
            return given
        if given.get("group") not in (None, given["within"]):
            raise ValueError("`within` makes each subject a group. Remove `group`.")
        if given.get("weights"):
            raise ValueError("`within` counts a subject's rows equally. Remove `weights`.")
        return given | {"group": given["within"]}

    @model_validator(mode="after")
    def _time_is_the_samples(self) -> Self:
        if self.time and (self.long or self.wide):
            raise ValueError(TIME_OF_COURSES)
        return self

    def resolved(self, base: Path) -> Self:
        """A copy with every path made absolute against base."""
        changed: dict[str, Any] = {
            "blocks": {name: block.resolved(base) for name, block in self.blocks.items()},
            "more_files": [source.resolved(base) for source in self.more_files],
        }
        if self.response_file:
            changed["response_file"] = self.response_file.resolved(base)
        if self.test and self.test.file:
            file = _absolute(self.test.file, base)
            changed["test"] = self.test.model_copy(update={"file": file})
        return super().resolved(base).model_copy(update=changed)

    def of_each_file(self) -> list[Self]:
        """The options for each entry of `file`. Rows to skip are those of one file alone."""
        changes = (
            {key: getattr(source, key) for key in source.model_dump(exclude_defaults=True)}
            for source in self.more_files
        )
        return [self, *(self.model_copy(update={"skip_rows": None} | own) for own in changes)]

    def wholly_excluded(self) -> set[str]:
        """The ids that are left out of every response."""
        return {name for name, reason in self.exclude.items() if isinstance(reason, str)}

    def named_paths(self) -> list[Path]:
        """The files, folders and globs as the options give them."""
        sources = [self, *self.more_files, self.response_file, self.test, *self.blocks.values()]
        return [source.file for source in sources if source and source.file]

    def input_files(self) -> list[Path]:
        """Every file that reading will open."""
        return sorted({file for path in self.named_paths() for file in expand(path)})

    def layout_options(self) -> dict[str, Any]:
        """What a model keeps, so that new files of the same kind read the same way."""
        kept = {*Source.model_fields, "classes", "time", "within"} - {"file", "skip_rows"}
        own, *others = (
            source.model_dump(mode="json", include=kept, exclude_defaults=True)
            for source in (self, *self.blocks.values())
        )
        return own | ({"blocks": dict(zip(self.blocks, others, strict=True))} if others else {})


def _absolute(path: Path, base: Path) -> Path:
    return (base / path.expanduser()).absolute()
