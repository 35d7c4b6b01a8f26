"""R's `biplot`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._model.arguments import describe, flag, number
from .._model.coerce import as_real_matrix
from .._model.components import Components, Fit
from .._model.errors import RError
from .._model.inputs import in_memory
from .._model.labels import Labels
from .canvas import (
    AS_TYPED,
    RED,
    Points,
    add_legend,
    axes_or_new,
    check_colours,
    draw_arrows,
    draw_dots,
    halo,
    set_titles,
    wrapped,
)
from .geometry import Limits, chosen_components, chosen_scores, coordinates, frame
from .groups import Group, split_into_groups
from .spacing import separate, widen_to_hold

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

_MOST_ROW_LABELS = 200
_MOST_VARIABLE_LABELS = 30
_LETTERS_IN_A_LINE = 24  # of a label, which is then a third of the frame wide
_ARROW_SHARE = 0.8  # R's arrows stop short of their labels
_MARGIN = 0.04  # R widens each axis by this share at both ends
_FIRST_TWO = (0, 1)


class _Layout(NamedTuple):
    """The two sets of points, and the names of their rows and of the axes."""

    observations: Points
    variables: Points
    observation_names: Labels | None
    variable_names: Labels | None
    axis_names: Sequence[str]


def biplot(
    fit: Fit | ArrayLike,
    choices: Sequence[int | str] | ArrayLike = _FIRST_TWO,
    scale: float = 1,
    pc_biplot: bool = False,
    *,
    groups: Iterable[object] | None = None,
    var_axes: bool = True,
    col: Sequence[str] | str | None = None,
    cex: float | Sequence[float] = 1,
    xlabs: Iterable[object] | None = None,
    ylabs: Iterable[object] | None = None,
    expand: float = 1,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Plot the observations and the variables of a fit together, where R puts them.

    The bottom and left axes measure the observations, and the top and right ones the variables.

    Parameters
    ----------
    fit : Prcomp, Princomp or matrix
        A fit; or, as in `biplot(s.u, s.v)`, a matrix with a row for each observation.
    choices : pair of int or str, or matrix
        The components, by 0-based position or by name. After a matrix, a second one with a row for
        each variable; the first two columns of both are drawn.
    scale : float
        With `lam = sdev * sqrt(n)`, scores are divided and loadings multiplied by `lam ** scale`.
    pc_biplot : bool
        Whether to scale the observations up, and the variables down, by `sqrt(n)`.
    groups : sequence, optional
        A label for each observation, to colour it by. Rows that a formula dropped may be included.
    var_axes : bool
        Whether to draw the arrows.
    col, cex : one value or a pair
        The colour and the relative text size of the observations and of the variables.
    xlabs, ylabs : sequence, optional
        Labels for all observations and for all variables. By default, observations are dots if
        there are over 200, or groups and no row names; long row names lose their middle; and
        the 30 longest arrows have labels.
    expand : float
        Lengthens the arrows beside the observations.
    xlim, ylim : pair of float, optional
        The limits of the bottom and left axes. By default they are R's, widened to hold the labels.
    main, xlab, ylab : str, optional
        The title and the axis labels.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> pca = prcomp(datasets.load("USArrests"), scale=True)
    >>> biplot(pca, choices=("PC1", "PC3")).get_ylabel()
    'PC3'
    """
    scale, pc_biplot = number(scale, "scale"), flag(pc_biplot, "pc_biplot")
    if hasattr(fit, "_r_class") and not isinstance(fit, np.ndarray):
        layout = _of_fit(fit, choices, scale, pc_biplot)
    elif scale != 1 or pc_biplot:
        raise TypeError("'scale' and 'pc_biplot' need a fit: two matrices are drawn as they are")
    else:
        layout = _of_matrices(fit, choices)
    observations, variables, n = layout.observations, layout.variables, len(layout.observations)
    limits = frame(observations, variables, _positive(expand, "expand"), xlim, ylim)
    tips = variables / limits.ratio
    colours = _pair(("black", RED if groups is None else "0.15") if col is None else col, "col")
    for colour in colours:
        check_colours([colour])
    sizes = [_positive(size, "cex") for size in _pair(cex, "cex")]
    coloured = split_into_groups(groups, observations, getattr(fit, "na_action", None), colours[0])
    row_labels = _given_labels(xlabs, "xlabs", n)
    rownames = layout.observation_names
    if row_labels is None and n <= _MOST_ROW_LABELS and (rownames or groups is None):
        row_labels = _shortened(rownames) if rownames else Labels(range(1, n + 1))
    variable_labels = _variable_labels(ylabs, layout.variable_names, tips)
    var_axes = flag(var_axes, "var_axes")

    is_new, ax = ax is None, axes_or_new(ax, (6.4, 6.4))
    keys, texts = _draw_observations(ax, observations, row_labels, coloured, 8 * sizes[0])
    if groups is not None:
        add_legend(ax, keys, [str(group.name) for group in coloured], gap=0.55, widen=is_new)
    if var_axes:
        _draw_variables(ax, tips, list(variable_labels), colours[1])
    is_long = max(map(len, variable_labels.values())) > _LETTERS_IN_A_LINE
    style = {"color": colours[1], "size": (7 if is_long else 10) * sizes[1], **halo()}
    names = [
        _label(ax, wrapped(label, _LETTERS_IN_A_LINE), tips[i], **style)
        for i, label in variable_labels.items()
    ]
    ax.set(xlim=_with_margin(limits.xlim), ylim=_with_margin(limits.ylim), box_aspect=1)
    _add_second_axes(ax, limits.ratio, colours[1])
    first, second = layout.axis_names
    set_titles(ax, main, first if xlab is None else xlab, second if ylab is None else ylab)
    if xlim is None and ylim is None:
        widen_to_hold(ax, [*names, *texts])
    separate(ax, names, texts)
    return ax


