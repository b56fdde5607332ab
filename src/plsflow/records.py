"""Typed results, and their one conversion to and from labelled datasets.

An array becomes a variable, an axis a coordinate, and anything else a fact in the `plsflow`
attribute. A record inside another lends its field's name to its variables as a prefix.
An `xarray.Variable` stays on disk until its values are asked for.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Self,
    dataclass_transform,
    get_args,
    get_type_hints,
)

import numpy as np

from plsflow.labelling import Variables, axis_of, labelled
from plsflow.labels import Labels, plain
from plsflow.metadata import facts
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.recipes import one_chain
from plsflow.solvers.arrays import Array, Mask

# Checking a config imports this module, and should not wait for xarray.
if TYPE_CHECKING:
    import xarray as xr


class Dims:
    """Annotates an array with its dimensions. One without gets dimensions named after it."""

    def __init__(self, *names: str) -> None:
        self.names = names


class Coordinate(Dims):
    """Annotates the labels of a dimension."""


class Apart(Dims):
    """Annotates a record that needs a group of its own, as those in a list always get."""


Scalar = Annotated[Array, Dims()]
PerSample = Annotated[Array, Dims("sample")]
SampleMask = Annotated[Mask, Dims("sample")]
PerVariable = Annotated[Array, Dims("variable")]
PerLevel = Annotated[Array, Dims("level")]
# A response has one column of coefficients, unless it has three or more classes.
PerCoefficient = Annotated[Array, Dims("variable", "column")]


@dataclass_transform(frozen_default=True)
class Record:
    """A frozen dataclass that can be stored. Files know it by its class's name."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _kinds: ClassVar[dict[str, type[Record]]] = {}

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)
        Record._kinds[cls.__name__] = cls

    def variables(self) -> Variables:
        """The record's own arrays, with their dimensions."""
        packed = _Packed()
        packed.pack(self, "", None)
        return packed.variables

    def to_groups(self, path: str = "/") -> Iterator[tuple[str, xr.Dataset]]:
        packed = _Packed()
        attrs = {"plsflow": json.dumps(packed.pack(self, "", None), ensure_ascii=False)}
        yield path, labelled(packed.variables, attrs, **packed.labels)
        for name, record in packed.apart.items():
            yield from record.to_groups(_below(path, name))

    @classmethod
    def from_groups(cls, groups: Mapping[str, xr.Dataset], path: str = "/") -> Self:
        record = _unpack(facts(groups[path]), groups, path)
        assert isinstance(record, cls)
        return record

    @classmethod
    def load(cls, path: Path) -> Self:
        from plsflow import storage

        with storage.open_groups(path) as groups:
            return cls.from_groups(groups)


@cache
def _annotations(kind: type) -> dict[str, Dims | None]:
    def marker(hint: Any) -> Dims | None:
        found = (part if isinstance(part, Dims) else marker(part) for part in get_args(hint))
        return next(filter(None, found), None)

    hints = get_type_hints(kind, include_extras=True)
    return {field.name: marker(hints[field.name]) for field in fields(kind)}


def _below(path: str, name: str) -> str:
    return f"{path.rstrip('/')}/{name}"


class _Packed:
    """What goes into one group. In the facts, {"@variable": name} and the like point to it."""

    def __init__(self) -> None:
        self.variables: Variables = {}
        self.labels: dict[str, Labels | Axis] = {}
        self.apart: dict[str, Record] = {}

    def pack(self, value: Any, name: str, dims: Dims | None) -> Any:
        import xarray as xr

        if value is not None and isinstance(dims, Coordinate):
            self.labels[dims.names[0]] = value
            return {"@axis" if isinstance(value, Axis) else "@variable": dims.names[0]}
        if isinstance(value, xr.Variable):
            self.variables[name] = (tuple(map(str, value.dims)), value.data)
            return {"@on_disk": name}
        if isinstance(value, np.ndarray) or (dims and isinstance(value, float)):
            unnamed = tuple(f"{name}_{axis}" for axis in range(np.ndim(value)))
            self.variables[name] = (dims.names if dims else unnamed, np.asarray(value))
            return {"@variable": name}
        if isinstance(value, Record) and isinstance(dims, Apart):
            self.apart[name] = value
            return {"@group": name}
        if isinstance(value, Record):
            kind: type = type(value)
            prefix = f"{name}_" if name else ""
            return {"@record": kind.__name__} | {
                field: self.pack(getattr(value, field), prefix + field, marker)
                for field, marker in _annotations(kind).items()
            }
        if isinstance(value, Chain):
            return {"@recipe": value.spec()}
        if isinstance(value, dict):
            return {"@mapping": value}
        if isinstance(value, list | tuple):
            return [
                self.pack(item, f"{name}_{k}", Apart() if isinstance(item, Record) else None)
                for k, item in enumerate(value)
            ]
        return value.item() if isinstance(value, np.generic) else value


def _unpack(fact: Any, groups: Mapping[str, xr.Dataset], path: str) -> Any:
    match fact:
        case {"@variable": name}:
            values = groups[path].variables[name].values
            return plain(values) if values.dtype == object else values
        case {"@on_disk": name}:
            return groups[path].variables[name]
        case {"@axis": dim}:
            return axis_of(groups[path], dim)
        case {"@group": name}:
            return Record.from_groups(groups, _below(path, name))
        case {"@record": kind, **parts}:
            return Record._kinds[kind](
                **{str(k): _unpack(v, groups, path) for k, v in parts.items()}
            )
        case {"@recipe": steps}:
            return one_chain(steps)
        case {"@mapping": mapping}:
            return mapping
        case list():
            return [_unpack(item, groups, path) for item in fact]
    return fact
