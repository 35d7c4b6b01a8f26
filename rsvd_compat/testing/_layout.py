"""Which fields of a decomposition hold its values, its vectors and its scores."""

from dataclasses import replace
from typing import NamedTuple

from ._operands import Record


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
        if record.table(layout.values) and record.table(layout.scores):
            return layout
        if any(table and table.values.ndim == 2 for table in vectors):
            return layout
    return None


def in_step(actual: Record, expected: Record) -> tuple[Record, Record]:
    """Both sides with the same field names and number of components, if one is a library's."""
    layout = layout_of(expected)
    if layout is None or not (actual.any_count or expected.any_count):
        return actual, expected
    ours, theirs = dict(actual.fields), dict(expected.fields)
    if "loadings" in theirs and "rotation" in ours:
        ours["loadings"] = ours.pop("rotation")
    actual = replace(actual, fields=ours)
    for name in (layout.values, *layout.vectors):
        first, second = actual.table(name), expected.table(name)
        if name != "d" and first and second:
            common = slice(min(first.values.shape[-1], second.values.shape[-1]))
            ours[name] = first.take(common, first.values.ndim - 1)
            theirs[name] = second.take(common, second.values.ndim - 1)
    all_values = expected.all_values or expected.table(layout.values)
    return replace(actual, fields=ours), replace(expected, fields=theirs, all_values=all_values)
