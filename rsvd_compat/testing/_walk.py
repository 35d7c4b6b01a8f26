"""Walking two operands side by side, with the tolerance that suits each part."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._angles import PARALLEL, cosines, phases
from ._components import check_components
from ._findings import FLOOR, Findings, describe, largest
from ._layout import layout_of
from ._operands import Operand, Record, Table

# In a matrix, a column this far below `rtol` times the largest entry is rounding noise.
_NOISE = 1e-4


def differences(actual: Operand, expected: Operand, rtol: float) -> Findings:
    found = Findings(rtol)
    _check(found, "", actual, expected)
    return found


def in_step(actual: Record, expected: Record) -> tuple[Record, Record]:
    """Both sides with the same field names and number of components, if one is a library's."""
    layout = layout_of(expected)
    if layout is None or not (actual.any_count or expected.any_count):
        return actual, expected
    ours, theirs = dict(actual.fields), dict(expected.fields)
    if "loadings" in theirs and "rotation" in ours:
        ours["loadings"] = ours.pop("rotation")
    for name in (layout.values, *layout.vectors):
        first, second = ours.get(name), theirs.get(name)
        if name != "d" and isinstance(first, Table) and isinstance(second, Table):
            common = slice(min(first.values.shape[-1], second.values.shape[-1]))
            ours[name] = first.take(common, first.values.ndim - 1)
            theirs[name] = second.take(common, second.values.ndim - 1)
    return replace(actual, fields=ours), replace(expected, fields=theirs)


def _check(found: Findings, name: str, actual: Operand, expected: Operand) -> None:
    if isinstance(actual, Record) and isinstance(expected, Record):
        _check_record(found, f"{name}." if name else "", *in_step(actual, expected))
    elif isinstance(actual, Table) and isinstance(expected, Table):
        _check_table(found, name or "value", actual, expected)
    elif actual is not None or expected is not None:
        found.fail(name or "value", f"is {_describe(actual)}, and R's is {_describe(expected)}")


def _describe(value: Operand) -> str:
    if isinstance(value, Record):
        return f"a list of {', '.join(value.fields) or 'nothing'}"
    return "None" if value is None else describe(value)


def _check_record(found: Findings, prefix: str, actual: Record, expected: Record) -> None:
    is_fit = expected.is_result or layout_of(expected) is not None
    start = len(found.items)
    done = check_components(found, actual, expected, prefix)
    absent = []
    for name, theirs in expected.fields.items():
        if name in done:
            continue
        if name not in actual.fields:
            if is_fit and not actual.is_result:
                absent.append(prefix + name)
            else:
                found.fail(prefix + name, "is missing, and R has it")
        elif is_fit and (table := expected.table(name)) and (ours := actual.table(name)):
            _check_field(found, prefix + name, ours, table, *_allowance(name, expected, found.rtol))
        elif is_fit and _one_is_flag(actual.fields[name], theirs):
            found.fail(
                prefix + name,
                f"is {_describe(actual.fields[name])}, and R's is {_describe(theirs)}",
            )
        else:
            _check(found, prefix + name, actual.fields[name], theirs)
    if absent:
        found.notes.append(f"not given, so not compared: {', '.join(absent)}")
    # R code may pick some fields of a result, and a library gives fields that were not asked for.
    if not actual.any_count and (expected.is_result or not actual.is_result):
        for name in actual.fields:
            if name not in expected.fields:
                found.fail(prefix + name, "is not among R's fields")
    order = {prefix + name: position for position, name in enumerate(expected.fields)}
    if is_fit:
        found.items[start:] = sorted(
            found.items[start:], key=lambda item: order.get(item.field, len(order))
        )


def _one_is_flag(actual: Operand, expected: Operand) -> bool:
    return getattr(actual, "is_flag", False) != getattr(expected, "is_flag", False)


def _allowance(name: str, fit: Record, rtol: float) -> tuple[Any, float]:
    """The absolute and relative error allowed in a field that has no sign."""
    table = fit.table(name)
    assert table is not None
    values = table.values
    if name == "scale":
        return 0.0, rtol
    if name == "center":
        scale, sdev = fit.table("scale"), fit.table("sdev")
        spread = largest(sdev.values) if sdev else largest(values)
        if scale and scale.values.shape == values.shape:
            spread = spread * np.abs(scale.values)
        return rtol * FLOOR * spread, rtol
    if name == "importance" and values.ndim == 2:
        return rtol * FLOOR * largest(values, axis=1)[:, None], rtol
    return rtol * FLOOR * largest(values), rtol


def _check_field(
    found: Findings, name: str, actual: Table, expected: Table, floor: Any, rtol: float
) -> None:
    if found.check_layout(name, actual, expected):
        found.check_values(name, actual.values, expected, floor, rtol)


def _check_table(found: Findings, name: str, actual: Table, expected: Table) -> None:
    """A plain vector or matrix. Each column is taken for a component, which may be flipped."""
    if not found.check_layout(name, actual, expected):
        return
    ours, theirs, rtol = actual.values, expected.values, found.rtol
    if not (expected.is_numeric and theirs.size):
        found.check_values(name, ours, expected, 0.0)
        return
    floor = rtol * FLOOR * largest(theirs, axis=0)
    if not expected.is_frame:  # the columns of a frame each have their own unit
        floor = np.maximum(floor, rtol * _NOISE * largest(theirs))
    if theirs.ndim <= 2 and len(theirs) > 1:
        cosine = cosines([(ours.reshape(len(ours), -1), theirs.reshape(len(theirs), -1))])
        turn = phases(cosine)
        size = largest(theirs, axis=0)
        flipped = (np.abs(cosine) > PARALLEL) & (np.abs(turn - 1) * size > floor + rtol * size)
        if flipped.any():
            found.flipped.update(np.flatnonzero(flipped).tolist())
            ours = ours * np.where(flipped, turn, 1)
    found.check_values(name, ours, expected, floor, rtol)
    if actual.keeps_names:
        _check_scaling(found, "" if name == "value" else f"{name}.", actual, expected)


def _check_scaling(found: Findings, prefix: str, actual: Table, expected: Table) -> None:
    for name in ("scaled_center", "scaled_scale"):
        ours, theirs = actual.scaling.get(name), expected.scaling.get(name)
        if not (ours and theirs):
            _check(found, prefix + name, ours, theirs)
            continue
        spread = 0.0
        if name == "scaled_center" and theirs.values.shape == expected.values.shape[1:]:
            spread = largest(expected.values, axis=0)
            if scale := expected.scaling.get("scaled_scale"):
                spread = spread * np.nan_to_num(np.abs(scale.values), posinf=0)
        _check_field(found, prefix + name, ours, theirs, found.rtol * FLOOR * spread, found.rtol)
