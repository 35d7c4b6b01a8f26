"""The many things that can be compared, brought to two forms: a Table, or a Record of them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._model.labels import Labels
from .._model.named import NamedArray
from .._model.rlist import RList
from .._rds import read_rds
from .._rds.to_python import to_python
from .._rds.to_r import has_default_index, to_r


@dataclass(frozen=True)
class Table:
    """A scalar, vector or matrix: doubles, complex numbers, or objects (text, dates, None).

    `is_ours` marks this package's own, which must have names and be complex just where R's is.
    """

    values: NDArray[Any]
    dimnames: tuple[Labels | None, ...]
    is_ours: bool = False
    is_flag: bool = False
    is_frame: bool = False
    scaling: dict[str, "Table"] = field(default_factory=dict)

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype != object

    def holding(self, values: NDArray[Any]) -> Self:
        return replace(self, values=values)

    def take(self, positions: Any, axis: int) -> Self:
        dimnames = list(self.dimnames)
        if labels := dimnames[axis]:
            dimnames[axis] = labels.take(positions)
        values = self.values[(slice(None),) * axis + (positions,)]
        return replace(self, values=values, dimnames=tuple(dimnames))

    def adjoint(self) -> Self:
        return replace(self, values=self.values.conj().T, dimnames=self.dimnames[::-1])


@dataclass(frozen=True)
class Record:
    """Named fields. `is_result` marks one of our results, which has all the fields it should.

    `any_count` marks a library's result, whose number of components follows other rules than R's.
    When a result is cut down to a library's count, `all_values` keeps its whole spectrum.
    """

    fields: dict[str, "Operand"]
    is_result: bool = False
    any_count: bool = False
    all_values: Table | None = None

    def table(self, name: str | None) -> Table | None:
        """The field of that name, if it holds numbers."""
        found = self.fields.get(name or "")
        return (
            found if isinstance(found, Table) and found.is_numeric and not found.is_flag else None
        )

    def updated(self, **fields: "Operand") -> Self:
        return replace(self, fields=self.fields | fields)


Operand: TypeAlias = Table | Record | None


def operands(actual: object, expected: object) -> tuple[Operand, Operand]:
    """Both sides in comparable form. `expected` may be the path of an `.rds` file."""
    is_path = isinstance(expected, str) and expected.lower().endswith(".rds")
    if isinstance(expected, os.PathLike) or (is_path and not isinstance(actual, str)):
        expected = read_rds(expected)  # type: ignore[arg-type]
    return operand(actual), operand(expected)


def operand(value: Any, in_result: bool = False) -> Operand:
    if value is None:
        return None
    if isinstance(value, RList | Mapping):
        return _record(value)
    if (given := _library_fields(value)) is not None:
        return Record({name: operand(item) for name, item in given.items()}, any_count=True)
    if isinstance(value, pd.DataFrame):
        return _frame(value)
    if isinstance(value, pd.Series | pd.Categorical):
        series = pd.Series(value)
        return Table(_plain(series), (_labels(series.index),))
    if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
        return _array(value, in_result)
    converted = to_r(value)
    if converted.type == "list" and not converted.classes:
        return Record({f"[{i}]": operand(item) for i, item in enumerate(value)})
    value = to_python(converted)
    if isinstance(value, pd.DataFrame | pd.Categorical):
        return operand(value)
    return _array(np.asanyarray(value), in_result)


def _record(value: RList | Mapping[Any, Any]) -> Record:
    is_result = isinstance(value, RList)
    fields: dict[str, Operand] = {}
    for key, item in dict(value).items():
        # A call holds the names of the caller's variables, which no port shares with R.
        if key == "call" and isinstance(item, str):
            continue
        name = str(key).replace(".", "_")
        part = operand(item, is_result)
        if key == "vt" and "v" not in value and isinstance(part, Table):
            fields["v"] = part.adjoint()
        else:
            fields[str(key) if name in value else name] = part
    return Record(fields, is_result)


def _library_fields(value: Any) -> dict[str, Any] | None:
    """R's fields for NumPy's or SciPy's SVD, or scikit-learn's PCA; None for anything else."""
    if isinstance(value, tuple) and [getattr(part, "ndim", 0) for part in value] == [2, 1, 2]:
        u, d, vh = value
        return {"d": d, "u": u, "v": vh.conj().T}
    *before, pca = [step for _, step in value.steps] if hasattr(value, "steps") else [value]
    if not hasattr(pca, "n_components") or not hasattr(pca, "fit"):
        return None
    if not hasattr(pca, "components_"):
        raise TypeError(f"this {type(pca).__name__} has not been fitted")
    if not (hasattr(pca, "explained_variance_") and hasattr(pca, "mean_")):
        raise TypeError(f"R has no counterpart for a {type(pca).__name__}: pass a dict of fields")
    fields = {"sdev": np.sqrt(pca.explained_variance_), "rotation": pca.components_.T}
    if len(before) == 1 and hasattr(scaler := before[0], "with_std"):
        fields["center"] = scaler.mean_ if scaler.mean_ is not None else pca.mean_
        fields["scale"] = scaler.scale_ if scaler.with_std else False
    # A mean of zero says that the data was centred beforehand, and not by how much.
    elif not before and np.abs(pca.mean_).max() > 1e-6 * fields["sdev"][0]:
        fields["center"] = pca.mean_
    return fields


def _labels(index: "pd.Index[Any]") -> Labels | None:
    return None if has_default_index(index) else Labels(index)


def _array(array: NDArray[Any], in_result: bool) -> Table:
    values = np.atleast_1d(np.asarray(array))
    is_flag = values.dtype == bool and array.ndim == 0
    if values.dtype.kind in "biufc":
        values = values.astype(np.result_type(values, np.float64), copy=False)
    else:
        values = _plain(pd.Series(values.ravel())).reshape(values.shape)
    if not isinstance(array, NamedArray) or array.ndim == 0:
        return Table(values, (None,) * values.ndim, in_result, is_flag)
    applied = {"scaled_center": array.scaled_center, "scaled_scale": array.scaled_scale}
    scaling = {name: _array(item, True) for name, item in applied.items() if item is not None}
    return Table(values, array._dimnames, True, scaling=scaling)


def _plain(column: "pd.Series[Any]") -> NDArray[Any]:
    """A column as numbers if it holds nothing else, or as objects with None for what is missing."""
    if column.dtype == object:
        column = column.infer_objects().convert_dtypes()
    if column.dtype.kind in "biufc":
        return column.to_numpy(complex if column.dtype.kind == "c" else float, na_value=np.nan)
    pairs = zip(column, column.isna(), strict=True)
    return np.array([None if missing else str(item) for item, missing in pairs], dtype=object)


def _frame(frame: pd.DataFrame) -> Table | Record:
    rows = _labels(frame.index)
    if all(dtype.kind in "biuf" for dtype in frame.dtypes):
        values = frame.to_numpy(float, na_value=np.nan)
        return Table(values, (rows, _labels(frame.columns)), is_frame=True)
    names = list(Labels(frame.columns))
    fields: dict[str, Operand] = {
        name if names.count(name) == 1 else f"{name} [{i}]": Table(_plain(column), (rows,))
        for i, (name, (_, column)) in enumerate(zip(names, frame.items(), strict=True))
    }
    return Record(fields | {"column order": Table(np.array(names, dtype=object), (None,))})
