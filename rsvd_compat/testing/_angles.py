"""The angles between the columns of two matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._findings import largest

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
        ours, theirs = map(tamed, pair)
        lengths = np.sqrt(_inner(ours, ours).real * _inner(theirs, theirs).real)
        width = len(lengths)
        total[:width] += _inner(ours, theirs) / np.where(lengths > 0, lengths, 1)
        seen[:width] += lengths > 0
    total /= np.maximum(seen, 1)
    return total if any(np.iscomplexobj(side) for pair in matrices for side in pair) else total.real


def _inner(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    products: NDArray[Any] = np.einsum("ij,ij->j", first.conj(), second)
    return products


def tamed(matrix: NDArray[Any]) -> NDArray[Any]:
    """The matrix up to a factor in each column, made safe to square and sum."""
    squares = _inner(matrix, matrix).real
    if np.all((squares > 1e-100) & (squares < 1e100)):
        return matrix
    finite = np.where(np.isfinite(matrix), matrix, 0)
    top = largest(finite, axis=0)
    scaled: NDArray[Any] = finite / np.where(top > 0, top, 1)
    return scaled
