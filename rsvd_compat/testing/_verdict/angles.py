"""The sizes of columns, and the angles between them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Two vectors are the same one, flipped or not, if their cosine is above this.
PARALLEL = 0.99


def phases(products: NDArray[Any]) -> NDArray[Any]:
    """The sign, or for complex numbers the phase, of each inner product; 1 where it has none."""
    usable = np.isfinite(products) & (products != 0)
    products = np.where(usable, products, 1)
    unit: NDArray[Any] = products / np.abs(products)
    return unit


def cosines(matrices: list[tuple[NDArray[Any], NDArray[Any]]]) -> NDArray[Any]:
    """For each column, the mean cosine between the actual and expected matrices that have it."""
    count = max(theirs.shape[1] for _, theirs in matrices)
    total, seen = np.zeros(count, dtype=complex), np.zeros(count)
    for pair in matrices:
        ours, theirs = map(rescaled, pair)
        lengths = np.sqrt(_inner(ours, ours).real * _inner(theirs, theirs).real)
        width = len(lengths)
        total[:width] += _inner(ours, theirs) / np.where(lengths > 0, lengths, 1)
        seen[:width] += lengths > 0
    total /= np.maximum(seen, 1)
    return total if any(np.iscomplexobj(side) for pair in matrices for side in pair) else total.real


def _inner(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    products: NDArray[Any] = np.einsum("ij,ij->j", first.conj(), second)
    return products


def rescaled(matrix: NDArray[Any]) -> NDArray[Any]:
    """The matrix up to a factor in each column, made safe to square and sum."""
    squares = _inner(matrix, matrix).real
    if np.all((squares > 1e-100) & (squares < 1e100)):
        return matrix
    finite = np.where(np.isfinite(matrix), matrix, 0)
    top = largest(finite, axis=0)
    scaled: NDArray[Any] = finite / np.where(top > 0, top, 1)
    return scaled


def largest(values: NDArray[Any], axis: int | None = None) -> Any:
    """The largest finite magnitude, or zero."""
    sizes = np.abs(values)
    top = sizes.max(axis=axis, initial=0.0)
    if np.isfinite(top).all():
        return top
    return sizes.max(axis=axis, initial=0.0, where=np.isfinite(sizes))


def are_orthogonal(matrix: NDArray[Any], cosine: float) -> bool:
    """Whether there are two or more columns, none zero, and no two have a larger `cosine`."""
    if matrix.ndim != 2 or not 2 <= matrix.shape[1] <= len(matrix):
        return False
    # The first two settle most cases, for far less work.
    if matrix.shape[1] > 2 and not are_orthogonal(matrix[:, :2], cosine):
        return False
    matrix = rescaled(np.nan_to_num(matrix))
    products = np.abs(matrix.conj().T @ matrix)
    lengths = np.sqrt(products.diagonal())
    return bool(np.all(products / np.outer(lengths, lengths) - np.eye(len(lengths)) <= cosine))
