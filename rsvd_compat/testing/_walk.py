"""Walking two operands side by side, with the tolerance that suits each part."""

from typing import Any

import numpy as np

from ._angles import PARALLEL, cosines, phases
from ._components import check_components
from ._findings import Findings, largest
from ._layout import in_step, layout_of
from ._operands import Operand, Record, Table
from ._tolerances import field_floor, plain_floor, scaled_center_floor

# Picked out of a fit without its vectors, these are still no components to be flipped.
_UNSIGNED = {"d", "sdev", "values", "center", "scale"}


def differences(actual: Operand, expected: Operand, rtol: float) -> Findings:
    found = Findings(rtol)
    _check(found, "", actual, expected)
    return found


def _check(found: Findings, name: str, actual: Operand, expected: Operand) -> None:
    if isinstance(actual, Record) and isinstance(expected, Record):
        _check_record(found, f"{name}." if name else "", actual, expected)
    elif isinstance(actual, Table) and isinstance(expected, Table):
        _check_table(found, name or "value", actual, expected)
    elif actual is not None or expected is not None:
        found.mismatch(name or "value", actual, expected)


def _check_record(found: Findings, prefix: str, actual: Record, expected: Record) -> None:
    # R code may pick some fields of a result, and a library gives fields that were not asked for.
    may_have_more = actual.any_count or (actual.is_result and not expected.is_result)
    may_have_fewer = actual.any_count or (expected.is_result and not actual.is_result)
    start = len(found.items)
    whole = expected
    actual, expected = in_step(actual, expected)
    is_fit = expected.is_result or layout_of(expected) is not None
    done = check_components(found, actual, expected, prefix)
    absent = []
    for name, theirs in expected.fields.items():
        if name in done:
            absent += _columns_cut(prefix + name, whole.table(name), expected.table(name))
        elif name in actual.fields and (is_fit or name in _UNSIGNED):
            _check_unsigned(found, prefix, name, actual, expected)
        elif name in actual.fields:
            _check(found, prefix + name, actual.fields[name], theirs)
        elif theirs and may_have_fewer:
            absent.append(prefix + name)
        elif theirs:
            found.fail(prefix + name, "is missing, and R has it")
    if absent:
        found.notes.append(f"not given, so not compared: {', '.join(absent)}")
    for name, ours in actual.fields.items():
        if ours and name not in expected.fields and not may_have_more:
            found.fail(prefix + name, "is not among R's fields")
    if is_fit:
        order = {prefix + name: position for position, name in enumerate(expected.fields)}
        found.items[start:] = sorted(
            found.items[start:], key=lambda item: order.get(item.field, len(order))
        )


def _columns_cut(name: str, whole: Table | None, kept: Table | None) -> list[str]:
    if whole and kept and whole.values.shape != kept.values.shape:
        return [f"{name} past the first {kept.values.shape[-1]} of {whole.values.shape[-1]}"]
    return []


def _check_unsigned(found: Findings, prefix: str, name: str, actual: Record, fit: Record) -> None:
    """A field of a fit that no flipped component changes."""
    ours, theirs = actual.fields[name], fit.fields[name]
    if not (isinstance(ours, Table) and isinstance(theirs, Table)):
        _check(found, prefix + name, ours, theirs)
    elif ours.is_flag != theirs.is_flag:
        found.mismatch(prefix + name, ours, theirs)
    else:
        _check_field(found, prefix + name, ours, theirs, field_floor(name, theirs, fit))


def _check_field(found: Findings, name: str, actual: Table, expected: Table, floor: Any) -> None:
    if found.check_layout(name, actual, expected):
        found.check_values(name, actual.values, expected, found.rtol * floor, found.rtol)


def _check_table(found: Findings, name: str, actual: Table, expected: Table) -> None:
    """A plain vector or matrix. Each column is taken for a component, which may be flipped."""
    if not found.check_layout(name, actual, expected):
        return
    ours, theirs, rtol = actual.values, expected.values, found.rtol
    if not (expected.is_numeric and theirs.size):
        found.check_values(name, ours, expected, 0.0)
        return
    floor = rtol * plain_floor(expected)
    if theirs.ndim <= 2 and len(theirs) > 1:
        cosine = cosines([(ours.reshape(len(ours), -1), theirs.reshape(len(theirs), -1))])
        turn = phases(cosine)
        size = largest(theirs, axis=0)
        flipped = (np.abs(cosine) > PARALLEL) & (np.abs(turn - 1) * size > floor + rtol * size)
        if flipped.any():
            found.flipped.update(np.flatnonzero(flipped).tolist())
            ours = ours * np.where(flipped, turn, 1)
    found.check_values(name, ours, expected, floor, rtol)
    if actual.is_ours:
        _check_scaling(found, "" if name == "value" else f"{name}.", actual, expected)


def _check_scaling(found: Findings, prefix: str, actual: Table, expected: Table) -> None:
    for name in ("scaled_center", "scaled_scale"):
        ours, theirs = actual.scaling.get(name), expected.scaling.get(name)
        if not (ours and theirs):
            _check(found, prefix + name, ours, theirs)
            continue
        floor = scaled_center_floor(expected) if name == "scaled_center" else 0.0
        _check_field(found, prefix + name, ours, theirs, floor)
