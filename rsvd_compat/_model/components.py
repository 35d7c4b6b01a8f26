"""One view of a `prcomp` or `princomp` fit, for the functions that take either."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._numerics.arrays import shares_of_squares
from .arguments import describe, number
from .errors import RError
from .inputs import holder_of
from .labels import Labels, numbered

# For each class: its components' prefix, its fields for weights and scores, and how to get scores.
_LAYOUTS = {
    "prcomp": ("PC", "rotation", "x", "refit with retx=True"),
    "princomp": ("Comp.", "loadings", "scores", "refit from the data, with scores=True"),
}


class Fit(Protocol):
    """A result of `prcomp` or `princomp`, or its summary."""

    @property
    def sdev(self) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Components:
    """A fit's parts. The data is `scores @ weights.conj().T * scale + center`."""

    sdev: NDArray[np.float64]
    names: Labels
    """One for each standard deviation; `weights` and `scores` may have only the first few."""
    totalvar: float | None
    """The variance of all components together, if the fit is truncated and `sdev` lacks some."""
    weights: NDArray[Any]
    variables: Labels | None
    center: NDArray[Any]
    divisors: NDArray[Any] | None
    """What `scale` gives, or None if the fit was scaled and does not say by what."""
    scores: Any
    no_scores: str
    """Why `scores` would be None."""

    @classmethod
    def of(cls, fit: Any, function: str) -> "Components":
        r_class = "".join(getattr(fit, "_r_class", ())[:1]).removeprefix("summary.")
        if r_class not in _LAYOUTS:
            raise RError(
                f"no applicable method for '{function}' applied to {describe(fit)}: "
                "it takes a fit from prcomp or princomp"
            )
        prefix, weights_field, scores_field, remedy = _LAYOUTS[r_class]
        weights = fit[weights_field]
        names = numbered(prefix, len(fit.sdev))
        if kept := getattr(weights, "colnames", None):
            names = Labels([*kept, *names[len(kept) :]])
        scale = np.ones(len(weights)) if fit.scale is False else fit.scale
        return cls(
            sdev=np.asarray(fit.sdev),
            names=names,
            totalvar=getattr(fit, "totalvar", None),
            weights=np.asarray(weights),
            variables=getattr(weights, "rownames", None),
            center=np.zeros(len(weights)) if fit.center is False else np.asarray(fit.center),
            divisors=None if fit.scale is True else np.asarray(scale),
            scores=fit[scores_field],
            no_scores=f"object 'fit' has no scores: {remedy}",
        )

    @property
    def shares(self) -> NDArray[np.float64]:
        """Each component's share of the total variance."""
        if self.totalvar is None:
            return shares_of_squares(self.sdev)
        with np.errstate(invalid="ignore"):  # Constant data has no shares.
            return np.square(self.sdev) / self.totalvar

    @property
    def scale(self) -> NDArray[Any]:
        if self.divisors is None:
            raise RError(
                "the fit's 'scale' is TRUE, as prcomp_irlba leaves it, so the divisors are lost; "
                "set fit.scale to the standard deviations of the fitted data"
            )
        return self.divisors

    @property
    def directions(self) -> NDArray[Any]:
        """The weights in the data's units."""
        return self.weights * self.scale.conj()[:, np.newaxis]  # type: ignore[no-any-return]

    def first_scores(self, count: int) -> Any:
        """The scores on the first `count` components, with their row names."""
        if self.scores is None:
            raise RError(self.no_scores)
        return holder_of(self.scores).slice_columns(0, count).data


def component_count(value: object, name: str, least: int, most: float) -> int:
    """A whole number of components, within what the fit holds."""
    count = number(value, name)
    if not (least <= count <= most and count.is_integer()):
        span = f"from {least} to {most}" if most < np.inf else f"of at least {least}"
        raise RError(
            f"invalid '{name}' argument: it must be a whole number {span}, not {describe(value)}"
        )
    return int(count)
