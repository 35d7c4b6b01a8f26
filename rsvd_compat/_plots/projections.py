"""A picture of what principal components do to two variables."""

from typing import TYPE_CHECKING

import numpy as np

from .._model.components import Components, Fit, component_count
from .._model.errors import RError
from .._model.inputs import in_memory
from .canvas import (
    AS_TYPED,
    RED,
    Points,
    add_legend,
    axes_or_new,
    draw_arrows,
    draw_dots,
    halo,
    set_titles,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_JOINS = 500
_ARROW_SDEVS = 2


def projection_plot(
    fit: Fit, k: int = 1, *, main: str | None = None, ax: "Axes | None" = None
) -> "Axes":
    """Plot two-variable data, its mean, its components, and each point joined to its projection.

    The plot is in the data's units. Each arrow is two standard deviations long. Beyond 500 points,
    all are drawn and an even sample is joined.

    Parameters
    ----------
    fit : Prcomp or Princomp
        A fit to two variables, with the scores on both components.
    k : int
        How many components to project on.
    main : str, optional
        The title.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> sepals = datasets.load("iris")[["Sepal.Length", "Sepal.Width"]]
    >>> projection_plot(prcomp(sepals)).get_xlabel()
    'Sepal.Length'
    """
    parts = Components.of(fit, "projection_plot")
    _check_drawable(parts)
    k = component_count(k, "k", 0, 2)
    scores = np.asarray(in_memory(parts.first_scores(2)))
    scores = scores[~np.isnan(scores).any(axis=1)]
    data, projected = (scores[:, :j] @ parts.directions.T[:j] + parts.center for j in (2, k))

    is_new, ax = ax is None, axes_or_new(ax, (5.4, 4.8))
    marks = [
        draw_dots(ax, data, len(data), color="0.15", label="data"),
        draw_dots(ax, projected, len(data), color="tab:blue", label="projection"),
        _draw_joins(ax, data, projected),
        *ax.plot(*data.mean(axis=0), "o", color=RED, mec="white", ms=9, zorder=5, label="mean"),
    ]
    _draw_components(ax, parts)
    # One standardised unit is as long on either axis, so that right angles look right.
    ax.set_aspect(abs(parts.scale[0] / parts.scale[1]), adjustable="datalim")
    ax.margins(0.1)
    set_titles(ax, main, *(parts.variables or ("Var 1", "Var 2")))
    labels = [str(mark.get_label()) for mark in marks]
    add_legend(ax, marks, labels, widen=is_new)
    return ax


def _check_drawable(parts: Components) -> None:
    variables, kept = parts.weights.shape
    if variables != 2:
        raise RError(f"a projection plot needs a fit to 2 variables: this one has {variables}")
    if kept != 2:
        raise RError("a projection plot needs both components: refit without 'rank' or 'tol'")
    if np.iscomplexobj(parts.weights):
        raise RError("projection plots are not defined for complex PCA")


def _draw_joins(ax: "Axes", data: Points, projected: Points) -> "Artist":
    from matplotlib.collections import LineCollection

    rows = np.linspace(0, len(data) - 1, min(len(data), _MOST_JOINS)).round().astype(int)
    label = "error" if len(rows) == len(data) else f"error ({len(rows)} of {len(data):,})"
    segments = list(np.stack([data[rows], projected[rows]], axis=1))
    return ax.add_collection(
        LineCollection(
            segments, colors="tab:blue", linewidths=0.6, alpha=0.5, zorder=2, label=label
        )
    )


def _draw_components(ax: "Axes", parts: Components) -> None:
    steps = _ARROW_SDEVS * (parts.directions * parts.sdev).T
    draw_arrows(ax, parts.center, steps, color=RED, width=0.025, zorder=3)
    ax.update_datalim([parts.center, *(parts.center + steps)])
    style = {"color": RED, "weight": "bold", "ha": "center", "va": "center", **halo(), **AS_TYPED}
    on_screen = parts.weights.T * np.sign(parts.scale)
    for name, step, heading in zip(parts.names, steps, on_screen, strict=True):
        beyond = tuple(heading * (6 + 4 * len(name), 10))
        ax.annotate(name, tuple(parts.center + step), beyond, textcoords="offset points", **style)
