"""A source's values centred and scaled, block by block, with no copy of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .blas import column_sums, multiply
from .blocks import BLOCK_ELEMENTS, ArraySource, LocalSource, Output, Source, rows_of


@dataclass(frozen=True)
class View:
    """`(x - center) / scale`, where each is one row or one column of numbers, or None."""

    center: Array | None = None
    scale: Array | None = None
    summed: bool = False
    """Whether the last column is replaced by the sum of all columns."""

    @classmethod
    def of_columns(cls, center: Array | None, scale: Array | None) -> "View":
        return cls(*(None if v is None else v[None, :] for v in (center, scale)))  # type: ignore[arg-type]

    def transposed(self) -> "View":
        return View(*(None if v is None else v.T for v in (self.center, self.scale)))  # type: ignore[arg-type]

    def blocks(self, piece: LocalSource, start: int) -> Iterator[tuple[slice, Array]]:
        """The blocks of a piece whose first row is row `start` of the matrix."""
        for rows, block in piece.blocks(rows_of(self.center, start, None)):
            yield rows, self._finish(block, start + rows.start)

    def of_head(self, head: Array) -> Array:
        """The view of a matrix's first rows, in new memory."""
        return self._finish(ArraySource(head).copy(rows_of(self.center, 0, len(head))), 0)

    def whole(self, source: Source) -> Output:
        """The view of all rows, in new memory."""

        def write(piece: LocalSource, start: int, out: Array) -> None:
            for rows, block in self.blocks(piece, start):
                out[rows] = block

        if source.size <= BLOCK_ELEMENTS and isinstance(source, LocalSource):
            return ArraySource(self._finish(source.copy(self.center), 0))
        return source.fill(write, source.shape[1], source.dtype)

    def times(
        self, source: Source, weights: Array, head: Array | None = None, reuse: bool = False
    ) -> Output:
        """The view of all rows times `weights`, with `head` added to the first rows."""
        view = self
        if self.scale is not None and len(self.scale) == 1:
            # Dividing the weights is the same and cheaper, unless it overflows.
            divided = weights / self.scale.T
            if np.isfinite(divided).all():
                view, weights = View(self.center), divided

        def write(piece: LocalSource, start: int, out: Array) -> None:
            for rows, block in view.blocks(piece, start):
                multiply(block, weights, out[rows])
            if head is not None and start < len(head):
                out[: len(head) - start] += head[start : start + len(out)]

        return source.fill(write, weights.shape[1], np.result_type(source.dtype, weights), reuse)

    def _finish(self, block: Array, start: int) -> Array:
        if self.scale is not None:
            block /= rows_of(self.scale, start, start + len(block))
        if self.summed:
            block[:, -1] = column_sums(block.T)
        return block
