"""What a recording keeps of an input, and whether a later input is the same one.

Inputs built with matrix products differ in their last bits from one BLAS to another, so doubles
are matched to a tolerance. Everything else is matched exactly.
"""

import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.missing import is_na
from .._rds.language import deparse
from .._rds.value import RValue

# Vectors up to this long are kept whole.
_SHORT = 64
# The change in a double, relative to the largest in its column, that counts as rounding.
_ROUNDING = 2e-13

Fingerprint = dict[str, Any]


def fingerprint(value: RValue) -> Fingerprint:
    """A description of `value` that fits in JSON and stays small however large the value is."""
    kept: Fingerprint = {"type": value.type}
    match value.type:
        case "logical" | "integer":
            kept["exact"] = _exact(value.data.tolist())
        case "character":
            kept["exact"] = _exact(value.data)
        case "double" | "complex":
            kept |= _doubles(value)
        case "list":
            kept["parts"] = {str(i): fingerprint(item) for i, item in enumerate(value.data)}
        case "symbol" | "language":
            kept["exact"] = deparse(value)
    for name, attribute in value.attributes.items():
        kept.setdefault("parts", {})[name] = fingerprint(attribute)
    return kept


def same_input(new: Fingerprint, old: Fingerprint) -> bool:
    if any(new.get(key) != old.get(key) for key in ("type", "exact", "shape")):
        return False
    new_parts, old_parts = new.get("parts", {}), old.get("parts", {})
    return (
        new_parts.keys() == old_parts.keys()
        and _same_doubles(new, old)
        and all(same_input(part, old_parts[name]) for name, part in new_parts.items())
    )


def _exact(items: list[Any]) -> list[Any] | str:
    if len(items) <= _SHORT:
        return list(items)
    return hashlib.sha256(json.dumps(items).encode()).hexdigest()[:24]


def _doubles(value: RValue) -> Fingerprint:
    doubles = np.ascontiguousarray(value.data).view(np.float64)
    dim = value.attribute("dim")
    count = int(dim[-1]) if dim is not None and len(dim) > 1 and doubles.size else 1
    finite = np.isfinite(doubles)
    where = np.flatnonzero(~finite)
    kinds = np.where(is_na(doubles[where]), "NA", doubles[where].astype(str))
    columns = np.where(finite, doubles, 0.0).reshape(count, -1)
    kept: Fingerprint = {
        "shape": list(columns.shape),
        "exact": _exact([f"{kind} at {i}" for kind, i in zip(kinds, where, strict=True)]),
    }
    if doubles.size <= _SHORT:
        return kept | {"columns": columns.tolist()}
    return kept | {"sketch": _sketch(columns).tolist()}


def _sketch(columns: NDArray[np.float64]) -> NDArray[np.float64]:
    """Three sums with fixed random weights: rounding averages out in them, and a change does not.

    Each column is divided by its largest value, so that a small column counts as much as a large.
    """
    largest = np.abs(columns).max(axis=1, initial=0.0)
    largest[largest == 0] = 1
    terms = np.append(columns / largest[:, None], np.log(largest) / 16)
    # RandomState, because NumPy promises never to change its stream.
    weights = np.random.RandomState(0)
    sums = [np.sum(terms * weights.uniform(-1, 1, terms.size)) for _ in range(3)]
    return np.divide(sums, np.sqrt(terms.size))


def _same_doubles(new: Fingerprint, old: Fingerprint) -> bool:
    if "shape" not in new:
        return True
    first, second = (
        kept["sketch"] if "sketch" in kept else _sketch(np.array(kept["columns"]))
        for kept in (new, old)
    )
    return bool(np.abs(np.subtract(first, second)).max() <= _ROUNDING)
