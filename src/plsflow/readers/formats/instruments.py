"""Galactic SPC, Bruker OPUS and Thermo OMNIC files, through the instruments extra."""

import io
import logging
from pathlib import Path

import numpy as np

from plsflow.errors import InputError, suggestion
from plsflow.readers.axis import units_in
from plsflow.readers.formats.stacking import Spectra, quantity_in
from plsflow.readers.options import Source
from plsflow.readers.table import Matrix

# The results of a measurement, as opposed to its interferograms, phases and single beams.
_OPUS_RESULTS = ("a", "t", "r", "atr", "km", "logr", "ra", "e", "pas", "sm")
_SPC_HEADER_BYTES = 512
_Read = tuple[list[Spectra], list[list[str]]]


def read_spc(path: Path, source: Source) -> _Read:
    """The spectra of an SPC file, in the file's order."""
    # The library's high level would sort the spectra by their z.
    from spc_io.low_level import SpcHdr, SpcRaw

    # It warns of padding at the end of a file, which is of no use here.
    logging.getLogger("spc_io").setLevel(logging.ERROR)
    content = bytearray(path.read_bytes())
    header = SpcHdr.from_buffer_copy(content)
    flags = header.ftflgs
    if header.fversn.LSB_format and not flags.TMULTI:
        # A lone spectrum is scaled by the file's exponent, but the library takes the subfile's.
        axis_bytes = 4 * header.fnpts if flags.TXVALS and not flags.TXYXYS else 0
        content[_SPC_HEADER_BYTES + axis_bytes + 1] = header.fexp % 256
    file = SpcRaw.from_bytes_io(io.BytesIO(content))
    units, kind = units_in(str(header.fxtype)), str(header.fytype)
    spectra = []
    for part in file.subs:
        axis = part.xarray if flags.TXYXYS else file.xarray
        if axis is None:
            axis = np.linspace(header.ffirst, header.flast, header.fnpts)
        matrix = Matrix(np.atleast_2d(part.yarray), axis, units)
        spectra.append(Spectra(path.name, matrix, quantity_in(kind)))
    return spectra, []


def read_opus(path: Path, source: Source) -> _Read:
    """The result block of an OPUS file, or the block that `matrix` names."""
    import brukeropus

    content = brukeropus.read_opus(str(path))
    keys = content.all_data_keys
    result = next((key for key in _OPUS_RESULTS if key in keys), "a")
    key = (source.matrix or result).lower()
    if key not in keys:
        raise InputError(f'{path.name}: no block "{key}". Set `matrix`. {suggestion(key, keys)}')
    block = getattr(content, key)
    matrix = Matrix(np.atleast_2d(block.y), block.x, units_in(block.dxu))
    chosen = f"{key} ({block.label}), of {', '.join(keys)}; choose another with `matrix`"
    return [Spectra(path.name, matrix, block.label.lower())], [["Block", chosen]]


def read_omnic(path: Path, source: Source) -> _Read:
    """The spectrum of an OMNIC .spa file."""
    from spectrochempy_omnic import OMNICReader

    content = OMNICReader(path.read_bytes(), suffix=".spa")
    matrix = Matrix(content.data, content.x, units_in(content.x_units or ""))
    return [Spectra(path.name, matrix, quantity_in(content.title) or content.title)], []
