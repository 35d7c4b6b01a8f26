"""The three forms in which values are compared: a Table, a Frame, or a Record of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._model.labels import Labels


@dataclass(frozen=True)
class Table:
    """A scalar, vector or array of doubles, complex numbers, times, or text with None for NA."""

    values: NDArray[Any]
    dimnames: tuple[Labels | None, ...]
    # This package's own results must have names, and be complex, just where R's do and are.
    is_ours: bool = False
    is_flag: bool = False
    # Stands for what cannot be compared, such as a function or a call.
    is_opaque: bool = False
    # The values again, if they were stored as integers: a double does not hold all of those.
    integers: NDArray[Any] | None = None
    levels: tuple[str, ...] | None = None
    is_ordered: bool = False
    scaling: dict[str, "Table"] = field(default_factory=dict)
    # The names of R's other attributes.
    others: tuple[str, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "fc"

    def holding(self, values: NDArray[Any]) -> Self:
        return replace(self, values=values, integers=None)

    def labelled(self, *dimnames: Labels | None) -> Self:
        return replace(self, dimnames=dimnames)

    def take(self, positions: Any, axis: int) -> Self:
        dimnames = list(self.dimnames)
        if labels := dimnames[axis]:
            dimnames[axis] = labels.take(positions)
        index = (slice(None),) * axis + (positions,)
        integers = None if self.integers is None else self.integers[index]
        return replace(self, values=self.values[index], dimnames=tuple(dimnames), integers=integers)

    def adjoint(self) -> Self:
        return self.holding(self.values.conj().T).labelled(*self.dimnames[::-1])


@dataclass(frozen=True)
class Frame:
    """Columns of one length, each with its own type and unit. `names` is None if they have none."""

    columns: list[Table]
    names: list[str] | None
    length: int
    index: "pd.Index[Any] | None" = None
    is_ours: bool = False
    is_text_file: bool = False
    # What `only` asks for. Empty means everything.
    asked: tuple[str, ...] = ()

    @cached_property
    def rows(self) -> Labels | None:
        return None if self.index is None else Labels(self.index)

    @cached_property
    def matrix(self) -> Table | None:
        """The columns side by side, if they all hold numbers."""
        if not all(column.is_numeric for column in self.columns):
            return None
        values = np.array([column.values for column in self.columns])
        names = None if self.names is None else Labels(self.names)
        return Table(values.reshape(len(self.columns), self.length).T, (self.rows, names))

    def record(self) -> "Record":
        names = self.names or map(str, range(len(self.columns)))
        columns = (column.labelled(self.rows) for column in self.columns)
        pairs = list(zip(names, columns, strict=True))
        repeated = len(dict(pairs)) < len(pairs)
        fields = {f"{n} [{i}]" if repeated else n: c for i, (n, c) in enumerate(pairs)}
        return Record(dict(fields), asked=self.asked)

    @classmethod
    def of(cls, table: Table) -> Self:
        """A vector or matrix as a frame."""
        rows, names = (*table.dimnames, None)[:2]
        bare = table.labelled(*[None] * table.values.ndim)
        columns = [bare]
        if table.values.ndim == 2:
            columns = [bare.take(j, 1).labelled(None) for j in range(table.values.shape[1])]
        index = rows.to_pandas() if rows else None
        return cls(columns, list(names) if names else None, len(table.values), index, table.is_ours)


@dataclass(frozen=True)
class Record:
    """Named fields."""

    fields: dict[str, "Operand"]
    # A result of `svd`, `prcomp` or the like, which has all the fields that it should.
    is_result: bool = False
    # Another library's result, whose number of components follows other rules than R's.
    any_count: bool = False
    # The record as it was, if it has since been cut to the other side's number of components.
    uncut: "Record | None" = None
    # What `only` asks for, with `$` between a field and its part. Empty means everything.
    asked: tuple[str, ...] = ()

    def table(self, name: str | None) -> Table | None:
        """The field of that name, if it holds numbers."""
        found = as_table(self.fields.get(name or ""))
        return found if found and found.is_numeric and not found.is_flag else None

    def updated(self, **fields: "Operand") -> Self:
        return replace(self, fields=self.fields | fields)


Operand: TypeAlias = Table | Frame | Record | None


def as_table(value: Operand) -> Table | None:
    """A table as it is, a numeric frame as a matrix, and None for anything else."""
    if isinstance(value, Frame):
        return value.matrix
    return value if isinstance(value, Table) else None


def is_opaque(value: Operand) -> bool:
    return isinstance(value, Table) and value.is_opaque


def describe(value: Operand) -> str:
    if value is None:
        return "None"
    if isinstance(value, Record):
        return f"a list of {', '.join(value.fields) or 'nothing'}"
    if isinstance(value, Frame):
        return f"a table, {value.length} x {len(value.columns)}"
    if value.is_opaque:
        return "an object that cannot be compared"
    if value.is_flag:
        return str(bool(value.values[0]))
    kinds = {"O": "text", "c": "complex", "M": "times", "m": "durations", "f": "numeric"}
    kind, shape = kinds[value.values.dtype.kind], " x ".join(map(str, value.values.shape))
    return f"{kind} of length {shape}" if value.values.ndim == 1 else f"{kind}, {shape}"
