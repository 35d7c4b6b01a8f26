"""R's NA among doubles: a NaN that carries a mark, so that it prints and saves as NA."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MARK = 1954

NA: float = np.uint64(0x7FF8_0000_0000_0000 | _MARK).view(np.float64).item()


def is_na(values: ArrayLike) -> NDArray[np.bool_]:
    """Where `values` holds NA, as opposed to a number or a plain NaN."""
    array = np.asarray(values)
    if array.dtype.kind == "c":
        return is_na(array.real) | is_na(array.imag)
    doubles = array.astype(np.float64, copy=False)
    marked: NDArray[np.bool_] = doubles.view(np.uint64) & np.uint64(0xFFFF_FFFF) == _MARK
    return marked & np.isnan(doubles)
