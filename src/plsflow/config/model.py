"""The config's keys, composed of the options that each part of the library owns."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from plsflow.analysis.options import DEFAULT_RULE, ModelOptions, Recipe, Rule, ValidationOptions
from plsflow.prediction.specification import Limits
from plsflow.readers.options import ReadOptions, Source, SourceOrPath
from plsflow.report.options import ReportOptions
from plsflow.settings import OneOrMore


def _named(recipes: object) -> object:
    if isinstance(recipes, list):
        raise ValueError("give each recipe a name, as in `recipes: {plain: [], scatter: [snv]}`.")
    return {"auto": "auto"} if recipes == "auto" else recipes


_Recipes = Annotated[
    dict[str, Recipe],
    Field(min_length=1),
    BeforeValidator(_named, json_schema_input_type=Literal["auto"] | dict[str, Recipe]),
]


class CheckedFile(Source):
    """New samples, and where their lab values are."""

    response_file: SourceOrPath | None = None
    """Another file with the lab values, joined by sample id."""

    def resolved(self, base: Path) -> Self:
        lab = self.response_file and self.response_file.resolved(base)
        return super().resolved(base).model_copy(update={"response_file": lab})


Checked = Annotated[
    CheckedFile,
    BeforeValidator(
        lambda given: {"file": given} if isinstance(given, str | Path) else given,
        json_schema_input_type=Path | CheckedFile,
    ),
]


class Analysis(ModelOptions):
    """What to do with a dataset. Given at the top, and overridden in any dataset."""

    seed: NonNegativeInt = 0
    """Fixes the folds, the shuffles and every other random choice."""
    screen: bool = True
    """Keep gross errors, such as a slipped decimal point or a dead scan, out of the fitting."""
    recipes: _Recipes = Field(default={"auto": "auto"})
    """Preprocessing to compare, by name: each a list of steps, or `auto`."""
    validation: ValidationOptions = Field(default_factory=ValidationOptions)
    """The folds, and the numbers of permutations and bootstrap draws."""
    choice: Rule = DEFAULT_RULE
    """The rule that picks the model among the candidates."""
    accept: dict[str, Limits] = Field(default={})
    """The limits that the report and `check` hold each response to, as in `{fat: {rmse: 1.0}}`."""
    report: ReportOptions = Field(default_factory=ReportOptions)
    """How the report looks."""
    shard_size: PositiveInt = 250
    """The most permutations or bootstrap draws in one job. It changes no result beyond rounding."""

    def specification(self) -> dict[str, Any]:
        """What the model file is to say of its responses."""
        limits = {name: own.model_dump(exclude_none=True) for name, own in self.accept.items()}
        return {"units": self.report.units, "accept": limits}

    def as_config(self) -> dict[str, Any]:
        """The keys that repeat this analysis, with every default spelled out."""
        return self.model_dump(mode="json", include=set(Analysis.model_fields) - {"shard_size"})


class Dataset(Analysis, ReadOptions):
    """One dataset: its files, the role of each column, and its own analysis settings."""

    responses: OneOrMore[str]
    """The columns to predict. A column of text is a classification; [] asks for PCA alone."""
    predict: OneOrMore[SourceOrPath] = Field(default=[])
    """Files of new samples to predict: each a path, or `file` and its layout."""
    check: OneOrMore[Checked] = Field(default=[])
    """Files to check the model on: each a path, or `file`, its layout and any `response_file`."""
    transfer: dict[str, SourceOrPath] = Field(default={})
    """Other instruments by name, each with a file of some of the samples as measured there."""

    @model_validator(mode="after")
    def _refuse_transferring_nothing(self) -> Self:
        if self.transfer and not self.responses:
            raise ValueError("`transfer` needs a model. Name some `responses`, or remove it.")
        return self

    @model_validator(mode="after")
    def _refuse_single_rows_within(self) -> Self:
        if self.within and (self.check or self.transfer):
            raise ValueError(
                "a model with `within` cannot be checked or transferred. Remove `check` and"
                " `transfer`, and list the new subjects under `predict`."
            )
        return self

    def later_paths(self) -> list[Path]:
        """The files that are read once there is a model."""
        labs = [own.response_file for own in self.check if own.response_file]
        return [own.file for own in (*self.predict, *self.check, *labs, *self.transfer.values())]

    def config_as(self, name: str) -> dict[str, Any]:
        """A whole config, with this as its only dataset."""
        own = self.model_dump(
            mode="json", include=set(ReadOptions.model_fields), exclude_defaults=True
        )
        return {"datasets": {name: own}, **self.as_config()}

    def resolved(self, base: Path) -> Self:
        """A copy with every path made absolute against base."""
        later = {
            "predict": [source.resolved(base) for source in self.predict],
            "check": [source.resolved(base) for source in self.check],
            "transfer": {name: source.resolved(base) for name, source in self.transfer.items()},
        }
        return super().resolved(base).model_copy(update=later)


class Config(Analysis):
    """A plsflow config. Paths are relative to the config file."""

    output: Path = Path("results")
    """The folder for the results."""
    datasets: dict[str, dict[str, Any]] = Field(min_length=1)
    """The datasets, by name."""
