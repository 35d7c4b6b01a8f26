"""Recognising data that was centred or scaled otherwise than R's was."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._verdict.angles import largest
from .._verdict.forms import Record, Table
from .._verdict.layout import Layout, layout_of
from .case import WHOLE, Case

_STEPS = {"center": "centred", "scale": "scaled"}


def plain_standardising(case: Case) -> None:
    """A plain matrix that R centred or scaled."""
    for name, ours, theirs in case.alike():
        values = ours.values
        if (
            name != WHOLE
            or values.ndim != 2
            or len(values) < 3
            or case.close(values, theirs.values)
        ):
            continue
        centred = values - values.mean(axis=0)
        standard = centred / values.std(axis=0, ddof=1)
        if case.close(centred, theirs.values):
            case.undo("not centred", {name: ours.holding(centred)})
        elif case.close(standard, theirs.values):
            cause = "not scaled" if case.close(centred, values) else "not centred and not scaled"
            case.undo(cause, {name: ours.holding(standard)})


def forgotten_by_r(case: Case) -> None:
    """R's complex `prcomp` says that it did not centre or scale, whatever it did."""
    if _is_complex_fit(case.expected) and "sdev" not in case.failing:
        forgotten = {
            name: theirs
            for name in _STEPS
            if isinstance(theirs := case.expected.fields.get(name), Table)
            if theirs.is_flag and case.actual.table(name)
        }
        detail = "R's complex fits forget what they applied and hold FALSE; see docs/differences.md"
        case.undo("a listed difference from R", forgotten, detail)


def _is_complex_fit(fit: Record) -> bool:
    rotation = fit.table("rotation")
    return rotation is not None and np.iscomplexobj(rotation.values)


def standardising_mistakes(case: Case, expected: Record) -> list[str]:
    """The mistakes that cannot be undone. `expected` is R's result with all of its components."""
    layout, rows = layout_of(expected), case.rows()
    if layout is None or not case.failing:
        return []
    causes = [*_by_fields(case.actual, expected, case.failing)]
    if rows is not None and rows > 1:
        causes += _by_spectrum(case.actual, expected, layout, rows, case.closeness)
    if "u" in case.failing:
        causes += _by_singular_vectors(case.actual, expected)
    # The first evidence for each mistake is enough.
    return list({cause.partition(":")[0]: cause for cause in reversed(causes)}.values())[::-1]


def _by_fields(actual: Record, expected: Record, failing: set[str]) -> Iterator[str]:
    for name, done in _STEPS.items():
        ours, theirs = actual.fields.get(name), expected.fields.get(name)
        if name in failing and isinstance(ours, Table) and isinstance(theirs, Table):
            # princomp says that it did not scale with a vector of ones.
            ours_used, theirs_used = (
                not table.is_flag and (name == "center" or bool(np.any(table.values != 1)))
                for table in (ours, theirs)
            )
            if theirs_used and not ours_used:
                yield f"not {done}: R's data was, and this was not"
            # The FALSE in a complex fit of R's is no evidence.
            elif ours_used and not theirs_used and not _is_complex_fit(expected):
                yield f"{done}, and R's data was not"


def _by_spectrum(
    actual: Record, expected: Record, layout: Layout, rows: int, closeness: float
) -> Iterator[str]:
    """Rebuild R's cross-product, undo its centring or scaling, and see if that gives our values."""
    ours, sdev = actual.table(layout.values), expected.table(layout.values)
    axes, center, scale = map(expected.table, (layout.vectors[0], "center", "scale"))
    if not (ours and sdev and axes and axes.values.shape[1:] == sdev.values.shape):
        return
    count = min(len(ours.values), len(sdev.values))
    values, variables = np.abs(ours.values[:count]), axes.values.shape[:1]
    if _proportional(values, sdev.values[:count], closeness):
        return
    spread = scale.values if scale and scale.values.shape == variables else 1
    centred = sdev.values[:, None] * axes.values.conj().T * spread
    # Keyed by the steps left out. Data that is not centred can still be scaled, in two ways.
    options: dict[tuple[str, ...], NDArray[Any]] = {("scaled",): centred}
    if center and center.values.shape == variables:
        divisor = rows if layout.power else rows - 1
        raw = np.vstack([centred, np.sqrt(rows / divisor) * center.values])
        options[("centred", "scaled") if np.any(spread != 1) else ("centred",)] = raw
        options["centred", "by sd"] = raw / spread
        options["centred", "by rms"] = raw / np.linalg.norm(raw, axis=0)
    for omitted, factor in options.items():
        if not np.isfinite(factor).all():
            continue
        predicted = np.linalg.svd(factor, compute_uv=False)[:count]
        if any(_proportional(guess, predicted, closeness) for guess in (values, np.sqrt(values))):
            for done in _STEPS.values():
                if done in omitted:
                    yield f"not {done}: these are the components of R's data before it was {done}"
            return


def _proportional(ours: NDArray[Any], theirs: NDArray[Any], closeness: float) -> bool:
    if ours.shape != theirs.shape or len(ours) < 2:
        return False
    return bool(np.all(np.abs(ours / largest(ours) - theirs / largest(theirs)) <= closeness))


def _by_singular_vectors(actual: Record, expected: Record) -> Iterator[str]:
    """An svd keeps no record of `scale`, but the matrix that it multiplies out to shows it."""
    ours, theirs = _column_moments(actual), _column_moments(expected)
    if ours is None or theirs is None:
        return
    (our_means, our_sds), (their_means, their_sds) = ours, theirs
    if (
        np.all(np.isfinite(their_sds) & (their_means < 1e-6 * their_sds))
        and np.median(our_means / our_sds) > 1e-3
    ):
        yield "not centred: the columns of R's matrix have mean 0, and these do not"
    if np.allclose(their_sds, 1) and np.median(np.abs(our_sds - 1)) > 0.1:
        yield "not scaled: the columns of R's matrix have standard deviation 1, and these do not"


def _column_moments(svd: Record) -> tuple[NDArray[Any], NDArray[Any]] | None:
    d, u, v = map(svd.table, "duv")
    if not (d and u and v and u.values.shape[1:] == v.values.shape[1:] == d.values.shape):
        return None
    weights = d.values[:, None] * v.values.conj().T
    matrix = u.values @ weights
    # An svd that is merely wrong somewhere has no such story to tell.
    is_svd = np.allclose(u.values.conj().T @ u.values, np.eye(len(weights)), atol=1e-3)
    if not is_svd or len(matrix) < 3:
        return None
    return np.abs(matrix.mean(axis=0)), matrix.std(axis=0, ddof=1)
