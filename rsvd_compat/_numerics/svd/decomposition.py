"""The result of any route, with what was done to the data first."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, Reals
from ..lapack.blas import multiply
from ..sources.base import Source
from ..sources.standardizer import Standardizer
from .factors import Factors
from .routes import Route


@dataclass
class Decomposition:
    """The factors of `(source - center) / scale`, in units of `unit`."""

    source: Source
    route: Route
    factors: Factors
    center: Array | None
    scale: Array | None
    unit: float = 1.0
    standardised: Array | None = None
    at_risk: Array | None = None
    """Which of the components asked for may not have R's sign, if any."""
    kept: int | None = None
    """How many singular values a truncated decomposition has."""

    @property
    def d(self) -> Reals:
        return self.factors.d[: self.kept] * self.unit

    @property
    def norm(self) -> float:
        """The root of the sum of all squares of the standardised data."""
        return self.factors.norm() * self.unit

    def left(self, count: int) -> Any:
        shape, dtype = (self.source.shape[0], 0), self.source.dtype
        return self.source.like_outputs(
            self.factors.left(count) if count else np.empty(shape, dtype)
        )

    def right(self, count: int) -> Any:
        return (
            self.factors.right(count)
            if count
            else np.empty((self.source.shape[1], 0), self.source.dtype)
        )

    def scores(self, rotation: Array) -> Any:
        """The centred and scaled data times its first right vectors."""
        source, kept = self.source, rotation.shape[1]
        if source.has_fixed_order and self.standardised is not None:
            return source.like_outputs(multiply(self.standardised, rotation))
        has_left = self.route is Route.LANCZOS or source.shape[0] < source.shape[1]
        if source.has_fixed_order and has_left:  # The same, with no pass.
            return self.left(kept) * self.d[:kept]
        return Standardizer.of_columns(self.center, self.scale).times(source, rotation).array
