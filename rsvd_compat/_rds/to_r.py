"""Python objects as R values."""

import datetime
import numbers
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._model.coerce import as_matrix
from .._model.formula import Omitted
from .._model.inputs import in_memory, is_frame
from .._model.labels import Labels
from .._model.missing import NA
from .._model.named import NamedArray, named
from .._model.printing import is_lazy
from .._model.rlist import RList
from .language import to_language
from .stand_ins import NamedList, RPlaceholder
from .value import NA_INTEGER, RValue, character, integer

_SCALARS = (str, numbers.Number, np.generic, datetime.date, datetime.timedelta)


def to_r(value: Any) -> RValue:
    """The R value that a Python object stands for. The object is not changed."""
    value = in_memory(value)
    if value is None:
        return RValue("NULL")
    if isinstance(value, RValue):
        return value
    if isinstance(value, RList):
        return _result(value)
    if isinstance(value, Mapping):
        return _list(value)
    if isinstance(value, pd.DataFrame):
        return _frame(value)
    if isinstance(value, pd.Series):
        return _with(_column(value), names=_index_names(value.index))
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _column(pd.Series(value))
    if isinstance(value, Omitted):
        return _classed(
            _with(_array(np.asarray(value) + 1), names=_strings(value.names)), value.kind
        )
    if isinstance(value, NamedArray):
        return _classed(_named_array(value), *getattr(value, "_r_class", ()))
    if isinstance(value, np.ndarray):
        return _array(value)
    if _is_scalar(value):
        return _elements([value])
    if isinstance(value, NamedList) and value.names:
        is_text = all(isinstance(item, str | None) for item in value)
        items = RValue("character", list(value)) if is_text else RValue("list", [*map(to_r, value)])
        return _with(items, names=RValue("character", value.names))
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return _sequence(value)
    if isinstance(value, RPlaceholder):
        raise TypeError(f"a placeholder cannot go back to R: {value!r}")
    raise TypeError(f"R has no counterpart for an object of type {type(value).__name__}")


def has_default_index(index: "pd.Index[Any]") -> bool:
    """Whether `index` stands for R's automatic row names."""
    return isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index)))


def _with(value: RValue, **attributes: RValue | None) -> RValue:
    value.attributes |= {name: item for name, item in attributes.items() if item is not None}
    return value


def _classed(value: RValue, *classes: str) -> RValue:
    if classes:
        value.attributes["class"] = character(*classes)
    return value


def _strings(labels: Iterable[object] | None) -> RValue | None:
    return None if labels is None else RValue("character", list(Labels(labels)))


def _index_names(index: "pd.Index[Any]") -> RValue | None:
    return None if has_default_index(index) else _strings(index)


def _list(items: Mapping[Any, object]) -> RValue:
    values = [to_r(item) for item in items.values()]
    return _with(RValue("list", values), names=_strings(items) if items else None)


def _result(result: RList) -> RValue:
    if result._r_class == ("eigen",) and "vectors" not in result:
        return _list({"values": result["values"], "vectors": None})
    fields: dict[str, object] = {}
    for name, value in dict(result).items():
        if name == "call":
            value = to_language(value)
        elif name == "loadings":
            value = _classed(to_r(value), "loadings")
        elif is_lazy(value) and is_frame(value):  # Scores are a matrix in R.
            scores = as_matrix(in_memory(value))
            value = named(scores.dense(), scores.rownames, scores.colnames)
        fields[name.replace("_", ".")] = value
    # With this class, R's `summary` takes shares of `totalvar` once irlba is loaded.
    is_truncated = result._r_class == ("prcomp",) and "totalvar" in result
    return _classed(_list(fields), *["irlba_prcomp"] * is_truncated, *result._r_class)


def _frame(frame: pd.DataFrame) -> RValue:
    value = RValue("list", [_column(column) for _, column in frame.items()])
    _with(value, names=_strings(frame.columns))
    value.attributes["row.names"] = _index_names(frame.index) or integer(NA_INTEGER, -len(frame))
    return _classed(value, "data.frame")


def _column(column: "pd.Series[Any]") -> RValue:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(np.int32) + 1
        factor = _with(_atomic(codes, codes == 0), levels=_strings(dtype.categories))
        return _classed(factor, *["ordered"] * bool(dtype.ordered), "factor")
    missing = column.isna().to_numpy()
    if dtype.kind in "biufc":
        filler = False if dtype.kind == "b" else 0
        plain: Any = getattr(dtype, "numpy_dtype", dtype)
        return _atomic(column.to_numpy(plain, na_value=filler, copy=True), missing)
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return _atomic(column.to_numpy(), missing)
    return _elements([None if gone else item for item, gone in zip(column, missing, strict=True)])


