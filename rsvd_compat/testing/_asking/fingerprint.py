"""What a recording keeps of an input, and whether a later input is the same one.

Inputs built with matrix products differ in their last bits from one BLAS to another, so doubles
are matched to a tolerance. Everything else is matched exactly.
"""

import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._model.missing import is_na
from ..._rds.language import deparse
from ..._rds.value import RValue

# Vectors up to this long are kept whole.
_SHORT = 64
# The change in a double, relative to the largest in its column, that counts as rounding.
_ROUNDING = 2e-13
_NOT_KEPT = "the values differ"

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


def change_in(new: Fingerprint, old: Fingerprint) -> str | None:
    """How an input differs from the recorded one, as far as that was kept; None if it does not."""
    if new["type"] != old["type"]:
        return f"it is {new['type']}, and was {old['type']}"
    new_parts, old_parts = new.get("parts", {}), old.get("parts", {})
    if odd := sorted(new_parts.keys() ^ old_parts.keys()):
        return f"{_part_name(odd[0], new)} is {'new' if odd[0] in new_parts else 'gone'}"
    # Attributes first, since a change of shape or names says more than the values that it moves.
    for name in reversed(new_parts):
        if change := change_in(new_parts[name], old_parts[name]):
            return f"in {_part_name(name, new)}, {change}"
    if new.get("shape") != old.get("shape"):
        return f"it has {np.prod(new['shape'])} numbers, and had {np.prod(old['shape'])}"
    if new.get("exact") != old.get("exact"):
        return "NA, NaN or Inf has moved" if "shape" in new else _change(new["exact"], old["exact"])
    if _same_doubles(new, old):
        return None
    if "columns" not in new:
        return _NOT_KEPT
    now, then = np.ravel(new["columns"]), np.ravel(old["columns"])
    at = np.argmax(np.abs(now - then) / np.fmax(np.abs(then), np.finfo(float).tiny))
    return f"value {at + 1} is {now[at]}, and was {then[at]}"


def _part_name(name: str, whole: Fingerprint) -> str:
    names = whole.get("parts", {}).get("names", {}).get("exact")
    if not name.isdecimal():
        return f"attribute {name!r}"
    is_named = isinstance(names, list) and int(name) < len(names)
    return repr(names[int(name)]) if is_named else f"element {int(name) + 1}"


def _change(now: list[Any] | str, then: list[Any] | str) -> str:
    if isinstance(now, str) or isinstance(then, str):
        return _NOT_KEPT
    if len(now) != len(then):
        return f"it has {len(now)} values, and had {len(then)}"
    at = next(i for i, (first, second) in enumerate(zip(now, then, strict=True)) if first != second)
    return f"value {at + 1} is {now[at]!r}, and was {then[at]!r}"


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
