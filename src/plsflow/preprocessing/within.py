"""Centre each subject's rows on their own mean, for a within-subject (multilevel) model.

It is no recipe step, since it needs all of a subject's rows at once. It learns nothing from other
subjects, so it can be done before any folds are made that keep subjects whole.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.preprocessing.blocks import InBlock
from plsflow.preprocessing.chain import Chain, Table
from plsflow.preprocessing.columns import Impute
from plsflow.preprocessing.intensities import measured
from plsflow.preprocessing.regridding import Interpolate
from plsflow.preprocessing.steps import LinearStep, ScalingStep, SelectionStep, Step


@dataclass(frozen=True)
class Within:
    """`logged` names the blocks of intensities, with None for a table that has no blocks.

    `fewest_rows` is the fewest that a training subject had.
    """

    logged: list[str | None]
    fewest_rows: int

    def centred(self, table: Table, subjects: Labels) -> Table:
        """Intensities become logarithms first, so that the result is of fold changes."""
        X, codes = table.values.copy(), pd.factorize(subjects)[0]
        blocks = table.axis.extras.get("block")
        inside = bool(self.logged) if blocks is None else pd.Index(blocks).isin(self.logged)
        if (logged := measured(table.axis) & inside).any():
            amounts = X[:, logged]
            detected = pd.DataFrame(np.where(amounts > 0, amounts, np.nan))
            # The floor is the subject's own, so that no other subject has a say in it.
            floors = detected.groupby(codes).transform("min").fillna(1).to_numpy() / 2
            X[:, logged] = np.log10(np.maximum(amounts, floors))
        means = pd.DataFrame(X).groupby(codes).transform("mean").to_numpy()
        return replace(table, values=X - means)

    def of_new_rows(self, table: Table, subjects: Labels, faults: Labels) -> tuple[Table, Labels]:
        """A row with a fault is in no mean. A subject with too few rows gets a fault."""
        sound, codes = (
            (faults == "") & ~np.isnan(table.values).all(axis=1),
            pd.factorize(subjects)[0],
        )
        counts, faults = np.bincount(codes, sound)[codes], faults.astype(object)
        for row in np.flatnonzero(sound & (counts < self.fewest_rows)):
            faults[row] = (
                f'A within-subject model needs {self.fewest_rows} rows of "{subjects[row]}", and'
                f" this file has {counts[row]:g} that can be read. Add the subject's other rows."
            )
        values = np.where(sound[:, None], table.values, np.nan)
        table = replace(table, values=values, gaps=table.gaps or not sound.all())
        return self.centred(table, subjects), faults


def suits_centred_rows(chain: Chain) -> bool:
    return all(map(_suits, chain.steps))


def refuse_unsuited_steps(chain: Chain) -> None:
    if unsuited := [step for step in chain.steps if not _suits(step)]:
        raise InputError(
            f"{unsuited[0].label()} cannot follow `within`, which leaves differences from each"
            " subject's mean, and itself takes the logarithm of intensities. Remove that step, or"
            " apply it to the data in the file."
        )


def _suits(step: Step) -> bool:
    """Whether the step means the same for differences as for measurements."""
    step = step.step if isinstance(step, InBlock) else step
    if isinstance(step, Impute):
        return step.by != "low"
    return isinstance(step, LinearStep | ScalingStep | SelectionStep | Interpolate)
