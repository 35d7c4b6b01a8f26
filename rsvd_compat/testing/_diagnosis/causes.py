"""The usual mistakes in a port, each recognised by its own evidence.

Naming a cause never changes the verdict. Where the mistake can be undone it is, so that the next
one can be seen, and so that the report can say whether anything else is wrong.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from .._verdict.angles import PARALLEL, cosines, largest
from .._verdict.findings import Findings
from .._verdict.forms import Frame, Operand, Record, Table, as_table
from .._verdict.layout import in_step, layout_of
from .._verdict.walk import differences
from .._verdict.words import listed
from .case import WHOLE, Case
from .standardising import forgotten_by_r, plain_standardising, standardising_mistakes

# The usual mistakes change whole columns. A few wrong values among so many are not searched.
_LARGE, _FEW = 10**6, 0.01


@dataclass
class Diagnosis:
    """`remaining` is what still differs with the causes undone, or None if one cannot be."""

    causes: list[str]
    remaining: Findings | None


def diagnose(actual: Operand, expected: Operand, found: Findings) -> Diagnosis:
    """Look for the causes of the failures that `found` leaves unexplained."""
    options, failing = found.options, set(found.unexplained)
    if not failing or (found.compared > _LARGE and 0 < found.wrong < _FEW * found.compared):
        return Diagnosis([], found)
    if not (isinstance(actual, Record) and isinstance(expected, Record)):
        if found.causes or options.key or options.only:
            return Diagnosis([], found)
        if (ours := as_table(actual)) and (theirs := as_table(expected)):
            actual, expected, failing = Record({WHOLE: ours}), Record({WHOLE: theirs}), {WHOLE}
        elif isinstance(actual, Frame) and isinstance(expected, Frame):
            actual, expected = actual.record(), expected.record()
    if not (isinstance(actual, Record) and isinstance(expected, Record)):
        return Diagnosis([], found)
    case = Case(actual, expected, failing, closeness=min(max(options.rtol, 1e-7), 1e-2))
    _transposed(case)
    case.actual, case.expected = in_step(case.actual, case.expected)
    for look in _component_order, _row_order, _squares, _divisor, plain_standardising:
        look(case)
    forgotten_by_r(case)
    remaining = differences(case.actual, case.expected, options) if case.causes else found
    case.failing = set(remaining.unexplained)
    lasting = _one_sided_flips(case) + standardising_mistakes(case, expected)
    return Diagnosis(case.causes + lasting, None if lasting else remaining)


def _transposed(case: Case) -> None:
    for name, ours, theirs in case.suspects():
        if ours.values.ndim != 2 or theirs.values.ndim != 2:
            continue
        as_given = case.parallels(ours.values, theirs.values).sum()
        for turned in ours.adjoint(), ours.adjoint().holding(ours.values.T):
            if case.parallels(turned.values, theirs.values).sum() > as_given:
                hint = ": R's holds a vector in each column" * (name != WHOLE)
                case.causes.append(f"{name} transposed{hint}")
                case.actual = case.actual.updated(**{name: turned})
                break


def _component_order(case: Case) -> None:
    layout = layout_of(case.expected)
    matrices = [item for item in case.alike() if item[1].values.ndim == 2]
    for name, ours, theirs in matrices:
        same = case.parallels(ours.values, theirs.values)
        # The half keeps a column that matches nothing in its place, if that is free.
        order = linear_sum_assignment(same.T + np.eye(len(same)) / 2, maximize=True)[1]
        if same[order, np.arange(len(order))].sum() <= np.trace(same):
            continue
        together = (layout.values, *layout.matrices) if layout else ()
        repaired = {
            other: _reordered(table, wanted, order, table.values.ndim - 1)
            for other, table, wanted in case.alike()
            if (other == name or {name, other} <= {*together})
            and table.values.shape[-1] == len(order)
        }
        detail = f"R's order is {listed(order.tolist())}"
        case.undo("components in another order", repaired, detail)
        return


def _row_order(case: Case) -> None:
    rows: dict[str, Table] = {}
    components: dict[str, Table] = {}
    for name, ours, theirs in case.alike():
        if ours.values.ndim > 2:
            continue
        # Magnitudes, so that a flipped component does not hide the order.
        first, second = (
            table.values.real if table.values.ndim == 1 else np.abs(table.values[:, :2])
            for table in (ours, theirs)
        )
        names, wanted = ours.dimnames[0], theirs.dimnames[0]
        if names and wanted and names != wanted and sorted(names) == sorted(set(wanted)):
            order = np.array([names.position(label) for label in wanted])
        elif case.close(first, second):
            continue
        else:
            order = np.empty(len(first), dtype=np.intp)
            order[_ranking(second)] = _ranking(first)
        if case.close(first[order], second):
            is_spectrum = name in ("d", "sdev", "values")
            (components if is_spectrum else rows)[name] = _reordered(ours, theirs, order, 0)
    case.undo("components in another order", components)
    case.undo("rows in another order", rows)


def _ranking(values: NDArray[Any]) -> NDArray[np.intp]:
    return np.argsort(values if values.ndim == 1 else values[:, 0] + np.pi * values[:, -1])


def _reordered(table: Table, wanted: Table, order: NDArray[np.intp], axis: int) -> Table:
    """Names move with their values, unless they are already in R's order."""
    moved = table.take(order, axis)
    return table.holding(moved.values) if table.dimnames[axis] == wanted.dimnames[axis] else moved


