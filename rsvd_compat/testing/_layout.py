"""Which fields of a decomposition hold its values, its vectors and its scores."""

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
