"""R's `cov` and `cor`."""

from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from .._model.arguments import choice, flag
from .._model.coerce import Matrix, as_real_matrix, name_column, name_columns
from .._model.diagnose import r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.missing import NA
from .._model.named import NamedArray, named
from .._numerics.arrays import REAL, Array, Reals
from .._numerics.reference.pairwise import are_pairs_replayed, replay_pairs
from .._numerics.scaling import R_SQUARABLE, within
from .._numerics.sources.base import ArraySource
from .._numerics.sources.memory import check_fits_in_memory
from .._numerics.stats.covariance import Covariance
from .._numerics.stats.kendall import kendall
from .._numerics.stats.pairwise import pairwise_pearson
from .._numerics.stats.pearson import pearson
from .._numerics.stats.ranks import spearman

Association: TypeAlias = NamedArray | Any
"""A matrix, or a float for two vectors; `Any` spares callers from narrowing the type."""

Use = Literal["everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs"]
Method = Literal["pearson", "kendall", "spearman"]

_USES = get_args(Use)
_BY_PAIRS = {"pearson": pairwise_pearson, "kendall": kendall, "spearman": spearman}
_WAY_OUT = 'use="complete.obs" drops incomplete rows'


def cov(
    x: object,
    y: object = None,
    use: Use = "everything",
    method: Method = "pearson",
    *,
    exact_signs: bool = True,
) -> Association:
    """The covariances of the columns of `x` with those of `y`, with divisor `n - 1`.

    Parameters
    ----------
    x, y : matrix, data frame or vector
        Observations in rows. Without `y`, the columns of `x` are compared with each other.
    use : str
        What to do about missing values. As in R, any unambiguous beginning of these will do,
        though a type checker asks for the whole.

        - "everything": a column that has one gets NA.
        - "all.obs": raise an error.
        - "complete.obs": drop the rows that have one, and raise an error if none is left.
        - "na.or.complete": the same, but with NA for an answer if none is left.
        - "pairwise.complete.obs": for each pair of columns, use the rows that both have. As in
          R, `cov` offers this for Pearson's method only.
    method : {"pearson", "kendall", "spearman"}
        May be shortened too.
    exact_signs : bool
        Some signs in `eigen` of the result depend on its last bits. By default those are R's, for
        up to 131,072 rows of up to 128 columns, and fewer by pairs. That takes about as long as R
        does, and ten times more on Windows and ARM, where NumPy lacks R's long double. False gives
        values as accurate, many times sooner.

    Returns
    -------
    NamedArray or float
        A row for each column of `x` and a column for each of `y`; a number for two vectors.

    Examples
    --------
    >>> from rsvd_compat import datasets
    >>> cov(datasets.load("USArrests")[["Murder", "Rape"]])
             Murder     Rape
    Murder 18.97047 22.99141
    Rape   22.99141 87.72916
    """
    return _associate(x, y, use, method, exact_signs, correlate=False)


def cor(
    x: object,
    y: object = None,
    use: Use = "everything",
    method: Method = "pearson",
    *,
    exact_signs: bool = True,
) -> Association:
    """The correlations of the columns of `x` with those of `y`.

    The arguments and the result are as in `cov`. A constant column gets NA and a warning. Kendall's
    coefficient is tau-b.

    Examples
    --------
    >>> round(cor([1, 2, 3, 4], [1, 3, 2, 4], method="kendall"), 4)
    0.6667
    >>> cor([[1, 2], [2, None], [4, 1]])
         [,1] [,2]
    [1,]    1   NA
    [2,]   NA    1
    """
    return _associate(x, y, use, method, exact_signs, correlate=True)


