"""The values of an atomic vector, as its class says that they are to be read."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._model.errors import RError
from .._model.missing import NA, is_na
from .times import SECONDS, as_times
from .value import NA_INTEGER, RValue

_NA_INTEGER64 = -(2**63)
_EXACT_IN_A_DOUBLE = 2**53


def flat_values(value: RValue) -> Any:
    """A flat array or a `Categorical`. It takes over the value's own array."""
    classes = [name for name in value.classes if name != "AsIs"]
    for name in classes:
        if name in _DECODERS:
            return _DECODERS[name](value)
    # An unknown class may keep anything in its numbers: bits, other units, codes for "missing".
    is_plain = not classes or value.type == "character" or _PLAIN.intersection(classes)
    if not is_plain or "haven_labelled_spss" in classes:
        raise RError(
            "has no counterpart in Python; in R, make it a plain vector or matrix first, "
            "as with as.numeric() or as.matrix()"
        )
    return _stored(value)


def _stored(value: RValue) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(value.data, object if value.type == "character" else None)
    if value.type in ("logical", "integer"):
        missing = array == NA_INTEGER
        whole = bool if value.type == "logical" else np.int64
        return np.where(missing, NA, array) if missing.any() else array.astype(whole)
    if value.type in ("double", "complex"):
        # R's own NA is a signalling NaN, on which NumPy's arithmetic would warn.
        parts = np.ascontiguousarray(array).view(np.float64)
        if len(where := np.flatnonzero(np.isnan(parts))):
            parts[where[is_na(parts[where])]] = NA
        return parts.view(array.dtype)
    return array


def _factor(value: RValue) -> pd.Categorical:
    # pandas allows no missing category, so the level that `addNA` makes is named as R prints it.
    levels = ["<NA>" if level is None else level for level in value.attribute("levels") or ()]
    codes = np.where(value.data == NA_INTEGER, 0, value.data) - 1
    return pd.Categorical.from_codes(codes, pd.Index(levels), ordered="ordered" in value.classes)


def _integer64(value: RValue) -> NDArray[Any]:
    """bit64 keeps each integer in the bytes of a double."""
    integers: NDArray[np.int64] = value.data.view(np.int64)
    missing = integers == _NA_INTEGER64
    if not missing.any():
        return integers
    if np.abs(integers[~missing]).max(initial=0) <= _EXACT_IN_A_DOUBLE:
        return np.where(missing, NA, integers)
    exact = integers.astype(object)
    exact[missing] = None
    return exact


def _difftime(value: RValue) -> NDArray[Any]:
    (unit,) = value.attribute("units") or [None]
    if unit not in SECONDS:
        raise RError(f"has the unknown unit {unit!r}")
    return as_times(_stored(value), unit, "m")


_DECODERS: dict[str, Callable[[RValue], Any]] = {
    "factor": _factor,
    "integer64": _integer64,
    "difftime": _difftime,
    "Date": lambda value: as_times(_stored(value), "days", "M"),
    "POSIXct": lambda value: as_times(_stored(value), "secs", "M"),
    "ITime": lambda value: as_times(_stored(value), "secs", "m"),
}
DECODED_CLASSES = frozenset(_DECODERS)
# Classes whose values are the stored numbers themselves.
_PLAIN = {
    *("matrix", "array", "numeric", "table", "ftable", "ts", "dist", "loadings", "logLik"),
    *("omit", "exclude", "noquote", "hexmode", "octmode", "roman", "object_size", "proc_time"),
    *("summaryDefault", "dendrogram", "silhouette", "by", "labelled", "haven_labelled"),
}
