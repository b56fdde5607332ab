"""What NetCDF's conventions call missing and xarray does not: default fills and invalid values."""

from collections.abc import Mapping
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from plsflow.readers.notation import Floats

_NUMBERS = ("_FillValue", "missing_value", "valid_range", "valid_min", "valid_max")


def valid_values(stored: xr.Variable[Any, Any]) -> xr.Variable[Any, Any]:
    """An undecoded variable as lazy float64, with NaN for what was never written or is invalid."""
    attrs, dtype = dict(stored.attrs), stored.dtype
    # Every value of a byte may be meant, so bytes have no default.
    unwritten = None
    if "_FillValue" not in attrs and dtype.itemsize > 1:
        unwritten = dtype.type(netCDF4.default_fillvals[dtype.str[1:]])
    if str(attrs.pop("_Unsigned", "")).lower() == "true" and dtype.kind == "i":
        dtype, unwritten = np.dtype(f"u{dtype.itemsize}"), None
        for name in attrs.keys() & _NUMBERS:
            if np.asarray(attrs[name]).dtype == stored.dtype:
                attrs[name] = np.asarray(attrs[name]).astype(dtype)
    array = _Valid(stored, dtype, unwritten, _valid_range(attrs, dtype))
    # xarray decodes to the type of these two.
    for name in attrs.keys() & {"scale_factor", "add_offset"}:
        attrs[name] = np.float64(attrs[name])
    return xr.Variable(stored.dims, indexing.LazilyIndexedArray(array), attrs)


def _valid_range(attrs: Mapping[str, Any], dtype: np.dtype[Any]) -> Floats | None:
    """The lowest and highest valid value, as they are stored."""
    given = [attrs[name] for name in ("valid_range", "valid_min", "valid_max") if name in attrs]
    if not given or np.asarray(given[0]).dtype.kind not in "fiu":
        return None
    ends = (attrs.get("valid_min", -np.inf), attrs.get("valid_max", np.inf))
    limits = np.array(attrs.get("valid_range", ends), float)
    if dtype.kind == "f":
        # A float32 0.1 is valid up to a limit of 0.1, in whichever type that is written.
        return limits.astype(dtype).astype(float)
    if np.asarray(given[0]).dtype.kind == "f" and attrs.keys() & {"scale_factor", "add_offset"}:
        # Limits that are floats, beside packed whole numbers, are those of the unpacked values.
        packed = (limits - attrs.get("add_offset", 0)) / attrs.get("scale_factor", 1)
        whole: Floats = np.sort(np.round(packed))
        return whole
    return limits


class _Valid(BackendArray):
    def __init__(
        self,
        stored: xr.Variable[Any, Any],
        meant: np.dtype[Any],
        unwritten: Any,
        limits: Floats | None,
    ) -> None:
        self.stored, self.meant, self.unwritten, self.limits = stored, meant, unwritten, limits
        self.shape, self.dtype = stored.shape, np.dtype(float)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Floats:
        stored = self.stored[key].values
        values: Floats = stored.astype(self.meant, copy=False).astype(float, copy=False)
        invalid = np.zeros(stored.shape, bool)
        if self.unwritten is not None:
            invalid |= stored == self.unwritten
        if self.limits is not None:
            invalid |= (values < self.limits[0]) | (values > self.limits[1])
        return np.where(invalid, np.nan, values) if invalid.any() else values
