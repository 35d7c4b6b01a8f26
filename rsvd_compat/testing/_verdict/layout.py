"""Which fields of a decomposition hold its values, its vectors and its scores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .forms import Record, Table


class Layout(NamedTuple):
    values: str
    vectors: tuple[str, ...]
    scores: str | None = None
    # The vectors are eigenvectors for `values ** power`. With 0 they are singular vectors.
    power: int = 0

    @property
    def matrices(self) -> tuple[str, ...]:
        """The fields that have a column for each component, and share its sign."""
        return (*self.vectors, self.scores) if self.scores else self.vectors


_LAYOUTS = (
    Layout("sdev", ("loadings",), "scores", power=2),
    Layout("sdev", ("rotation",), "x"),
    Layout("d", ("v", "u")),
    Layout("values", ("vectors",), power=1),
)


def layout_of(record: Record) -> Layout | None:
    """The layout of an svd, prcomp, princomp or eigen result, or of some of its fields."""
    for layout in _LAYOUTS:
        vectors = [record.table(name) for name in layout.vectors]
        scores = record.table(layout.scores)
        if record.table(layout.values) and scores and scores.values.ndim == 2:
            return layout
        if any(table and _may_be_vectors(table, record.is_result) for table in vectors):
            return layout
    # The values may have been picked out alone, and are then known by their name and their order.
    for layout in _LAYOUTS[1:]:
        table = record.table(layout.values)
        if table and table.values.ndim == 1 and (record.is_result or layout.values != "values"):
            sizes = np.abs(table.values)
            if record.is_result or np.all(sizes[1:] <= sizes[:-1]):
                return layout
    return None


def _may_be_vectors(table: Table, in_result: bool) -> bool:
    """Whether these may be unit vectors, or some rows of them: any matrix can be called `v`."""
    if table.values.ndim != 2 or in_result:
        return table.values.ndim == 2
    lengths = np.linalg.norm(np.nan_to_num(table.values), axis=0)
    are_whole = np.allclose(lengths, 1, rtol=1e-6)
    is_symmetric = np.array_equal(table.values, table.values.T)
    # Rounding, as for a printed table, can make them a little longer.
    may_be_rows = np.all(lengths < 1.05) and np.any(table.values.real < 0) and not is_symmetric
    return bool(are_whole or may_be_rows)


def is_truncated(fit: Record, layout: Layout) -> bool:
    """Whether a result has only the first of its values, as with `truncated=True` or irlba."""
    if layout.values != "d":
        return "totalvar" in fit.fields
    d, shapes = fit.table("d"), [t.values.shape for name in "uv" if (t := fit.table(name))]
    if d is None or not shapes or any(len(shape) != 2 for shape in shapes):
        return False
    lengths, widths = zip(*shapes, strict=True)
    return bool(max(widths) == d.values.size < min(lengths))


def in_step(actual: Record, expected: Record) -> tuple[Record, Record]:
    """Both sides with the same field names and number of components.

    They may differ if one side is another library's result, or is truncated and the other not.
    """
    layout = layout_of(expected)
    if layout is None:
        return actual, expected
    ours, theirs = dict(actual.fields), dict(expected.fields)
    names: tuple[str, ...] = ()
    if actual.any_count or expected.any_count:
        if "loadings" in theirs and "rotation" in ours:
            ours["loadings"] = ours.pop("rotation")
        names = tuple(name for name in (layout.values, *layout.vectors) if name != "d")
    if _one_is_truncated(actual, expected, layout):
        names = (layout.values, "importance", *layout.matrices)
        for fields, fit in (ours, actual), (theirs, expected):
            if "totalvar" not in fields and (sdev := fit.table("sdev")):
                fields["totalvar"] = Table(np.sum(sdev.values**2).reshape(1), (None,))
    if not names:
        return actual, expected
    actual = replace(actual, fields=ours)
    for name in names:
        first, second = actual.table(name), expected.table(name)
        if first and second:
            common = slice(min(first.values.shape[-1], second.values.shape[-1]))
            ours[name] = first.take(common, first.values.ndim - 1)
            theirs[name] = second.take(common, second.values.ndim - 1)
    return actual, replace(expected, fields=theirs, uncut=expected.uncut or expected)


def _one_is_truncated(actual: Record, expected: Record, layout: Layout) -> bool:
    ours, theirs = actual.table(layout.values), expected.table(layout.values)
    if not (ours and theirs):
        return False
    if layout.values != "d":
        return is_truncated(actual, layout) != is_truncated(expected, layout)
    # A dict has no way to say that it is truncated, and may as well have lost a value.
    if ours.values.size < theirs.values.size:
        return actual.is_result and is_truncated(actual, layout)
    return ours.values.size > theirs.values.size and is_truncated(expected, layout)
