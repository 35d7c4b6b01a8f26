"""R values as Python objects."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._functions.eigen import Eigen
from .._functions.loadings import as_loadings
from .._functions.prcomp import Prcomp, PrcompSummary
from .._functions.princomp import Princomp, PrincompSummary
from .._functions.svd import LaSvd, Svd
from .._model.errors import RError
from .._model.formula import Omitted
from .._model.missing import NA
from .._model.named import named
from .._model.rlist import RList
from .language import deparse
from .value import NA_INTEGER, RValue

_BY_CLASS: dict[str, type[RList]] = {
    "prcomp": Prcomp,
    "summary.prcomp": PrcompSummary,
    "princomp": Princomp,
    "summary.princomp": PrincompSummary,
    "eigen": Eigen,
}
# R gives these results no class.
_BY_FIELDS: dict[tuple[str, ...], type[RList]] = {
    **dict.fromkeys([("d",), ("d", "u"), ("d", "v"), ("d", "u", "v")], Svd),
    **dict.fromkeys([("d", "vt"), ("d", "u", "vt")], LaSvd),
    ("values", "vectors"): Eigen,
}
KNOWN_CLASSES = {*_BY_CLASS, "data.frame", "factor", "Date", "POSIXct", "loadings", "table"}
_SCALAR_FIELDS = {"n.obs", "cutoff", "print.loadings"}
_ATOMIC = ("logical", "integer", "double", "complex", "character")


def to_python(value: RValue) -> Any:
    """The Python object that an R value stands for. It takes over the value's arrays."""
    if value.type == "NULL":
        return None
    if value.type in ("symbol", "language"):
        return deparse(value)
    if value.type == "list":
        return _list(value)
    if value.type not in _ATOMIC:
        raise RError(f"an R object of type '{value.type}' has no counterpart in Python")
    vector = _vector(value)
    if value.type == "character" and vector.ndim == 1:
        return value.data[0] if len(value.data) == 1 else value.data
    return vector.item() if len(value.data) == 1 and not value.attributes else vector


def _list(value: RValue) -> Any:
    names = value.attribute("names")
    if "data.frame" in value.classes:
        return _frame(value)
    if names is None or "" in names or len(set(names)) < len(names):
        return [to_python(item) for item in value.data]
    fields = dict(zip(names, value.data, strict=True))
    kinds = [_BY_CLASS[name] for name in value.classes if name in _BY_CLASS]
    has_values = bool(names) and value.data[0].type in ("double", "complex")
    if has_values and not value.classes and tuple(names) in _BY_FIELDS:
        kinds = [_BY_FIELDS[tuple(names)]]
    if kinds:
        return _result(kinds[0], fields)
    return {name: to_python(item) for name, item in fields.items()}


def _result(kind: type[RList], fields: dict[str, RValue]) -> RList:
    result = kind()
    for name, value in fields.items():
        # Scripts hang extras of their own on a fit; our classes have no place for those.
        if name.replace(".", "_") in kind._fields:
            result[name] = _field(name, value)
    if "call" in fields and fields["call"].type == "language":
        formula = dict(fields["call"].data).get("formula")
        if formula is not None:
            result._assign("_formula", deparse(formula))
    return result


def _field(name: str, value: RValue) -> Any:
    if value.type in ("integer", "double", "complex") and name not in _SCALAR_FIELDS:
        return _vector(value)
    return to_python(value)


def _vector(value: RValue) -> Any:
    """An atomic vector as an array of any length, with its shape and names."""
    if "factor" in value.classes:
        codes = np.where(value.data == NA_INTEGER, 0, value.data) - 1
        ordered = "ordered" in value.classes
        return pd.Categorical.from_codes(codes, value.attribute("levels"), ordered=ordered)
    if value.classes in (["omit"], ["exclude"]):
        kind: Any = value.classes[0]
        return Omitted.of(_values(value) - 1, value.attribute("names"), kind)
    array = _values(value)
    dimnames = [value.attribute("names")]
    if (dim := value.attribute("dim")) is not None:
        array = array.reshape(tuple(dim), order="F")
        axes = value.attribute("dimnames")
        dimnames = [axis.data for axis in axes] if axes else [None] * array.ndim
    center, scale = (value.attributes.get(f"scaled:{name}") for name in ("center", "scale"))
    if not (any(dimnames) or center or scale):
        return array
    result = named(array, *(labels or None for labels in dimnames))
    if "loadings" in value.classes and array.ndim == 2:
        return as_loadings(result)
    if center:
        result.scaled_center = _vector(center)
    if scale:
        result.scaled_scale = _vector(scale)
    return result


def _values(value: RValue) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(value.data, object if value.type == "character" else None)
    if value.type in ("logical", "integer"):
        missing = array == NA_INTEGER
        whole = bool if value.type == "logical" else np.int64
        array = np.where(missing, NA, array) if missing.any() else array.astype(whole)
    if "Date" in value.classes:
        return pd.to_datetime(array, unit="D").to_numpy()
    if "POSIXct" in value.classes:
        return pd.to_datetime(array, unit="s").to_numpy()
    return array


def _frame(value: RValue) -> pd.DataFrame:
    rows = value.attributes["row.names"]
    index: pd.Index[Any]
    if rows.type == "integer" and len(rows.data) == 2 and rows.data[0] == NA_INTEGER:
        index = pd.RangeIndex(abs(int(rows.data[1])))
    else:
        index = pd.Index([str(name) for name in rows.data]) if len(rows.data) else pd.RangeIndex(0)
    names, columns = [], []
    for name, column in zip(value.attribute("names"), value.data, strict=True):
        if column.type not in _ATOMIC:
            raise RError(f"column '{name}' of the data frame is not an atomic vector")
        values = _vector(column)
        if values.ndim == 1:
            names.append(name)
            columns.append(np.asarray(values) if isinstance(values, np.ndarray) else values)
        else:  # a matrix column is spread out, under the names that R prints
            parts = getattr(values, "colnames", None) or range(1, values.shape[1] + 1)
            names += [f"{name}.{part}" for part in parts] if len(parts) > 1 else [name]
            columns += list(np.asarray(values).T)
    return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis="columns")
