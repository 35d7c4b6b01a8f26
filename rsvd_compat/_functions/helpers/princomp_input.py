"""The covariance matrix that `princomp` decomposes: that of the data, or the one given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..._model.arguments import describe, number
from ..._model.coerce import Matrix, as_matrix
from ..._model.diagnose import NOT_FINITE, r_errors
from ..._model.errors import RError, warn
from ..._model.formula.rows import select
from ..._model.inputs import is_frame
from ..._model.labels import Labels
from ..._model.missing import NA
from ..._model.named import NamedArray, named
from ..._numerics.checks import check_finite
from ..._numerics.sources.base import ArraySource
from ..._numerics.stats.covariance import Covariance, of_itself
from ..._numerics.stats.pearson import population_covariance
from ..eigen import finite_square

_NOT_FINITE = "'x' must contain finite values only"
_NOT_NUMERIC = "PCA applies only to numerical variables"
DROP_ROWS = 'to drop incomplete rows, use .dropna() or princomp("~ .", data=frame)'


class CovarianceList(NamedTuple):
    """What a fit is made from, as R's `cov.wt` would give it."""

    covariance: Covariance
    center: NamedArray | None
    colnames: Labels | None
    is_given: bool


def _real(value: object, name: str, not_numeric: str = _NOT_NUMERIC) -> Matrix:
    matrix = as_matrix(value, name, not_numeric)
    if matrix.is_complex:
        raise RError(f"{_NOT_NUMERIC}: '{name}' is complex; prcomp takes complex data")
    return matrix


def observations(x: object, subset: object) -> Matrix:
    """The rows of `x` that `subset` picks."""
    matrix = _real(x, "x", _NOT_FINITE)
    if subset is None:
        return matrix
    matrix = matrix.with_fixed_rows()
    matrix.source.count_rows()
    rows = select(subset, matrix.rownames or Labels(range(1, matrix.shape[0] + 1))).positions
    assert rows is not None
    if (rows < 0).any():
        raise RError(f"{_NOT_FINITE}: 'subset' has missing values")
    with r_errors(matrix):
        return Matrix(
            ArraySource(matrix.dense()[rows]),
            matrix.rownames and matrix.rownames.take(rows),
            matrix.colnames,
        )


def estimate_covariance(matrix: Matrix, reference_rounding: bool) -> CovarianceList:
    """The covariances of the data, with divisor `n`."""
    _check_shape(*matrix.shape)
    with r_errors(matrix, _NOT_FINITE, DROP_ROWS):
        covariance = population_covariance(matrix.source, reference_rounding)
        _check_shape(*matrix.shape)  # A Dask collection may have been counted only now.
        if not np.isfinite(covariance.x_variance).all():
            check_finite(matrix.source)
    mean = (covariance.x_mean * covariance.x_unit)[:, 0]
    return CovarianceList(covariance, named(mean, matrix.colnames), matrix.colnames, is_given=False)


def _check_shape(count: int, width: int) -> None:
    if count < width:
        raise RError(
            "'princomp' can only be used with more units than variables: "
            f"'x' is {count} x {width}; prcomp has no such limit"
        )
    if not width:
        raise RError("0 x 0 matrix: 'x' has no columns")
    if count == 1:
        raise RError(f"{NOT_FINITE}: one observation has no variance")


def read_covmat(covmat: Any, data: Matrix | None) -> CovarianceList:
    """What `covmat` holds, checked against the data that is to get scores."""
    if is_frame(covmat):
        raise RError(
            "'covmat' is not a valid covariance list: it is a data frame; "
            "pass rsvd_compat.cov(data), or the frame's .to_numpy()"
        )
    parts = {"cov": covmat, "n.obs": NA}
    if isinstance(covmat, Mapping):
        parts = {str(name).replace("_", "."): value for name, value in covmat.items()}
        if not parts.keys() >= {"cov", "n.obs"}:
            raise RError("'covmat' is not a valid covariance list: it needs 'cov' and 'n.obs'")
    matrix = _real(parts["cov"], "covmat")
    if matrix.is_vector:
        raise RError(f"'covmat' is of unknown type: {describe(covmat)} is not a matrix or a dict")
    if data and not isinstance(covmat, Mapping):
        warn("both 'x' and 'covmat' were supplied: 'x' will be ignored")
    with r_errors(matrix):
        values = finite_square(matrix)
    center = None
    if parts.get("center") is not None:
        vector = _real(parts["center"], "center")
        center = named(vector.dense().flatten(), vector.rownames if vector.is_vector else None)
    for name, size in (
        ("x", data and data.shape[1]),
        ("center", None if center is None else len(center)),
    ):
        if size not in (None, len(values)):
            raise RError(
                f"non-conformable arguments: '{name}' has {size} variables "
                f"and 'covmat' has {len(values)}"
            )
    count: Any = parts["n.obs"]
    count = NA if count is None or count != count else number(count, "n.obs")
    count = int(count) if count.is_integer() else count
    return CovarianceList(of_itself(values, count), center, matrix.colnames, is_given=True)