def _squares(case: Case) -> None:
    for name, ours, theirs in case.alike():
        values = ours.values
        if (
            values.ndim != 1
            or np.iscomplexobj(values)
            or _known_factor(case, values, theirs.values)
        ):
            continue
        guesses = {
            "variances for standard deviations": np.sqrt(np.abs(values)),
            "standard deviations for variances": values**2,
        }
        for cause, guess in guesses.items():
            if not case.close(values, theirs.values) and (
                case.close(guess, theirs.values) or _known_factor(case, guess, theirs.values)
            ):
                case.undo(cause, {name: ours.holding(guess)})


def _divisor(case: Case) -> None:
    by_cause: dict[tuple[str, str], dict[str, Table]] = {}
    for name, ours, theirs in case.alike():
        if known := _known_factor(case, ours.values, theirs.values):
            factor, what, detail = known
            by_cause.setdefault((what, detail), {})[name] = ours.holding(ours.values / factor)
    for (what, detail), repaired in by_cause.items():
        case.undo(what, repaired, detail)


def _known_factor(
    case: Case, ours: NDArray[Any], theirs: NDArray[Any]
) -> tuple[float, str, str] | None:
    """The factor between two arrays and its cause, if it is one that a divisor gives."""
    ours, theirs = np.abs(ours), np.abs(theirs)
    if not (top := largest(theirs)) or not (ratio := largest(ours) / top) or ratio == 1:
        return None
    if not case.close(ours / ratio, theirs):
        return None
    for n in _sizes(case, ratio, theirs):
        # The error in the ratio must be small beside the effect that it is taken for.
        slack = min(case.closeness, 0.01 / n)
        for power in (0.5, -0.5, 1, -1):
            if abs(ratio / (factor := (1 - 1 / n) ** power) - 1) < slack:
                if "loadings" in case.expected.fields:
                    return factor, "divisor n - 1 for n", f"princomp divides by n, here {n}"
                return factor, "divisor n for n - 1", f"R divides by n - 1, here {n - 1}"
        if abs(ratio / (factor := (n - 1) ** 0.5) - 1) < slack and theirs.ndim == 1 and n > 2:
            return factor, "singular values for standard deviations", "divide by sqrt(n - 1)"
    return None


def _sizes(case: Case, ratio: float, theirs: NDArray[Any]) -> list[int]:
    """The number of observations; or, if it is not known, those that would give this ratio."""
    if (n := case.rows()) is not None:
        return [n] if n > 1 else []
    below = min(ratio, 1 / ratio)
    guesses = [round(1 / (1 - below**power)) for power in (2, 1) if below**power < 1]
    # A half or three quarters is more often something else, and any ratio fits some large n.
    sizes = [n for n in guesses if n > 4 and n**2 * case.closeness < 0.1 and theirs.size > 1]
    return [len(theirs), *sizes] if theirs.ndim == 2 and len(theirs) > 1 else sizes


def _one_sided_flips(case: Case) -> list[str]:
    layout = layout_of(case.expected)
    names = layout.matrices if layout else ()
    if len(names) != 2 or not case.failing.intersection(names):
        return []
    signs = []
    for name in names:
        ours, theirs = case.actual.table(name), case.expected.table(name)
        if not (ours and theirs and ours.values.shape == theirs.values.shape and ours.values.size):
            return []
        signs.append(cosines([(ours.values, theirs.values)]).real)
    count = min(map(len, signs))
    if not np.any(signs[0][:count] * signs[1][:count] < -PARALLEL):
        return []
    return [
        f"a component is flipped in only one of {names[0]} and {names[1]}: flip both or neither"
    ]
