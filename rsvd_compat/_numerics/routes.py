"""The singular value decomposition of a centred and scaled matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg

from .arrays import Array, adjoint
from .blocks import Source
from .columns import Statistic, column_statistics
from .factors import Factors
from .flaws import check_finite, check_scale
from .view import View


class Gesdd(Factors):
    """LAPACK's driver, as R calls it."""

    def __init__(self, a: Array, full: bool) -> None:
        self._u, self.d, self._vt = scipy.linalg.svd(a, full_matrices=full)

    def left(self, count: int) -> Array:
        return self._u[:, :count].copy()

    def right(self, count: int) -> Array:
        return adjoint(self._vt[:count]).copy()


@dataclass
class Decomposition:
    source: Source
    factors: Factors
    center: Array | None
    scale: Array | None

    def scores(self, rotation: Array) -> Any:
        return View.of_columns(self.center, self.scale).times(self.source, rotation).array


def decompose(
    source: Source, center: Statistic = False, scale: Statistic = False, *, nu: int, nv: int
) -> Decomposition:
    means, spreads = column_statistics(source, center, scale)
    check_scale(spreads)
    check_finite(source)
    a = np.asarray(View.of_columns(means, spreads).whole(source).array)
    return Decomposition(source, Gesdd(a, max(nu, nv) > min(a.shape)), means, spreads)
