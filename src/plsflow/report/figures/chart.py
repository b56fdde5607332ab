"""What a figure shows. A chart holds only small arrays, so that another process can draw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from plsflow.report.figures.marks import Mark
from plsflow.report.figures.palette import Scale


@dataclass(frozen=True)
class Ruler:
    """An axis. `names` label positions in place of numbers, and `span` fixes the two ends."""

    label: str = ""
    log: bool = False
    whole: bool = False
    names: Mapping[float, str] | None = None
    span: tuple[float, float] | None = None

    @classmethod
    def of_rows(cls, names: Sequence[str], label: str = "", most: int = 30) -> "Ruler":
        """One row for each name, from the top. Of too many, only some are written."""
        step = -(-len(names) // most)
        shown = dict(list(enumerate(names))[::step])
        return cls(
            label, names={float(k): v for k, v in shown.items()}, span=(len(names) - 0.5, -0.5)
        )


@dataclass(frozen=True)
class Chart:
    """`key` names the file, and `reading` is the sentence on how to read the figure."""

    key: str
    title: str
    reading: str
    x: Ruler
    y: Ruler
    marks: Sequence[Mark] = field(default_factory=list)
    scale: Scale | None = None
