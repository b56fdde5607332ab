"""The settings of the stages."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from plsflow.errors import suggestion
from plsflow.methods import METHODS
from plsflow.preprocessing.recipes import variants
from plsflow.settings import OneOrMore, Settings

Rule = Literal["penalised", "simplest", "minimum", "onesigma", "randomisation", "wold_q2"]
DEFAULT_RULE: Rule = "penalised"


def _checked_recipe(written: Any) -> Any:
    if written in ("auto", ["auto"]):
        return "auto"
    variants(written)
    return [written] if isinstance(written, str | dict) else list(written or [])


def _known_method(name: str) -> str:
    if name.casefold() not in METHODS:
        raise ValueError(f'there is no method "{name}". {suggestion(name, METHODS)}')
    return name.casefold()


Recipe = Annotated[Literal["auto"] | list[str | dict[str, Any]], BeforeValidator(_checked_recipe)]
MethodName = Annotated[
    str, AfterValidator(_known_method), Field(json_schema_extra={"enum": [*METHODS]})
]
_Count = Annotated[int, Field(ge=1, le=500)]


class ModelOptions(Settings):
    methods: Annotated[OneOrMore[MethodName], Field(min_length=1)] | None = None
    """The methods to try. By default PLS, and on each recipe's first variant MLR and PCR too."""
    max_components: int | None = Field(None, ge=1, le=500)
    """The most components to try. By default 20, and one more for every 15 samples, up to 40."""
    components: _Count | dict[str, _Count] | None = None
    """Use this many components, or so many for each named response, as in `{fat: 8}`."""
    log: OneOrMore[str] = Field(default=[])
    """Responses to model by their logarithm. By default, `auto` tries that on skewed ones."""
    scale_y: bool = True
    """Autoscale the responses of a joint model."""
    average: bool = True
    """Also deliver a weighted average of linear, kernel and local models."""

    @property
    def count_for_all(self) -> int | None:
        return None if isinstance(self.components, dict) else self.components

    @property
    def counts_by_response(self) -> dict[str, int]:
        return self.components if isinstance(self.components, dict) else {}

    def most_components(self, samples: int) -> int:
        searched = self.count_for_all or self.max_components or min(20 + samples // 15, 40)
        return max([searched, *self.counts_by_response.values()])


class FoldOptions(Settings):
    scheme: (
        Literal["kfold", "loo", "interleaved", "blocks", "forward", "group", "column"] | None
    ) = None
    """How to make folds. By default `kfold`, unless there is a fold column or the rows drift."""
    folds: int | None = Field(None, ge=2)
    """The number of folds. By default 10, or leave-one-out with fewer samples than that."""
    repeats: int = Field(1, ge=1, le=100)
    """Repeat K-fold validation with new shuffles."""
    nested: bool = True
    """Repeat the whole choice inside each outer fold, for an error that holds on new samples."""
    together: bool = True
    """Keep replicates in one fold. Groups always stay together."""

    @field_validator("folds", mode="before")
    @classmethod
    def _point_to_scheme(cls, folds: Any) -> Any:
        if folds == "loo":
            raise ValueError('this is a count. For leave-one-out, write "scheme: loo".')
        return folds

    @model_validator(mode="after")
    def _refuse_idle_options(self) -> Self:
        if self.repeats > 1 and self.scheme not in (None, "kfold"):
            raise ValueError(f'the scheme "{self.scheme}" has nothing to repeat. Remove "repeats".')
        if self.folds and self.scheme in ("loo", "column"):
            raise ValueError(f'the scheme "{self.scheme}" sets the folds itself. Remove "folds".')
        return self


class ValidationOptions(FoldOptions):
    permutations: int = Field(99, ge=0, le=100_000)
    """The number of shuffles in the permutation test."""
    bootstrap: int = Field(0, ge=0, le=100_000)
    """The number of bootstrap draws for the coefficients' intervals, beside the jackknife's."""

    def folding(self) -> FoldOptions:
        return FoldOptions(**self.model_dump(include=set(FoldOptions.model_fields)))
