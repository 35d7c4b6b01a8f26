"""The signs that Householder reflections give to a series of orthonormal vectors.

Reflection j gives its vector the sign opposite to a pivot: entry j, after the earlier reflections.
The pivots follow from the vectors' first entries alone, by an LU factorisation (Ballard, Demmel,
Grigori, Jacquelin, Knight and Nguyen 2015, "Reconstructing Householder vectors from TSQR").
"""

import numpy as np

from ...arrays import EPS, Array, Reals, is_negative_zero

# In standard deviations of a pivot's error.
_MARGIN = 5.0
# An eigenvalue of a cross-product with a unit diagonal is noise below this.
_NULL = 1e3 * EPS


class Reflections:
    """The reflections of vectors of this `length`, whose first entries are the columns of `top`.

    `errors` bounds how far each vector may be from R's. The first `unreflected` are unit vectors
    already, which LAPACK leaves as they are.
    """

    def __init__(self, top: Reals, errors: Reals, length: int, unreflected: int = 0) -> None:
        self._a, self._unreflected = np.array(top), unreflected
        self.signs = np.where(top.diagonal() < 0, -1.0, 1.0)
        self.is_doubtful = np.zeros(len(top), bool)
        """Whether other rounding errors could give each vector the opposite sign."""
        # A row that starts with zeros is untouched by earlier reflections, so its zero is exact.
        self._is_zero: Array = ~np.asarray(np.tril(top).any(axis=1))
        self._entry_variances = errors**2 * np.maximum(np.square(top).mean(axis=0), 1 / length)
        self._variances = self._entry_variances.copy()

    def reflect(self, j: int, given_sign: float = 1.0, is_doubtful: bool = False) -> None:
        """Take the next vector. LAPACK meets it with `given_sign`, which a zero pivot reverses."""
        if j < self._unreflected:
            return
        a = self._a
        pivot, row, column = a[j, j], a[j, j + 1 :], a[j + 1 :, j]
        if self._is_zero[j]:
            self.signs[j] = -given_sign
        else:
            self.signs[j] = 1.0 if pivot < 0 else -1.0
            # With a pivot of 1, rounding decides whether there is anything to reflect.
            room = min(abs(pivot), 1 - abs(pivot) - 8 * EPS)
            is_doubtful = room <= _MARGIN * self._variances[j] ** 0.5
        self.is_doubtful[j] = is_doubtful
        self._variances[j + 1 :] += row**2 * (self._entry_variances[j] + is_doubtful * column**2)
        a[j + 1 :, j + 1 :] -= np.outer(column / (pivot - self.signs[j]), row)


def reflect_by_turns(rows: Reflections, columns: Reflections) -> None:
    """As `dgebrd` does: each vector is the matrix times the one before, with that one's sign."""
    for j in range(len(rows.signs)):
        columns.reflect(j, rows.signs[j - 1], rows.is_doubtful[j - 1])
        rows.reflect(j, columns.signs[j], columns.is_doubtful[j])


def in_qr_basis(
    head: Reals, gram: Reals, top: Reals, inner_products: Reals, length: int
) -> tuple[Reals, Reals, Array]:
    """The first entries of `q.T @ vectors`, for the `q` of a tall matrix's Householder QR.

    They depend on as many of its first columns, given as their top square `head` and the
    cross-product `gram` of their other rows. The vectors are given as their own `top` square, and
    their `inner_products` with those columns. Also returns a bound on the error of each column of
    `q`, and whether its sign is doubtful.
    """
    count = len(head)
    # A few rows with the same inner products stand for all those below the top.
    norms = np.sqrt(gram.diagonal())
    divisors = np.where(norms > 0, norms, np.inf)[:, None]
    values, vectors = np.linalg.eigh(gram / divisors / divisors.T)
    roots, basis = np.sqrt(values[values > _NULL, None]), vectors.T[values > _NULL]
    columns = np.vstack([head, roots * basis * norms])
    below = basis.dot((inner_products - head.T.dot(top)) / divisors) / roots
    q, r = np.linalg.qr(columns)

    # Through a cross-product, a column's error is the square of its dependence on earlier ones.
    squares = np.square(columns).sum(axis=0)
    remainders = np.maximum(np.square(r.diagonal()), _NULL * squares)
    growth = np.divide(squares, remainders, out=np.zeros(count), where=squares > 0)
    errors = _NULL * np.maximum.accumulate(growth)
    reflections = Reflections(q[:count], errors, length)
    for j in range(count):
        reflections.reflect(j)
    is_minus_zero = is_negative_zero(head.diagonal())  # MKL takes it for +0.
    is_doubtful = (reflections.is_doubtful | is_minus_zero) & (squares > 0)
    return q.T.dot(np.vstack([top, below])), errors, is_doubtful