def _associate(
    x: object, y: object, use: str, method: str, exact_signs: bool, *, correlate: bool
) -> Association:
    exact_signs = flag(exact_signs, "exact_signs")
    use = choice(use, _USES, "invalid 'use' argument")
    method = choice(
        method, tuple(_BY_PAIRS), "'arg' should be one of “pearson”, “kendall”, “spearman”"
    )
    left = None if x is None else _numbers(x, "x", correlate)
    right = None if y is None else _numbers(y, "y", correlate)
    if left is None or (left.is_vector and right is None):
        raise RError("supply both 'x' and 'y' or a matrix-like 'x'")
    with r_errors(left):
        if right:
            left.source.pair_with(right.source)
        if right or method != "pearson" or use != "everything":
            for matrix in filter(None, (left, right)):
                matrix.source.count_rows()
        _check_sizes(left, right, use, method, correlate)
        check_fits_in_memory(
            (left.shape[1], (right or left).shape[1]), REAL, "the result", copies=2
        )
        if use == "pairwise.complete.obs":
            values = _pairwise(left, right, method, correlate, exact_signs)
        elif use in ("complete.obs", "na.or.complete"):
            complete = _complete_rows(left, right, required=use == "complete.obs")
            values = _all_rows(*complete, method, correlate, exact_signs, missing_allowed=True)
        else:
            values = _all_rows(
                left, right, method, correlate, exact_signs, missing_allowed=use == "everything"
            )
    if left.is_vector and right and right.is_vector:
        return values.item()
    return named(values, left.colnames, (right or left).colnames)


def _numbers(value: object, name: str, correlate: bool) -> Matrix:
    complaint = (
        f"'{name}' must be numeric"
        if correlate
        else f"is.numeric({name}) || is.logical({name}) is not TRUE"
    )
    return as_real_matrix(value, name, complaint)


def _check_sizes(x: Matrix, y: Matrix | None, use: str, method: str, correlate: bool) -> None:
    ranks_by_pair = use == "pairwise.complete.obs" and method != "pearson"
    if ranks_by_pair and not correlate:
        raise RError(f"cannot handle 'pairwise.complete.obs': with method {method!r} only cor can")
    if ranks_by_pair and y and not (x.source.size and y.source.size):
        raise RError("both 'x' and 'y' must be non-empty")
    if y and x.shape[0] != y.shape[0]:
        raise RError(f"incompatible dimensions: 'x' has {x.shape[0]} rows and 'y' has {y.shape[0]}")
    needs_values = use in ("all.obs", "pairwise.complete.obs") and not (
        ranks_by_pair and x.shape[1]
    )
    if needs_values and not x.source.size:
        raise RError(f"'x' is empty: it is {x.shape[0]} x {x.shape[1]}")


