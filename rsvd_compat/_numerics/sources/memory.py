"""Refusing work that cannot fit, before anything is allocated."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from ..arrays import Array

GATHER_LIMIT = 2**27
"""Bytes up to which data held outside memory may be brought in whole."""

_UNCHECKED_BYTES = 2**25
"""Less than importing NumPy and SciPy takes; and filling more takes far longer than the check."""

_PROCESS, _CGROUPS = Path("/proc/self"), Path("/sys/fs/cgroup")


class TooLargeError(MemoryError):
    """Work that needs `size` bytes, for `reason`."""

    def __init__(self, size: int, reason: str) -> None:
        super().__init__(size, reason)
        self.size, self.reason = size, reason


def fits_in_memory(size_in_bytes: int) -> bool:
    """Whether this process could allocate and fill that much, beside what it holds."""
    return size_in_bytes <= _UNCHECKED_BYTES or size_in_bytes <= _room()


def check_fits_in_memory(
    shape: tuple[int, int], dtype: np.dtype[np.generic], purpose: str, copies: int = 1
) -> None:
    """Raise unless there is room for `copies` more matrices of this shape."""
    size = copies * shape[0] * shape[1] * dtype.itemsize
    if not fits_in_memory(size):
        raise TooLargeError(
            size,
            f"{purpose} would be {shape[0]:,} x {shape[1]:,}, "
            f"and this process has room for {_room() / 2**30:.1f} Gb more",
        )


def allocate(
    shape: tuple[int, int], dtype: np.dtype[np.generic], purpose: str, by_column: bool
) -> Array:
    """An uninitialised matrix, if it can fit."""
    check_fits_in_memory(shape, dtype, purpose)
    return np.empty(shape, dtype, order="F" if by_column else "C")


def _room() -> float:
    """Bytes left under the tightest limit: the machine's, the container's or the process's own."""
    if sys.platform == "win32":  # Windows refuses memory that it cannot back, where others kill.
        return math.inf
    import resource

    page = resource.getpagesize()
    usage = _text(_PROCESS / "statm").split() or ["0"] * 6
    mapped, resident, of_files, _, _, data = (int(pages) * page for pages in usage[:6])
    rooms = [min([page * os.sysconf("SC_PHYS_PAGES"), *_cgroup_limits()]) - (resident - of_files)]
    for kind, used in (resource.RLIMIT_AS, mapped), (resource.RLIMIT_DATA, data):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            rooms.append(limit - used)
    return max(min(rooms), 0)


def _cgroup_limits() -> Iterator[int]:
    """The limits of this process's control group and of those above it, in version 1 or 2."""
    for line in _text(_PROCESS / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = PurePosixPath(group.lstrip("/"))
            texts = (_text(_CGROUPS / controllers / each / name) for each in (own, *own.parents))
            yield from (int(text) for text in texts if text.isdigit())


def _text(path: Path) -> str:
    """Empty where the system has no such file."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""
