"""One view of a `prcomp` or `princomp` fit, for the functions that take either."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._model.arguments import describe, number
from ..._model.errors import RError
from ..._model.labels import Labels, numbered
from ..prcomp import Prcomp
from ..princomp import Princomp

Fit = Prcomp | Princomp


@dataclass(frozen=True)
class Components:
    """A fit's parts. The data is `scores @ weights.conj().T * scale + center`."""

    sdev: NDArray[np.float64]
    names: Labels
    """One for each standard deviation; `weights` and `scores` may have only the first few."""
    weights: NDArray[Any]
    variables: Labels | None
    center: NDArray[Any]
    scale: NDArray[Any]
    scores: Any
    no_scores: str
    """Why `scores` would be None."""

    @classmethod
    def of(cls, fit: object, function: str) -> "Components":
        if isinstance(fit, Prcomp):
            prefix, weights, scores, why = "PC", fit.rotation, fit.x, "refit with retx=True"
        elif isinstance(fit, Princomp):
            prefix, weights, scores = "Comp.", fit.loadings, fit.scores
            why = "refit from the data, with scores=True"
        else:
            raise RError(
                f"no applicable method for '{function}' applied to {describe(fit)}: "
                "it takes a fit from prcomp or princomp"
            )
        names = numbered(prefix, len(fit.sdev))
        if kept := getattr(weights, "colnames", None):
            names = Labels([*kept, *names[len(kept) :]])
        return cls(
            sdev=np.asarray(fit.sdev),
            names=names,
            weights=np.asarray(weights),
            variables=getattr(weights, "rownames", None),
            center=np.zeros(len(weights)) if fit.center is False else np.asarray(fit.center),
            scale=np.ones(len(weights)) if fit.scale is False else np.asarray(fit.scale),
            scores=scores,
            no_scores=f"object 'fit' has no scores: {why}",
        )

    @property
    def directions(self) -> NDArray[Any]:
        """The weights in the data's units."""
        return self.weights * self.scale.conj()[:, np.newaxis]  # type: ignore[no-any-return]

    def first_scores(self, count: int) -> Any:
        """The scores on the first `count` components, with their row names."""
        if self.scores is None:
            raise RError(self.no_scores)
        return getattr(self.scores, "iloc", self.scores)[:, :count]  # They may be a Dask frame.


def component_count(value: object, name: str, least: int, most: float) -> int:
    """A whole number of components, within what the fit holds."""
    count = number(value, name)
    if not (least <= count <= most and count.is_integer()):
        span = f"from {least} to {most}" if most < np.inf else f"of at least {least}"
        raise RError(
            f"invalid '{name}' argument: it must be a whole number {span}, not {describe(value)}"
        )
    return int(count)


def computed(values: Any) -> Any:
    """A Dask collection as the array or frame that it stands for; anything else as it is."""
    return values.compute() if hasattr(values, "__dask_graph__") else values
