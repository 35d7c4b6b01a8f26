"""Arithmetic between a matrix and one row or column, arranged for a long inner loop."""

import numpy as np

from .arrays import Array

# These affect only speed. Up to this many values, rearranging costs more than it saves.
_SMALL = 4096
# NumPy pays for each row that it starts, so shorter rows than this are joined into long ones.
_SHORT_ROW = 48
_ROWS_AT_ONCE = 64


def broadcast(operation: np.ufunc, values: Array, factor: Array, out: Array | None = None) -> Array:
    """`operation(values, factor)`; if `out` is given, into it and in its precision."""
    if out is None:
        if values.size <= _SMALL:
            return operation(values, factor)  # type: ignore[no-any-return]
        out = np.empty_like(values, np.result_type(values, factor))
    if out.size > _SMALL and out.ndim == 2:
        count, width = out.shape
        factor = np.atleast_2d(factor)
        if out.strides[0] < out.strides[1]:
            operation(values.T, factor.T, out=out.T, dtype=out.dtype, casting="unsafe")
            return out
        by_rows = values.flags.c_contiguous and out.flags.c_contiguous
        if by_rows and len(factor) == 1 and width < _SHORT_ROW:
            joined, long = count - count % _ROWS_AT_ONCE, (-1, _ROWS_AT_ONCE * width)
            repeated = factor.repeat(_ROWS_AT_ONCE, axis=0).reshape(long)
            broadcast(
                operation, values[:joined].reshape(long), repeated, out[:joined].reshape(long)
            )
            broadcast(operation, values[joined:], factor, out[joined:])
            return out
    operation(values, factor, out=out, dtype=out.dtype, casting="unsafe")
    return out


def subtract(values: Array, shift: Array | None, out: Array) -> None:
    """`out = values - shift`; a copy if there is no shift."""
    if shift is None:
        np.copyto(out, values, casting="unsafe")
    else:
        broadcast(np.subtract, values, shift, out)


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """`a + b`, and exactly what its rounding lost (Knuth, TAOCP volume 2, section 4.2.2)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)
