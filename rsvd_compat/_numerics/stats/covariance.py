"""The form in which every method gives its covariances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Reals
from ..sources.base import BLOCK_ELEMENTS


@dataclass
class Covariance:
    """Covariances of the columns of `x / x_unit` with those of `y / y_unit`.

    The other fields broadcast against `values`. They vary by pair when the rows used do.
    """

    values: Reals
    x_variance: Reals
    y_variance: Reals
    count: Any
    x_unit: Any = 1.0
    y_unit: Any = 1.0
    x_mean: Any = None
    """The means of `x / x_unit`, where `princomp` needs them."""

    @property
    def is_rescaled(self) -> bool:
        return isinstance(self.x_unit, np.ndarray)

    @property
    def x_sd(self) -> Reals:
        """The standard deviations of `x`, in its own units."""
        return np.sqrt(self.x_variance) * self.x_unit  # type: ignore[no-any-return]

    def into_covariances(self) -> Reals:
        """The covariances in the data's units. This overwrites `values`."""
        if self.is_rescaled:
            powers = np.frexp(self.x_unit)[1] + np.frexp(self.y_unit)[1] - 2
            np.ldexp(self.values, powers, out=self.values)
        return self.values

    def into_common_unit(self) -> tuple[Reals, float]:
        """The covariances of `x / unit` with itself, and that unit. This overwrites `values`."""
        if not self.is_rescaled:
            return self.values, 1.0
        unit = self.x_unit[self.x_variance > 0].max(initial=np.finfo(float).tiny)
        relative = np.minimum(self.x_unit / unit, 1.0)
        self.values *= relative * relative.T
        return self.values, unit

    def into_correlations(self) -> Reals:
        """The correlations, NaN where a variance is zero. This overwrites `values`."""
        arrays = [self.values, np.sqrt(self.x_variance), np.sqrt(self.y_variance)]
        if self.values.flags.f_contiguous:
            arrays = [array.T for array in arrays]
        step = BLOCK_ELEMENTS // max(arrays[0].shape[1], 1) + 1
        for start in range(0, len(arrays[0]), step):
            values, x_sd, y_sd = (a[start : start + step] if len(a) > 1 else a for a in arrays)
            values /= x_sd * y_sd
            values.clip(-1.0, 1.0, out=values)  # Rounding can take them just outside.
        return self.values


def of_itself(values: Reals, count: Any, mean: Any = None) -> Covariance:
    """The covariances of `x` with itself, whose variances are on the diagonal."""
    variances = values.diagonal().copy()
    return Covariance(values, variances[:, None], variances[None, :], count, x_mean=mean)
