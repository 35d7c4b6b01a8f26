"""R's `screeplot`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._model.arguments import Default, choice, flag
from .._model.components import Components, Fit, component_count
from .._model.errors import RError
from .canvas import AS_TYPED, axes_or_new, check_colours, set_titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

_MOST_TICKS = 20
_LETTERS_ACROSS = 45  # More than this in all the ticks' labels, and they are turned upright.
_VARIANCES: Any = Default("Variances")


def screeplot(
    fit: Fit,
    npcs: int | None = None,
    type: str = "barplot",
    main: str | None = None,
    *,
    percent: bool = False,
    xlab: str | None = None,
    ylab: str | None = _VARIANCES,
    col: "ColorType | None" = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot the variances of the first components.

    Parameters
    ----------
    fit : Prcomp or Princomp
    npcs : int, optional
        At most this many components are shown; 10 by default.
    type : {"barplot", "lines"}
        May be shortened, as in R.
    main, xlab, ylab : str, optional
        The title and the axis labels.
    percent : bool
        Whether to show each variance as a percentage of the total, as `get_eig` gives it.
    col : colour, optional
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> screeplot(prcomp(datasets.load("USArrests"), scale=True), type="lines").get_ylabel()
    'Variances'
    """
    parts = Components.of(fit, "screeplot")
    count = 10 if npcs is None else component_count(npcs, "npcs", 1, np.inf)
    type = choice(type, ("barplot", "lines"), "'arg' should be one of “barplot”, “lines”")
    if col is not None:
        check_colours(col)
    percent = flag(percent, "percent")
    with np.errstate(over="ignore"):
        variances = (100 * parts.shares if percent else np.square(parts.sdev))[:count]
    if np.isinf(variances).any():
        raise RError("need finite 'ylim' values: the variances overflow; rescale the data")
    positions = np.arange(1, len(variances) + 1)

    ax = axes_or_new(ax)
    if type == "barplot":
        outline = "black" if len(variances) <= 50 else "none"
        ax.bar(positions, variances, color="0.75" if col is None else col, edgecolor=outline)
    else:
        ax.plot(positions, variances, "o-", color="black" if col is None else col, mfc="white")
    ticks = positions[:: -(-len(positions) // _MOST_TICKS)]
    labels = list(parts.names.take(ticks - 1))
    upright = len(labels) * max(map(len, labels)) > _LETTERS_ACROSS
    ax.set_xticks(ticks, labels, rotation=90 if upright else 0, **AS_TYPED)
    if ylab is _VARIANCES:
        ylab = "Percentage of variance" if percent else "Variances"
    set_titles(ax, main, xlab, ylab)
    return ax


def plot(fit: Fit, *args: Any, **options: Any) -> "Axes":
    """R's `plot` of a fit, which is `screeplot` and takes the same arguments.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> plot(prcomp(datasets.load("USArrests")), main="Unscaled").get_title()
    'Unscaled'
    """
    return screeplot(fit, *args, **options)
