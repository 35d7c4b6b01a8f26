"""What a set of singular values or eigenvalues says about their vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from ._findings import largest
from ._tolerances import FLOOR

# Values this close, relative to the largest, are tied: rounding decides R's vectors for them.
TIED = 1e-11
# However small the gap, vectors that are not tied must agree to this.
_WIDEST = 1e-3


class Spectrum:
    """Which components R determines, and how closely. A NaN is a value that R did not give."""

    def __init__(self, values: NDArray[Any], power: int, rtol: float) -> None:
        scaled = (values / (largest(values) or 1)) ** (power or 1)
        distance = np.abs(scaled[:, None] - scaled)
        self.group = connected_components(distance <= TIED, directed=False)[1]
        apart = (self.group[:, None] != self.group) & ~np.isnan(distance)
        gap = distance.min(axis=1, initial=np.inf, where=apart)
        self.null = np.zeros(len(scaled), dtype=bool)
        if not power:
            self.null = np.isin(self.group, self.group[np.abs(scaled) <= TIED])
            gap = np.where(self.null, gap, np.fmin(gap, np.abs(scaled)))
        self.tied = (np.bincount(self.group)[self.group] > 1) & ~self.null
        self.tolerance = np.maximum(rtol, np.minimum(rtol * FLOOR / gap, _WIDEST))

    def ties(self) -> list[NDArray[np.intp]]:
        return [np.flatnonzero(self.group == group) for group in np.unique(self.group[self.tied])]
