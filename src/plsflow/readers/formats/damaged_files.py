"""A folder of new samples, in which one bad file must not stop the others."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.readers.formats import spectrum_files
from plsflow.readers.formats.stacking import Spectra
from plsflow.readers.options import Source
from plsflow.readers.table import Matrix, Table


def merged_with_gaps(
    files: list[Path], read: Callable[[Path], Table], source: Source, variables: Labels | None
) -> Table:
    """The files' spectra, with an empty one and a fault for each file that cannot be used."""
    name, tables, faults = source.file.name, {}, {}
    for file in files:
        try:
            tables[file] = read(file)
        except InputError as error:
            faults[file] = str(error)
    if not tables:
        raise InputError(faults[files[0]])
    usual, axis = _usual(list(tables.values()), variables)
    for file, table in tables.items():
        try:
            spectrum_files.merged(name, [usual, table], source)
        except InputError as error:
            faults[file] = str(error)
    blank = replace(axis, values=np.full((1, len(axis.labels)), np.nan))
    parts = [
        spectrum_files.of_spectra(file, Spectra(file.name, blank), [], [])
        if file in faults
        else tables[file]
        for file in files
    ]
    reasons = np.array([faults.get(file, "") for file in files], object)
    merged = spectrum_files.merged(name, parts, source)
    layout = [merged.layout[0], *usual.layout]
    return replace(merged, layout=layout, faults=np.repeat(reasons, list(map(len, parts))))


def _usual(tables: list[Table], variables: Labels | None) -> tuple[Table, Matrix]:
    """A file with the most of the model's variables and, among those, the commonest length."""
    matrices = [table.matrix for table in tables if table.matrix]
    lengths = Counter(len(matrix.labels) for matrix in matrices)
    merits = [
        (
            0 if variables is None else int((matrix.columns_for(variables, 0.5) >= 0).sum()),
            lengths[len(matrix.labels)],
        )
        for matrix in matrices
    ]
    best = merits.index(max(merits))
    return tables[best], matrices[best]
