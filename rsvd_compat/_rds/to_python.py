"""R values as Python objects."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._functions.eigen import Eigen
from .._functions.loadings import as_loadings
from .._functions.prcomp import Prcomp, PrcompSummary
from .._functions.princomp import Princomp, PrincompSummary
from .._functions.svd import LaSvd, Svd
from .._model.errors import RError
from .._model.formula import Omitted
from .._model.named import named
from .._model.rlist import RList
from .frames import as_frame, time_zone
from .language import deparse
from .matrices import as_matrix, is_matrix
from .stand_ins import NamedList, RPlaceholder
from .value import ATOMIC, RValue
from .vectors import DECODED_CLASSES, flat_values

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
_SCALAR_FIELDS = {"n.obs", "cutoff", "print.loadings", "totalvar"}


def to_python(value: RValue) -> Any:
    """The Python object that an R value stands for. It takes over the value's arrays.

    A part with no counterpart becomes an `RPlaceholder`. If the whole has none, that is an error.
    """
    converted = to_python_or_placeholder(value)
    if isinstance(converted, RPlaceholder):
        raise RError(f"an {converted}")
    return converted


def to_python_or_placeholder(value: RValue) -> Any:
    return _or_placeholder(_convert, value)


def _or_placeholder(convert: Callable[[RValue], Any], value: RValue) -> Any:
    try:
        return convert(value)
    except RError as error:
        reason = str(error)
    # R lets any value claim any class, so its parts may not be what the class needs.
    except (ValueError, TypeError, LookupError) as error:
        reason = f"is malformed: {error}"
    except RecursionError:
        reason = "is nested too deeply"
    return RPlaceholder(value.type, tuple(value.classes), reason)


def _convert(value: RValue) -> Any:
    if value.type == "NULL":
        return None
    if value.type in ("symbol", "language", "missing"):
        return deparse(value)
    if value.type == "pairlist":
        names = RValue("character", [name or "" for name, _ in value.data])
        tagged = {"names": names} if any(names.data) else {}
        return _list(RValue("list", [item for _, item in value.data], tagged))
    if value.type in ("list", "expression"):
        return _list(value)
    if is_matrix(value):
        return as_matrix(value)
    if value.type not in ATOMIC:
        raise RError("has no counterpart in Python")
    is_text = value.type == "character" and not DECODED_CLASSES.intersection(value.classes)
    if is_text and len(_dimnames(value)) == 1:
        is_one = len(value.data) == 1 and _dimnames(value) == [None]
        return value.data[0] if is_one else _sequence(value, value.data)
    vector = _vector(value)
    return vector.item() if len(value.data) == 1 and not value.attributes else vector


def _list(value: RValue) -> Any:
    if "data.frame" in value.classes:
        return as_frame(value, lambda column: _or_placeholder(_column, column))
    if "POSIXlt" in value.classes:
        raise RError("has no counterpart in Python; in R, convert it with as.POSIXct()")
    names, *other_axes = _dimnames(value)
    if other_axes:
        return _shaped(value, _objects(value))
    if names is None or not all(names) or len(set(names)) < len(names):
        return _sequence(value, [_or_placeholder(_convert, item) for item in value.data])
    fields = dict(zip(names, value.data, strict=True))
    kinds = [_BY_CLASS[name] for name in value.classes if name in _BY_CLASS]
    has_values = bool(names) and value.data[0].type in ("double", "complex")
    if has_values and not value.classes and tuple(names) in _BY_FIELDS:
        kinds = [_BY_FIELDS[tuple(names)]]
    if kinds:
        return _result(kinds[0], fields)
    return {name: _or_placeholder(_convert, item) for name, item in fields.items()}


def _column(value: RValue) -> Any:
    """A column of a data frame, with one value for each row however few rows there are."""
    if value.type in ATOMIC:
        values = flat_values(value)
        return _shaped(value, values) if "dim" in value.attributes else values
    if {"data.frame", "POSIXlt"}.intersection(value.classes):
        return _list(value)
    if value.type != "list" or "vctrs_rcrd" in value.classes:  # A record lists fields, not rows.
        raise RError("has no counterpart among the columns of a pandas frame")
    return _shaped(value, _objects(value))


def _result(kind: type[RList], fields: dict[str, RValue]) -> RList:
    result = kind()
    for name, value in fields.items():
        # Scripts hang extras of their own on a fit; our classes have no place for those.
        if name.replace(".", "_") in kind._fields:
            is_array = value.type in ("integer", "double", "complex") and name not in _SCALAR_FIELDS
            result[name] = _or_placeholder(_vector if is_array else _convert, value)
    if isinstance(result, Prcomp) and result.totalvar is not None and result.center is None:
        result.center = False  # which is what `prcomp_irlba` means by leaving it out
    if "call" in fields and fields["call"].type == "language":
        formula = dict(fields["call"].data).get("formula")
        if formula is not None:
            result._assign("_formula", deparse(formula))
    return result


def _vector(value: RValue) -> Any:
    """An atomic vector as an array of any length, with its shape and names."""
    values, names = flat_values(value), _dimnames(value)[0]
    if value.classes in (["omit"], ["exclude"]):
        kind: Any = value.classes[0]
        return Omitted.of(values - 1, names, kind)
    if isinstance(values, pd.Categorical) and len(_dimnames(value)) == 1:
        return pd.Series(values, names) if names else values
    return _shaped(value, values)


def _shaped(value: RValue, flat: Any) -> Any:
    array = np.asarray(flat)
    if (dim := value.attribute("dim")) is not None:
        array = array.reshape(tuple(dim), order="F")
    dimnames, attributes = _dimnames(value), _other_attributes(value)
    if not (any(dimnames) or attributes):
        return array
    result: Any = named(array, *(labels or None for labels in dimnames))
    if "loadings" in value.classes and array.ndim == 2:
        result = as_loadings(result)
        del attributes["class"]
    for name in ("center", "scale"):
        if attributes.pop(f"scaled:{name}", None) is not None:
            setattr(result, f"scaled_{name}", _vector(value.attributes[f"scaled:{name}"]))
    if attributes:
        result.attributes = attributes
    return result


def _sequence(value: RValue, items: list[Any]) -> list[Any]:
    (names,), attributes = _dimnames(value), _other_attributes(value)
    return NamedList(items, names, attributes) if names or attributes else items


def _objects(value: RValue) -> Any:
    return np.fromiter(map(to_python_or_placeholder, value.data), object, len(value.data))


def _dimnames(value: RValue) -> list[Any]:
    """The names along each axis, or None. A vector has one axis."""
    if axes := value.attribute("dimnames"):
        return [axis.data for axis in axes]
    dim = value.attribute("dim")
    return [value.attribute("names")] if dim is None or len(dim) == 1 else [None] * len(dim)


def _other_attributes(value: RValue) -> dict[str, Any]:
    """The attributes that the converted values, their shape and their names do not express."""
    expressed = {"dim", "dimnames"} | ({"names"} if len(_dimnames(value)) == 1 else set())
    if value.classes == ["AsIs"]:
        expressed.add("class")
    if DECODED_CLASSES.intersection(value.classes):
        expressed |= {"class", "levels", "units"} | (set() if time_zone(value) else {"tzone"})
    others = {name: item for name, item in value.attributes.items() if name not in expressed}
    if (axes := value.attributes.get("dimnames")) and "names" in axes.attributes:
        others["names(dimnames)"] = axes.attributes["names"]
    return {name: to_python_or_placeholder(item) for name, item in others.items()}
