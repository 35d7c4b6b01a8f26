"""The many things that can be compared, each brought to one of the three forms."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_scalar

from ..._model.inputs import in_memory
from ..._model.labels import Labels
from ..._model.named import NamedArray
from ..._model.rlist import RList
from ..._rds.stand_ins import NamedList, RPlaceholder
from ..._rds.to_python import to_python
from ..._rds.to_r import has_default_index, to_r
from .forms import Frame, Operand, Record, Table


def operand(value: Any, in_result: bool = False) -> Operand:
    if value is None:
        return None
    if isinstance(value, RPlaceholder):
        return _opaque(1)
    if isinstance(value, RList | Mapping):
        return _record(value)
    if type(held := in_memory(value)) is not type(value):
        # Another library's names may come in a NamedArray, which does not make it our result.
        form = operand(held, in_result)
        return replace(form, is_ours=in_result) if isinstance(form, Table) else form
    if isinstance(value, pd.DataFrame):
        return frame(value)
    if isinstance(value, pd.Series | pd.Categorical):
        series = pd.Series(value)
        labels = None if has_default_index(series.index) else Labels(_as_in_r(series.index))
        return column(series).labelled(labels)
    if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
        return _array(value, in_result)
    if (given := _library_fields(value)) is not None:
        return Record({name: operand(item) for name, item in given.items()}, any_count=True)
    return _sequence(value, in_result)


def _sequence(value: Any, in_result: bool) -> Operand:
    """A scalar or a list, by the rules that send it to R."""
    if _are_integers(value):
        return _array(np.array(value), in_result)
    names = value.names if isinstance(value, NamedList) else None
    if isinstance(value, list | tuple) and not _are_cells(value):
        tags = names or [""] * len(value)
        items = enumerate(zip(tags, value, strict=True))
        return Record({f"[{i}]{tag or ''}": operand(item) for i, (tag, item) in items})
    converted = to_r(value)
    if converted.type == "list" and not converted.classes:
        return Record({f"[{i}]": operand(item) for i, item in enumerate(value)})
    if names:
        return column(pd.Series(list(value))).labelled(Labels(names))
    value = to_python(converted)
    if isinstance(value, pd.DataFrame | pd.Series | pd.Categorical):
        return operand(value)
    return _array(np.asanyarray(value), in_result)


def field_name(name: str) -> str:
    """A dot in R's name for a field is an underscore in Python's."""
    return name.replace(".", "_")


def frame(data: pd.DataFrame) -> Frame:
    names = None if has_default_index(data.columns) else list(Labels(_as_in_r(data.columns)))
    index = (
        None if has_default_index(data.index) and data.index.name is None else _as_in_r(data.index)
    )
    return Frame([column(series) for _, series in data.items()], names, len(data), index)


def _as_in_r(labels: "pd.Index[Any]") -> "pd.Index[Any]":
    """R labels a group as 4, where `groupby` on doubles has 4.0."""
    is_whole = labels.dtype == float and all(x.is_integer() and abs(x) < 2**53 for x in labels)
    return labels.astype(int) if is_whole else labels


def column(series: "pd.Series[Any]") -> Table:
    """Numbers if the series holds nothing else, or times, or else text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = as_text(column(pd.Series(series.dtype.categories))).values
        values = np.append(levels, np.array([None]))[series.cat.codes.to_numpy()]
        return Table(values, (None,), levels=tuple(levels), is_ordered=bool(series.dtype.ordered))
    # Text with nothing missing is spared a second pass, which is slow once rows have been shuffled.
    if series.dtype == object and infer_dtype(series, skipna=False) == "string":
        return Table(series.to_numpy(), (None,))
    kind = infer_dtype(series)
    if kind == "string":
        return Table(series.to_numpy(object, na_value=None), (None,))  # type: ignore[call-overload]
    if series.dtype == object:
        if kind in ("date", "datetime"):
            series = pd.to_datetime(series, utc=True)
        # R has only doubles for Python's longest integers.
        is_double = kind == "decimal" or (
            kind == "integer" and series.dropna().abs().max() >= 2**63
        )
        series = series.astype(float) if is_double else series.convert_dtypes()
    match series.dtype.kind:
        case "b" | "i" | "u":
            integers = series.to_numpy("u8" if series.dtype.kind == "u" else "i8", na_value=0)
            return Table(series.to_numpy(float, na_value=np.nan), (None,), integers=integers)
        case "f" | "c" if isinstance(series.dtype, np.dtype):
            return _array(np.ascontiguousarray(series.to_numpy()), False)
        case "f":
            return Table(series.to_numpy(float, na_value=np.nan), (None,))
        case "M" | "m":
            # R holds seconds in a double, which for today's dates resolves a microsecond.
            times = pd.Series(pd.to_datetime(series, utc=True)) if kind != "timedelta64" else series
            unit = f"{series.dtype.kind}8[us]"
            return Table(times.dt.round("us").to_numpy(unit), (None,))
    # A list column is compared as text, which shows all of a vector but not of other objects.
    items = [item.tolist() if isinstance(item, np.ndarray) else item for item in series]
    if not _are_cells(items):
        return _opaque(len(items))
    pairs = zip(items, series.isna(), strict=True)
    return Table(np.array([None if gone else str(item) for item, gone in pairs], object), (None,))


