"""The SVD of the triangle that a QR has left, as the reference's would be."""

import numpy as np

from ..arrays import Array
from ..sources.base import Source
from ..sources.standardizer import Standardizer
from .factors import Factors, Transposed
from .gesdd import HouseholderQR
from .last_pivot import estimate_last_pivot
from .sign_risk import Assessed, Origin


def factor_triangle(
    r: Array,
    qr: HouseholderQR,
    source: Source,
    standardizer: Standardizer,
    vectors: bool,
    pivot_is_exact: bool = False,
) -> Factors:
    """The factors of `r`, from the `qr` of the standardised source, or of its transpose if wide.

    `pivot_is_exact` says that the last pivot holds the error of centring and none of our QR's, as
    it does when `triangle_of_rows` has summed the centred values directly.
    """
    rows, is_wide = max(source.shape), source.shape[0] < source.shape[1]
    origin = Origin(rows, standardizer.center is not None, qr, is_wide)
    if standardizer.center is not None and not is_wide:
        origin.offsets = standardizer.of_head(np.zeros((1, len(r)), source.dtype))[0]
    if vectors and (pivot := estimate_last_pivot(r, rows)):
        r = r.copy(order="F")
        r[-1, -1] = pivot.likely
        if is_wide:  # The means of tall data are not R's to the last bit, so no limits hold there.
            origin.last_pivot_limits = lambda: pivot.limits(
                standardizer.first_row(source), pivot_is_exact
            )
    # For wide data `gesdd` factors the lower triangle, which has other signs than the upper.
    return Transposed(Assessed(r.T, vectors, origin)) if is_wide else Assessed(r, vectors, origin)
