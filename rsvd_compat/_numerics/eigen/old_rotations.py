"""R's signs from a LAPACK whose plane rotations are those from before version 3.10.

Since then a rotation's cosine is never negative. Before, it could be, which negates eigenvectors of
Hermitian matrices and complex ones of real matrices. MKL's eigensolvers still rotate that way.
"""

from functools import cache
from math import copysign, hypot
from sys import float_info

import numpy as np

from ..arrays import EPS, Reals
from ..lapack.bindings import call, integers, lapack
from ..reference.qr_iteration import rotation
from ..scaling import column_norms


@cache
def has_old_rotations() -> bool:
    """Found by trying `dsteqr`, since MKL exports a newer `dlartg` than it uses."""
    diagonal, off_diagonal = np.sin(np.arange(1.0, 17) ** 2).reshape(2, 8)
    vectors = np.empty((8, 8), order="F")
    lapack("dsteqr", "I", 8, diagonal.copy(), off_diagonal.copy(), vectors, np.empty(16))
    return bool((dsteqr_signs(diagonal, off_diagonal, vectors) < 0).any())


def dsteqr_signs(diagonal: Reals, off_diagonal: Reals, vectors: Reals) -> Reals:
    """The signs that make these eigenvectors, by increasing value, the reference `dsteqr`'s.

    The implicit QL iteration is repeated, and its rotations are applied to a single row. That
    leaves the row's products with the reference's vectors, at a cost that is only quadratic.
    """
    probe = np.sin(np.arange(1.0, len(diagonal) + 1) ** 2)  # Fixed, and like no data.
    sizes = np.sqrt(np.abs(diagonal))
    splits = np.flatnonzero(np.abs(off_diagonal[:-1]) <= sizes[:-1] * sizes[1:] * EPS) + 1
    values, products = [], []
    for block in np.split(np.array([diagonal, off_diagonal, probe]), splits, axis=1):
        d, e, row = block.tolist()
        way = -1 if abs(d[-1]) < abs(d[0]) else 1  # Values converge at the smaller end first.
        d, row = d[::way], row[::way]
        _iterate(d, [*e[:-1][::way], 0.0], row, way)
        values += d
        products += row
    return np.where(np.take(products, np.argsort(values)) * (probe @ vectors) < 0, -1.0, 1.0)


def _iterate(d: list[float], e: list[float], row: list[float], way: int) -> None:
    """Diagonalise one block in place. `way` is -1 if it has been reversed."""
    top = 0
    while top < len(d):
        end = top
        while e[end] and e[end] ** 2 > EPS**2 * abs(d[end]) * abs(d[end + 1]) + float_info.min:
            end += 1
        e[end] = 0.0
        if end > top + 1:
            _sweep(d, e, row, top, end)
            continue
        if end > top:
            i, j = (top, end)[::way]
            found = np.zeros((4, 1))
            call("dlaev2", d[i], e[top], d[j], *found)
            d[i], d[j], cosine, sine = found[:, 0].tolist()
            row[i], row[j] = cosine * row[i] + sine * row[j], cosine * row[j] - sine * row[i]
        top = end + 1


def _sweep(d: list[float], e: list[float], row: list[float], top: int, end: int) -> None:
    """One QL step with Wilkinson's shift (Bowdler, Martin, Reinsch and Wilkinson, 1968)."""
    g = (d[top + 1] - d[top]) / (2 * e[top])
    g = d[end] - d[top] + e[top] / (g + copysign(hypot(g, 1.0), g))
    cosine, sine, change = 1.0, 1.0, 0.0
    for i in reversed(range(top, end)):
        beside = cosine * e[i]
        cosine, sine, e[i + 1] = rotation(g, sine * e[i])
        g = d[i + 1] - change
        r = (d[i] - g) * sine + 2 * cosine * beside
        change = sine * r
        d[i + 1], g = g + change, cosine * r - beside
        left, right = row[i], row[i + 1]
        row[i], row[i + 1] = cosine * left - sine * right, cosine * right + sine * left
    d[top], e[top], e[end] = d[top] - change, g, 0.0


def stepwise_dgeev(a: Reals) -> tuple[Reals, Reals, Reals, int]:
    """The steps of `dgeev`. Gives real and imaginary parts, packed vectors, and LAPACK's `info`."""
    order, a = len(a), a.copy("F")
    real, imaginary, scales, taus = np.zeros((4, order))
    bounds = integers(2)
    work = np.empty(64 * (order + 65))  # Enough for LAPACK's largest blocks, of 64 columns.
    lapack("dgebal", "B", order, a, bounds[:1], bounds[1:], scales)
    active = (order, *bounds.tolist())
    lapack("dgehrd", *active, a, taus, work, len(work))
    vectors = a.copy("F")
    lapack("dorghr", *active, vectors, taus, work, len(work))
    if info := lapack("dhseqr", "S", "V", *active, a, real, imaginary, vectors, work, len(work)):
        return real, imaginary, vectors, info
    count = integers(1)
    lapack("dtrevc", "R", "B", integers(order), order, a, vectors, vectors, order, count, work)
    lapack("dgebak", "B", "R", *active, scales, order, vectors)
    norms, firsts = column_norms(vectors), np.flatnonzero(imaginary > 0)
    norms[firsts] = norms[firsts + 1] = np.hypot(norms[firsts], norms[firsts + 1])
    vectors /= norms
    for first in firsts:  # Each complex vector is turned so that its largest entry is real.
        pair = vectors[:, first : first + 2]
        largest = (pair * pair).sum(axis=1).argmax()
        cosine, sine, _ = rotation(*pair[largest])
        pair[:] = pair @ [[cosine, -sine], [sine, cosine]]
        pair[largest, 1] = 0.0
    return real, imaginary, vectors, 0
