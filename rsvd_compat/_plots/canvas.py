"""What the plots share: their Axes, their colours, and text shown exactly as typed."""

import re
import reprlib
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._model.errors import RError, require

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

Points = NDArray[np.float64]

RED = "#DF536B"  # the second colour of R's palette
# Matplotlib would read what lies between two dollar signs as mathematics.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
MANY_POINTS = 2000  # Beyond this, marks are rasterised, to keep a PDF or SVG file small.
_LEGEND_LETTERS, _LEGEND_LINES = 40, 25  # What one column of a legend holds.


def axes_or_new(ax: "Axes | None", size: tuple[float, float] | None = None) -> "Axes":
    """The caller's Axes, or those of a new figure."""
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")
    return ax


def check_colours(col: Any) -> None:
    """Refuse what is not a colour or a list of them, before there is a figure to leave behind."""
    try:
        require("matplotlib.colors", "plot").to_rgba_array(col)
    except (TypeError, ValueError):
        raise RError(
            f"invalid color name: 'col' takes Matplotlib's colours, such as 'red' or 'C1', "
            f"not {reprlib.repr(col)}"
        ) from None


def set_titles(ax: "Axes", main: str | None, xlab: str | None, ylab: str | None) -> None:
    for write, text in ((ax.set_title, main), (ax.set_xlabel, xlab), (ax.set_ylabel, ylab)):
        if text is not None:
            write(text, **AS_TYPED)


def draw_dots(ax: "Axes", points: Points, total: int, **style: Any) -> "Artist":
    """Markers that shrink and fade as the `total` on the plot grows, so that density shows."""
    crowding = max(total / 300, 1)
    return ax.plot(
        *points.T,
        linestyle="none",
        marker="o",
        markersize=max(5 / crowding**0.25, 1.2),
        markeredgewidth=0,
        alpha=max(0.85 / crowding**0.25, 0.15),
        rasterized=total > MANY_POINTS,
        **style,
    )[0]


def draw_arrows(ax: "Axes", start: Points, steps: Points, **style: Any) -> None:
    """An arrow from `start` along each row of `steps`, in data coordinates."""
    tails = np.broadcast_to(start, steps.shape)
    ax.quiver(
        *tails.T,
        *steps.T,
        angles="xy",
        scale_units="xy",
        scale=1,
        units="inches",
        headwidth=5,
        headlength=7,
        headaxislength=6,
        rasterized=len(steps) > MANY_POINTS,
        **style,
    )


def wrapped(text: str, letters: int) -> str:
    """A long name on several lines, broken between its words, which `_` or `.` may also join."""
    if len(text) <= letters:
        return text
    lines = [""]
    for word in re.split(r"(?<=[ _/-])|(?<=\.)(?!\d)", text):
        if lines[-1] and len(lines[-1] + word.rstrip()) > letters:
            lines.append("")
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def halo() -> dict[str, Any]:
    """The style of a label that must be readable over other marks."""
    from matplotlib.patheffects import withStroke

    return {"path_effects": [withStroke(linewidth=2.5, foreground="white")], "zorder": 4}


def add_legend(
    ax: "Axes", handles: "list[Artist]", labels: list[str], gap: float = 0, *, widen: bool
) -> None:
    """A legend `gap` inches to the right of the frame. With `widen`, the figure grows by it."""
    from matplotlib.transforms import ScaledTranslation

    beside = ax.transAxes + ScaledTranslation(gap, 0, ax.figure.dpi_scale_trans)
    labels = [wrapped(label, _LEGEND_LETTERS) for label in labels]
    # Labels go in afterwards: Matplotlib leaves out any that starts with an underscore.
    legend = ax.legend(
        handles,
        [" "] * len(labels),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        bbox_transform=beside,
        ncols=-(-sum(label.count("\n") + 1 for label in labels) // _LEGEND_LINES),
        frameon=False,
        fontsize="small",
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **AS_TYPED)
    for key in legend.get_lines():
        key.set(alpha=1, markersize=6)
    if widen:
        figure = ax.figure.figure
        figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)
