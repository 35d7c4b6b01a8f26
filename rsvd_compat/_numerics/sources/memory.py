"""Refusing work that cannot fit, before anything is allocated."""

import os

import numpy as np

from ..arrays import Array

GATHER_LIMIT = 2**27
"""Bytes up to which data held outside memory may be brought in whole."""


class TooLargeError(MemoryError):
    """Work that needs `size` bytes, for `reason`."""

    def __init__(self, size: int, reason: str) -> None:
        super().__init__(size, reason)
        self.size, self.reason = size, reason


def check_fits_in_memory(
    shape: tuple[int, int], dtype: np.dtype[np.generic], purpose: str, copies: int = 1
) -> None:
    """Raise unless this machine's memory could hold `copies` matrices of this shape."""
    size = copies * shape[0] * shape[1] * dtype.itemsize
    # Windows has no sysconf, and no need of this: it refuses memory that it cannot back.
    if size > GATHER_LIMIT and hasattr(os, "sysconf"):
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if size > installed:
            raise TooLargeError(
                size,
                f"{purpose} would be {shape[0]:,} x {shape[1]:,}, "
                f"and this machine has {installed / 2**30:.1f} Gb of memory",
            )


def allocate(
    shape: tuple[int, int], dtype: np.dtype[np.generic], purpose: str, by_column: bool
) -> Array:
    """An uninitialised matrix, if it can fit."""
    check_fits_in_memory(shape, dtype, purpose)
    return np.empty(shape, dtype, order="F" if by_column else "C")
