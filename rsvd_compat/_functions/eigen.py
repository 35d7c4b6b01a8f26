"""R's `eigen`."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import flag
from .._model.coerce import Matrix, as_matrix
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.rlist import RList
from .._numerics.arrays import EPS, Array, adjoint
from .._numerics.checks import check_finite
from .._numerics.eigen.solvers import general_eigen, hermitian_eigen, hermitian_eigenvalues

_SYMMETRY_TOLERANCE = 200 * EPS
"""That of R's `isSymmetric`: `100 * .Machine$double.eps`."""

_MATERIAL_ASYMMETRY = 1e-12
"""An asymmetry below this share of the largest entry moves no value by more than is promised."""


class Eigen(RList):
    """Eigenvalues and, in the columns of `vectors`, their unit eigenvectors."""

    _r_class: ClassVar[tuple[str, ...]] = ("eigen",)
    values: NDArray[Any]
    vectors: NDArray[Any]

    def _format(self, digits: int | None) -> str:
        if self.vectors is None:
            return f"{super()._format(digits)}\n$vectors\nNULL\n"
        return f"eigen() decomposition\n{super()._format(digits)}"


def eigen(
    x: object,
    symmetric: bool | None = None,
    only_values: bool = False,
    EISPACK: bool = False,
    *,
    exact_signs: bool = True,
) -> Eigen:
    """The eigenvalues and eigenvectors of a square matrix.

    Parameters
    ----------
    x : matrix or data frame
        Real or complex, with finite values.
    symmetric : bool, optional
        Whether `x` is symmetric (Hermitian if complex), so that only its lower triangle is used.
        By default `x` is inspected.
    only_values : bool
        Whether to leave the vectors out.
    EISPACK : bool
        Ignored, as in R.
    exact_signs : bool
        False gives up the signs that rounding decides, and is quicker; see the notes.

    Returns
    -------
    Eigen
        `values` decrease: by value if `x` is symmetric, by modulus if not. The results for a real
        matrix are real unless some eigenvalue is complex.

    Notes
    -----
    Some signs depend on the last bit of the arithmetic, and differ between builds of R. For real
    symmetric matrices up to 128 x 128 that arithmetic is the one of R with its reference BLAS.

    Examples
    --------
    >>> eigen([[2, 1], [1, 2]])
    eigen() decomposition
    $values
    [1] 3 1
    <BLANKLINE>
    $vectors
              [,1]       [,2]
    [1,] 0.7071068 -0.7071068
    [2,] 0.7071068  0.7071068
    <BLANKLINE>
    """
    only_values, exact_signs = flag(only_values, "only.values"), flag(exact_signs, "exact_signs")
    matrix = as_matrix(x, not_numeric=NOT_FINITE)
    with r_errors(matrix):
        a = finite_square(matrix)
        if not (_is_symmetric(a) if symmetric is None else flag(symmetric, "symmetric")):
            values, vectors = general_eigen(a, only_values=only_values)
        elif only_values:
            values, vectors = hermitian_eigenvalues(a), None
        else:
            values, vectors = hermitian_eigen(a, reference_rounding=exact_signs)
    return Eigen(values=values, vectors=vectors)


def finite_square(matrix: Matrix) -> Array:
    """The values of a matrix that has an eigendecomposition. Call it inside `r_errors`."""
    matrix.source.count_rows()
    rows, columns = matrix.shape
    if rows != columns:
        raise RError(f"non-square matrix in 'eigen': it is {rows} x {columns}")
    if not rows:
        raise RError("0 x 0 matrix: there is nothing to decompose")
    a = matrix.dense()
    if not np.isfinite(a).all():
        check_finite(matrix.source)
    return a


def _is_symmetric(a: Array) -> bool:
    """R's `isSymmetric`, except that being tiny does not make a matrix symmetric."""
    mirror = adjoint(a)
    if (a == mirror).all():
        return True
    # R first tries the outermost rows, with a wider tolerance.
    if not all(_agree(a[i], mirror[i], 8 * _SYMMETRY_TOLERANCE) for i in (0, 1, -2, -1)):
        return False
    if not _agree(a, mirror, _SYMMETRY_TOLERANCE):
        return False
    if _mean_size((a - mirror)[a != mirror]) <= _MATERIAL_ASYMMETRY * np.abs(a).max():
        return True
    warn(
        "'x' is not symmetric, but so small that R would treat it as if it were; "
        "pass symmetric=True for R's answer",
        RDifferenceWarning,
    )
    return False


def _agree(target: Array, current: Array, tolerance: float) -> bool:
    """R's `all.equal`: the mean difference where they differ, relative unless they are tiny."""
    differs = target != current
    size = _mean_size(target[differs])
    gap = _mean_size(target[differs] - current[differs])
    return gap <= tolerance * (size if size > tolerance else 1.0)


def _mean_size(values: Array) -> float:
    return float((np.abs(values) / len(values)).sum())
