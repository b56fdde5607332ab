"""Measure the rows that a model can take, and say why it cannot take the others."""

from collections.abc import Callable, Iterator

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.models.pipeline import Measures
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Index


def measure_each(
    measure: Callable[[Table], Measures], table: Table, faults: Labels | None = None
) -> tuple[Measures, Labels]:
    """Rows with a cause, which is else "", get NaN. If all have one, the first is an error."""
    causes = (
        np.full(len(table.values), "", dtype=object) if faults is None else faults.astype(object)
    )
    if table.gaps:
        # Imputed, such a row would be the very centre of the domain.
        for row in np.flatnonzero(np.isnan(table.values).all(axis=1) & (causes == "")):
            causes[row] = f'Sample "{table.samples[row]}" has no value at all. Leave it out.'

    def halving(rows: Index) -> Iterator[Measures]:
        """Any step may refuse a row, so the faulty ones are found by trial."""
        try:
            yield measure(table if len(rows) == len(causes) else table.rows(rows))
        except InputError as error:
            if len(rows) == 1:
                causes[rows] = str(error)
            for half in np.array_split(rows, 2) if len(rows) > 1 else ():
                yield from halving(half)

    sound = np.flatnonzero(causes == "")
    parts = list(halving(sound)) if len(sound) else []
    if not parts:
        raise InputError(causes[0])
    found, sound = Measures.joined(parts), np.flatnonzero(causes == "")
    return (found if len(sound) == len(causes) else found.spread(sound, len(causes))), causes
