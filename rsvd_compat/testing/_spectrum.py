"""What a set of singular values or eigenvalues says about their vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from ._findings import FLOOR, largest

# Values this close, relative to the largest, are tied: rounding decides R's vectors for them.
TIED = 1e-11
# However small the gap, vectors that are not tied must agree to this.
_WIDEST = 1e-3


class Spectrum:
    """Which components R determines, and how closely."""

    def __init__(self, values: NDArray[Any] | None, count: int, power: int, rtol: float) -> None:
        if values is None or not values.size or not np.isfinite(values).all():
            values = np.arange(count, 0, -1.0)
        scaled = (values / (largest(values) or 1)) ** (power or 1)
        # Columns of u or v past the last singular value belong to the null space.
        scaled = np.append(scaled, np.zeros(max(count - len(scaled), 0)))
        distance = np.abs(scaled[:, None] - scaled)
        self.group = connected_components(distance <= TIED, directed=False)[1]
        gap = np.where(self.group[:, None] == self.group, np.inf, distance).min(1, initial=np.inf)
        self.null = np.zeros(len(scaled), dtype=bool)
        if not power:
            self.null = np.isin(self.group, self.group[np.abs(scaled) <= TIED])
            gap = np.where(self.null, gap, np.minimum(gap, np.abs(scaled)))
        self.tied = (np.bincount(self.group)[self.group] > 1) & ~self.null
        self.tolerance = np.maximum(rtol, np.minimum(rtol * FLOOR / gap, _WIDEST))

    def ties(self) -> list[NDArray[np.intp]]:
        return [np.flatnonzero(self.group == group) for group in np.unique(self.group[self.tied])]