def as_text(vector: Table) -> Table:
    """A vector as R would label it: 4 and not 4.0, and a date with no time of day."""
    values = vector.values
    if values.dtype == object:
        return vector
    items: Any = values if vector.integers is None else vector.integers
    items = items if vector.is_numeric else pd.Index(items)
    text = np.array([label.removesuffix(".0") for label in Labels(items)], object)
    text[pd.isna(values)] = None
    return vector.holding(text)


def _opaque(length: int) -> Table:
    return Table(np.full(length, None), (None,), is_opaque=True)


def _are_cells(items: Iterable[object]) -> bool:
    """Whether the items are scalars, or lists of them."""
    return all(
        all(map(is_scalar, item)) if isinstance(item, list | tuple | range) else is_scalar(item)
        for item in items
    )


def _are_integers(value: object) -> bool:
    """Python's integers, which R's conversion would round to doubles if they are large."""
    items = value if isinstance(value, list | tuple) else [value]
    return bool(items) and all(type(item) is int or isinstance(item, np.integer) for item in items)


def _record(value: RList | Mapping[Any, Any]) -> Record:
    is_result = isinstance(value, RList)
    fields: dict[str, Operand] = {}
    for key, item in dict(value).items():
        name = field_name(str(key))
        # A call holds the names of the caller's variables, which no port shares with R.
        part = _opaque(1) if key == "call" and isinstance(item, str) else operand(item, is_result)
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


def _array(array: NDArray[Any], in_result: bool) -> Table:
    values = np.atleast_1d(np.asarray(array))
    bare = (None,) * values.ndim
    if values.dtype.kind in "biufc":
        numbers = values.astype(np.result_type(values, np.float64), copy=False)
        is_flag = values.dtype == bool and array.ndim == 0
        integers = values if values.dtype.kind in "iu" else None
        table = Table(numbers, bare, in_result, is_flag, integers=integers)
    else:
        flat = column(pd.Series(values.ravel()))
        integers = None if flat.integers is None else flat.integers.reshape(values.shape)
        cells = flat.values.reshape(values.shape)
        table = Table(cells, bare, in_result, is_opaque=flat.is_opaque, integers=integers)
    if not isinstance(array, NamedArray) or array.ndim == 0:
        return table
    applied = {"scaled_center": array.scaled_center, "scaled_scale": array.scaled_scale}
    scaling = {name: _array(item, True) for name, item in applied.items() if item is not None}
    others = tuple(name for name in getattr(array, "attributes", None) or () if name != "class")
    return replace(table, dimnames=array._dimnames, is_ours=True, scaling=scaling, others=others)
