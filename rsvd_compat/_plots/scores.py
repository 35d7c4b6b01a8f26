"""The scores on two components, by group."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from .._model.arguments import choice, flag
from .._model.components import Components, Fit
from .._model.errors import warn
from .canvas import Points, add_legend, axes_or_new, draw_dots, set_titles
from .ellipses import FEWEST_POINTS, ellipse_outline
from .geometry import chosen_components, chosen_scores
from .groups import Group, split_into_groups

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def score_plot(
    fit: Fit,
    choices: Sequence[int | str] = (0, 1),
    groups: Iterable[object] | None = None,
    ellipse: bool | Literal["t", "norm"] = False,
    ax: "Axes | None" = None,
    *,
    main: str | None = None,
) -> "Axes":
    """Plot the scores on two components, with each one's share of the variance on its axis.

    Parameters
    ----------
    fit : Prcomp or Princomp
    choices : pair of int or str
        The components, by 0-based position or by name.
    groups : sequence, optional
        A label for each observation, to colour it by. Rows that a formula dropped may be included.
    ellipse : bool, "t" or "norm"
        Whether to draw the 95% ellipse of ggplot2's `stat_ellipse` around each group. True is its
        default, "t", which outliers affect less than "norm".
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.
    main : str, optional
        The title.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> iris = datasets.load("iris")
    >>> pca = prcomp(iris.iloc[:, :4], scale=True)
    >>> score_plot(pca, groups=iris["Species"], ellipse=True).get_xlabel()
    'PC1 (73.0%)'
    """
    parts = Components.of(fit, "score_plot")
    chosen = chosen_components(parts, choices)
    points, _ = chosen_scores(parts, chosen, "score plots")
    kind: str | None
    if isinstance(ellipse, str):
        kind = choice(ellipse, ("t", "norm"), "invalid 'ellipse' argument")
    else:
        kind = "t" if flag(ellipse, "ellipse") else None
    coloured = split_into_groups(groups, points, getattr(fit, "na_action", None), "0.15")

    is_new, ax = ax is None, axes_or_new(ax, (6.4, 5.2))
    keys = []
    for group in coloured:
        layer = 2 - len(group.rows) / len(points)  # A large group must not hide a small one.
        keys.append(
            draw_dots(ax, points[group.rows], len(points), color=group.colour, zorder=layer)
        )
        if kind:
            _draw_ellipse(ax, points[group.rows], group, kind)
    for draw_axis in (ax.axhline, ax.axvline):
        draw_axis(0, color="0.85", linewidth=0.8, zorder=0)
    set_titles(ax, main, *(f"{parts.names[j]} ({parts.shares[j]:.1%})" for j in chosen))
    if groups is not None:
        add_legend(ax, keys, [str(group.name) for group in coloured], widen=is_new)
    return ax


def _draw_ellipse(ax: "Axes", points: Points, group: Group, kind: str) -> None:
    from matplotlib.colors import to_rgb

    which = "the scores" if group.name is None else f"group {group.name!r}"
    if len(points) < FEWEST_POINTS:
        warn(f"Too few points to calculate an ellipse: {len(points)} in {which}")
        return
    try:
        outline = ellipse_outline(points, kind)
    except np.linalg.LinAlgError:
        warn(f"no ellipse is drawn for {which}: the points lie on one line")
        return
    darker = 0.75 * np.array(to_rgb(group.colour))  # to show over the group's own points
    ax.fill(*outline.T, fill=False, edgecolor=darker, linewidth=1.4, zorder=3)