def _of_fit(fit: Any, choices: Any, scale: float, pc_biplot: bool) -> _Layout:
    parts = Components.of(fit, "biplot")
    chosen = chosen_components(parts, choices)
    scores, rownames = chosen_scores(parts, chosen, "biplots")
    count = getattr(fit, "n_obs", len(scores))
    observations, variables = coordinates(parts, chosen, scores, count, scale, pc_biplot)
    return _Layout(observations, variables, rownames, parts.variables, parts.names.take(chosen))


def _of_matrices(x: object, y: object) -> _Layout:
    if y is _FIRST_TWO:
        raise RError('argument "y" is missing, with no default: give a fit, or two matrices')
    matrices, points = [], []
    for name, value in (("x", x), ("y", y)):
        matrix = as_real_matrix(in_memory(value), name, "a biplot needs a fit or two real matrices")
        if matrix.shape[1] < 2:
            raise RError(f"subscript out of bounds: '{name}' must be a matrix of 2 or more columns")
        columns = matrix.dense()[:, :2]
        if np.isinf(columns).any() or np.isnan(columns).any(axis=1).all():
            raise RError(f"need finite 'xlim' values: '{name}' has an infinity, or no complete row")
        matrices.append(matrix)
        points.append(columns)
    axis_names = (matrices[0].colnames or ("x[,1]", "x[,2]"))[:2]
    return _Layout(points[0], points[1], matrices[0].rownames, matrices[1].rownames, axis_names)


def _positive(value: object, name: str) -> float:
    if not 0 < (result := number(value, name)) < np.inf:
        raise RError(f"invalid '{name}' argument: it must be positive, not {describe(value)}")
    return result


def _pair(value: Any, name: str) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if len(values) not in (1, 2):
        raise RError(f"invalid '{name}' argument: it must have 1 or 2 values, not {len(values)}")
    return [values[0], values[-1]]


def _given_labels(labels: Iterable[object] | None, name: str, count: int) -> Labels | None:
    given = None if labels is None else Labels([labels] if isinstance(labels, str) else labels)
    if given is not None and len(given) != count:
        raise RError(
            "length of 'dimnames' [1] not equal to array extent: "
            f"'{name}' has {len(given)} labels for {count}"
        )
    return given


def _shortened(names: Labels) -> Labels:
    """Row names with the middle of each long one left out, unless that is where they differ."""
    half = _LETTERS_IN_A_LINE // 2
    short = [
        name if len(name) <= 2 * half else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[1 - half :]}"
        for name in names
    ]
    return Labels(short) if len(set(short)) == len(set(names)) else names


def _variable_labels(
    ylabs: Iterable[object] | None, names: Labels | None, tips: Points
) -> dict[int, str]:
    if (given := _given_labels(ylabs, "ylabs", len(tips))) is not None:
        return dict(enumerate(given))
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[:_MOST_VARIABLE_LABELS]
    return {i: names[i] if names else f"Var {i + 1}" for i in sorted(longest.tolist())}


def _with_margin(limits: Limits) -> Limits:
    low, high = limits
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)


def _draw_observations(
    ax: "Axes", points: Points, labels: Labels | None, groups: list[Group], size: float
) -> "tuple[list[Artist], list[Annotation]]":
    """Dots or labels. The result is a key for each group in the legend, and the labels."""
    texts, keys = [], []
    for group in groups:
        rows = group.rows
        dots = points[rows if labels is None else []]  # with labels, only a key for the legend
        keys.append(draw_dots(ax, dots, len(points), color=group.colour))
        if labels is not None:
            texts += [
                _label(ax, label, point, color=group.colour, size=size)
                for point, label in zip(points[rows], labels.take(rows), strict=True)
            ]
    return keys, texts


def _draw_variables(ax: "Axes", tips: Points, labelled: list[int], colour: str) -> None:
    origin, steps = np.zeros(2), _ARROW_SHARE * tips
    if len(labelled) < len(tips):
        faint = max(min(0.25, 100 / len(tips)), 0.02)
        draw_arrows(
            ax, origin, np.delete(steps, labelled, 0), color=colour, width=0.006, alpha=faint
        )
    draw_arrows(ax, origin, steps[labelled], color=colour, width=0.013, zorder=3)


def _label(ax: "Axes", text: str, point: Points, **style: Any) -> "Annotation":
    centred: dict[str, Any] = {"ha": "center", "va": "center", "textcoords": "offset points"}
    return ax.annotate(text, (point[0], point[1]), (0, 0), **centred, **AS_TYPED, **style)


def _add_second_axes(ax: "Axes", ratio: float, colour: str) -> None:
    there_and_back: Any = (lambda value: value * ratio, lambda value: value / ratio)
    for axis in (
        ax.secondary_xaxis("top", functions=there_and_back),
        ax.secondary_yaxis("right", functions=there_and_back),
    ):
        axis.tick_params(colors=colour)