def _named_array(array: NamedArray) -> RValue:
    value = _with(_array(np.asarray(array)), names=_strings(array.names))
    if array.ndim > 1 and any(labels is not None for labels in array._dimnames):
        _with(value, dimnames=RValue("list", [to_r(_strings(axis)) for axis in array._dimnames]))
    for name, applied in ("center", array.scaled_center), ("scale", array.scaled_scale):
        if applied is not None:
            value.attributes[f"scaled:{name}"] = to_r(applied)
    return value


def _array(array: NDArray[Any]) -> RValue:
    masked = np.ma.getmask(array)
    flat = np.asarray(array).ravel(order="F")
    value = _atomic(flat, None if masked is np.ma.nomask else np.ravel(masked, order="F"))
    return _with(value, dim=integer(*array.shape) if array.ndim > 1 else None)


def _atomic(flat: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> RValue:
    def fill(values: NDArray[Any], na: object) -> NDArray[Any]:
        return values if missing is None else np.where(missing, np.array(na, values.dtype), values)

    kind = flat.dtype.kind
    if kind == "b":
        return RValue("logical", fill(flat.astype(np.int32), NA_INTEGER))
    if kind in "iu" and np.all((flat > NA_INTEGER) & (flat < -NA_INTEGER)):
        return RValue("integer", fill(flat.astype(np.int32), NA_INTEGER))
    if kind in "iuf":
        return RValue("double", fill(flat.astype(np.float64, copy=False), NA))
    if kind == "c":
        return RValue("complex", fill(flat.astype(np.complex128, copy=False), complex(NA, NA)))
    if kind in "mM":
        return _times(fill(flat, "NaT"))
    if kind in "OUT":
        return _elements(fill(flat.astype(object), None).tolist())
    raise TypeError(f"R has no counterpart for an array of dtype {flat.dtype}")


def _times(times: NDArray[Any]) -> RValue:
    """Durations as a difftime; times as a Date if all are at midnight, else as POSIXct in UTC."""
    missing = np.isnat(times)
    elapsed = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    seconds = elapsed / np.timedelta64(1, "s")
    if times.dtype.kind == "m":
        return _classed(_with(_atomic(seconds, missing), units=character("secs")), "difftime")
    if np.all(seconds[~missing] % 86400 == 0):
        return _classed(_atomic(seconds / 86400, missing), "Date")
    return _classed(_with(_atomic(seconds, missing), tzone=character("UTC")), "POSIXct", "POSIXt")


def _is_missing(item: object) -> bool:
    return item is None or item is pd.NA or item is pd.NaT or item is np.ma.masked


def _is_scalar(item: object) -> bool:
    return isinstance(item, _SCALARS) or _is_missing(item)


def _sequence(items: Sequence[Any]) -> RValue:
    """Scalars make a vector, and rows of one length a matrix. Anything else is a list."""
    if all(map(_is_scalar, items)):
        return _elements(list(items))
    are_rows = all(isinstance(row, list | tuple | range) for row in items)
    if are_rows and len(set(map(len, items))) == 1:
        cells = [cell for column in zip(*items, strict=True) for cell in column]
        if all(map(_is_scalar, cells)):
            return _with(_elements(cells), dim=integer(len(items), len(items[0])))
    return RValue("list", [to_r(item) for item in items])


def _elements(items: list[Any]) -> RValue:
    """A vector of the one kind that `items` have, with None for NA; a list if they are mixed."""
    missing = np.array([_is_missing(item) for item in items], dtype=bool)
    present = [item for item, gone in zip(items, missing, strict=True) if not gone]
    if not present:
        return _atomic(np.zeros(len(items), bool if items else float), missing)
    if all(isinstance(item, str) for item in present):
        pairs = zip(items, missing, strict=True)
        return RValue("character", [None if gone else str(item) for item, gone in pairs])
    if any(isinstance(item, datetime.date | datetime.timedelta) for item in present):
        infinite = [isinstance(item, float) and np.isinf(item) for item in items]
        finite = [None if gone else item for item, gone in zip(items, infinite, strict=True)]
        if any(infinite) and (times := _elements(finite)).type == "double":
            times.data[infinite] = list(compress(items, infinite))
            return times
    known: NDArray[Any]
    if all(isinstance(item, datetime.date | np.datetime64) for item in present):
        # Microseconds reach the year 9999, which nanoseconds do not.
        known = np.array([pd.Timestamp(item).to_datetime64() for item in present], "M8[us]")
    elif all(isinstance(item, datetime.timedelta | np.timedelta64) for item in present):
        known = pd.to_timedelta(present).to_numpy()
    elif all(isinstance(item, numbers.Number | np.bool_) for item in present):
        known = np.array(present)
        known = known.astype(np.float64) if known.dtype == object else known
    elif any(isinstance(item, np.bytes_ | np.void) for item in present):
        raise TypeError("R has no counterpart for bytes")
    else:
        return RValue("list", [to_r(item) for item in items])
    flat = np.zeros(len(items), known.dtype)
    flat[~missing] = known
    return _atomic(flat, missing)