def _complete_rows(x: Matrix, y: Matrix | None, required: bool) -> tuple[Matrix, Matrix | None]:
    arrays = [matrix.dense() for matrix in (x, y) if matrix]
    keep = np.ones(x.shape[0], bool)
    for a in arrays:  # NumPy is slow along short rows, so each order has its own way.
        if a.flags.c_contiguous:
            keep[np.flatnonzero(np.isnan(a)) // max(a.shape[1], 1)] = False
        else:
            keep &= ~np.isnan(a).any(axis=1)
    if required and not (keep.any() and x.source.size):
        empty = [
            name_columns(matrix.colnames, np.flatnonzero(is_empty).tolist())
            for matrix, a in zip(filter(None, (x, y)), arrays, strict=True)
            if (is_empty := np.isnan(a).all(axis=0)).any()
        ]
        cause = (
            f"there are no values in {empty[0]}" if empty else "no row is free of missing values"
        )
        raise RError(f"no complete element pairs: {cause}")
    if not keep.all():
        arrays = [
            a.compress(keep, 0) if a.flags.c_contiguous else a.T.compress(keep, 1).T for a in arrays
        ]
    return replace(x, source=ArraySource(arrays[0])), y and replace(
        y, source=ArraySource(arrays[1])
    )


def _all_rows(
    x: Matrix,
    y: Matrix | None,
    method: str,
    correlate: bool,
    exact_signs: bool,
    missing_allowed: bool,
) -> Reals:
    """The answer when every pair of columns uses every row."""
    shape = (x.shape[1], (y or x).shape[1])
    found = None
    if method == "pearson" and x.shape[0] > 1 and all(shape):
        found = pearson(x.source, y.source if y else None, exact_signs)
    # Finite variances prove that nothing is missing, which saves a pass.
    gaps = None
    if not found or found.count < 2 or np.isnan(found.x_variance.sum() + found.y_variance.sum()):
        x_gaps = _incomplete_columns(x, "x", missing_allowed)
        y_gaps = x_gaps if y is None else _incomplete_columns(y, "y", missing_allowed)
        gaps = x_gaps[:, None] | y_gaps
        if x.shape[0] < 2 or not all(shape):
            return np.full(shape, NA)
        found = found or _BY_PAIRS[method](_blanked(x, x_gaps), _blanked(y, y_gaps) if y else None)
    if not correlate:
        return _with_na(found.into_covariances(), gaps)
    _warn_if_r_overflows(found, x, y)
    values = _correlations(found, x, y, gaps, unit_diagonal=y is None)
    if y is None:
        np.fill_diagonal(values, 1.0)
    return values


def _incomplete_columns(matrix: Matrix, name: str, allowed: bool) -> Array:
    gaps: Array = matrix.source.fold_blocks(
        lambda block: np.isnan(block.max(axis=0, initial=0.0)), np.logical_or
    )
    if not allowed and gaps.any():
        place = name_column(matrix.colnames, int(gaps.argmax()))
        raise RError(f"missing observations in cov/cor: {place} of '{name}' has some; {_WAY_OUT}")
    return gaps


def _blanked(matrix: Matrix, columns: Array) -> Reals:
    return np.where(columns, 0.0, matrix.dense()) if columns.any() else matrix.dense()


def _pairwise(
    x: Matrix, y: Matrix | None, method: str, correlate: bool, exact_signs: bool
) -> Reals:
    """The answer when each pair of columns uses the rows that both have."""
    if x.shape[0] < 2 or (y and not y.shape[1]):
        return np.full((x.shape[1], (y or x).shape[1]), NA)
    columns = x.dense()
    found = _BY_PAIRS[method](columns, y.dense() if y else None)
    too_few = np.broadcast_to(found.count < 2, found.values.shape)
    if correlate:
        values = _correlations(found, x, y, too_few, unit_diagonal=False)
    else:
        values = _with_na(found.into_covariances(), too_few)
    if y is None and exact_signs and method == "pearson" and are_pairs_replayed(x.shape):
        replay_pairs(columns, values, correlate)
    if y is None and correlate:
        np.fill_diagonal(values, values.diagonal().round())
    return values


def _correlations(
    found: Covariance, x: Matrix, y: Matrix | None, unknown: Array | None, unit_diagonal: bool
) -> Reals:
    values = found.into_correlations()
    if not (found.x_variance.all() and found.y_variance.all()):
        x_constant = np.broadcast_to(found.x_variance == 0, values.shape)
        constant = x_constant | (found.y_variance == 0)
        values[constant] = NA
        if unknown is not None:
            constant &= ~unknown
        if unit_diagonal:  # R is silent about a first column that it compares with no other.
            constant[0, 0] = False
        if constant.any():
            i, j = divmod(int(constant.argmax()), values.shape[1])
            matrix, column, name = (
                (x, i, "x") if x_constant[i, j] else (y or x, j, "y" if y else "x")
            )
            place = name_column(matrix.colnames, column)
            warn(f"the standard deviation is zero: {place} of '{name}' is constant")
    return _with_na(values, unknown)


def _with_na(values: Reals, where: Array | None) -> Reals:
    if where is not None:
        values[where] = NA
    return values


def _warn_if_r_overflows(found: Covariance, x: Matrix, y: Matrix | None) -> None:
    """R holds each covariance in a double on its way to the correlation."""
    if not found.is_rescaled:
        return
    roots = np.sqrt(found.x_sd) * np.sqrt(np.sqrt(found.y_variance) * found.y_unit)
    lost = (roots > 0) & ~within(R_SQUARABLE, roots)
    if lost.any():
        column = (lost.diagonal() if y is None else lost.any(axis=1)).argmax()
        warn(
            f"the covariances of {name_column(x.colnames, int(column))} overflow or underflow "
            "in R, which spoils its correlations; these are the right values",
            RDifferenceWarning,
        )
