"""Covariances with R's last bits, on which some signs of their eigenvectors depend."""

import numpy as np

from ..arrays import REAL, Array, Reals


def sample_covariances(x: Reals, y: Reals | None) -> tuple[Reals, Reals, Reals]:
    """R's `cov(x, y)`, in long doubles, and the variances of `x` and of `y`."""
    left = _centred(x)
    right = left if y is None else _centred(y)
    sums = [left.dot(right.T), *(np.einsum("ij,ij->i", a, a) for a in (left, right))]
    values, x_variance, y_variance = ((total / (len(x) - 1)).astype(REAL) for total in sums)
    return values, x_variance, y_variance


def _centred(x: Reals) -> Array:
    """A row for each column, less its mean, which R refines once and then rounds to a double."""
    columns = x.T.astype(np.longdouble, order="C")
    mean = np.add.reduce(columns, axis=1, keepdims=True) / len(x)
    mean += np.add.reduce(columns - mean, axis=1, keepdims=True) / len(x)
    columns -= mean.astype(REAL)
    return columns


def princomp_covariances(x: Reals) -> Reals:
    """Those with divisor `n`. R weights rows by `1 / n`, removes the bias, and puts it back."""
    weights = np.full((len(x), 1), 1 / len(x))

    def total(terms: Reals) -> Array:
        return terms.cumsum(axis=0, dtype=np.longdouble)[-1:].astype(REAL)

    centred = np.sqrt(weights) * (x - total(weights * x))
    cross = (centred[:, :, None] * centred[:, None, :]).cumsum(axis=0)[-1]
    return np.asarray(cross / (1 - total(weights * weights)) * (1 - 1 / len(x)))
