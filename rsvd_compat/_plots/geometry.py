"""Which components a plot shows, and where R puts things on a biplot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._model.arguments import describe
from .._model.coerce import as_matrix
from .._model.components import Components
from .._model.errors import RError, warn
from .._model.inputs import in_memory
from .._model.labels import Labels
from .canvas import Points

Limits = tuple[float, float]


class Frame(NamedTuple):
    """The limits of the bottom and left axes. The top and right ones are `ratio` times these."""

    xlim: Limits
    ylim: Limits
    ratio: float


def chosen_components(parts: Components, choices: Sequence[int | str]) -> list[int]:
    """The positions of two components, given by position or by name."""
    if np.shape(choices) != (2,):
        raise RError(f"length of choices must be 2: it has {np.size(choices)}")
    names = parts.names[: parts.weights.shape[1]]
    positions = []
    for choice in choices:
        position = names.position(choice) if isinstance(choice, str) else choice
        if not isinstance(position, int | np.integer) or not 0 <= position < len(names):
            shown = describe(choice.item() if isinstance(choice, np.generic) else choice)
            raise RError(
                f"subscript out of bounds: 'choices' has {shown}, and the fit's components are "
                f"0 ({names[0]}) to {len(names) - 1} ({names[-1]})"
            )
        positions.append(int(position))
    return positions


def chosen_scores(parts: Components, chosen: list[int], plots: str) -> tuple[Points, Labels | None]:
    """The scores on the chosen components, and their row names."""
    scores = as_matrix(in_memory(parts.first_scores(max(chosen) + 1)))
    if scores.is_complex:
        raise RError(f"{plots} are not defined for complex PCA")
    return scores.dense()[:, chosen], scores.rownames


def coordinates(
    parts: Components,
    chosen: list[int],
    scores: Points,
    count: float,
    scale: float,
    pc_biplot: bool,
) -> tuple[Points, Points]:
    """The observations and the variables, for a fit to `count` rows."""
    if not 0 <= scale <= 1:
        warn("'scale' is outside [0, 1]")
    sdev = parts.sdev[chosen]
    if scale and not sdev.all():
        name = parts.names[chosen[int(sdev.argmin())]]
        raise RError(f"{name} has no variance to scale by: choose another, or use scale=0")
    stretch = (sdev * np.sqrt(count)) ** scale / (np.sqrt(count) if pc_biplot else 1)
    if np.isnan(stretch).any():
        raise RError("need finite 'xlim' values: the fit's 'n_obs' is NA; give it in 'covmat'")
    return scores / stretch, parts.weights[:, chosen] * stretch


def frame(
    observations: Points, variables: Points, expand: float, xlim: Limits | None, ylim: Limits | None
) -> Frame:
    """Limits that hold the observations, and the ratio at which the variables fill them too."""
    reach = _reach(observations)
    if xlim is None and ylim is None:
        reach[0], reach[1] = reach.min(), reach.max()
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = _reach(variables) / reach
    ratio = ratios[np.isfinite(ratios)].max(initial=0) / expand
    if not 0 < ratio < np.inf:
        raise RError("need finite 'xlim' values: every observation is at the origin")
    return Frame(_limits(xlim, "xlim", reach[:, 0]), _limits(ylim, "ylim", reach[:, 1]), ratio)


def _limits(given: Limits | None, name: str, default: Points) -> Limits:
    ends = np.asarray(default if given is None else given)
    if ends.shape != (2,) or ends.dtype.kind not in "iuf" or not np.isfinite(ends).all():
        raise RError(f"invalid '{name}' value: it must be two finite numbers")
    return float(ends[0]), float(ends[1])


def _reach(points: Points) -> Points:
    """Each coordinate's lowest and highest value, put on opposite sides of zero."""
    return np.array([-np.abs(np.nanmin(points, axis=0)), np.abs(np.nanmax(points, axis=0))])
