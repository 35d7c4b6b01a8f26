"""Keeping labels inside the frame and off one another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation
    from matplotlib.transforms import Bbox

_GAP = 0.015  # between a label and the frame, as a share of the frame
_MOST_ROOM = 0.3  # the most of the frame given to half a label, so that the plot keeps some
_MOST_TO_SEPARATE = 100
_SHIFTS = np.array(sorted(range(-16, 17), key=abs)) / 4  # to try in turn, in heights of the label


def widen_to_hold(ax: "Axes", texts: "Sequence[Annotation]") -> None:
    """Widen the limits, which are the same for both axes, until the centred `texts` fit."""
    box = _settled_box(ax)
    centres = np.array([text.xy for text in texts])
    sizes = np.array([text.get_window_extent().size for text in texts])
    room = np.minimum(sizes / 2 / box.size + _GAP, _MOST_ROOM)
    low, high = ax.get_xlim()
    for _ in range(10):  # wider limits make each label cover more of the data's range
        reach = room * (high - low)
        low, high = min(low, (centres - reach).min()), max(high, (centres + reach).max())
    ax.set(xlim=(low, high), ylim=(low, high))


def separate(
    ax: "Axes", variables: "Sequence[Annotation]", observations: "Sequence[Annotation]"
) -> None:
    """Move each label up or down by the least that clears the earlier ones, or most of them.

    An observation is marked by its label alone, so one that moves is tied to its place by a line.
    """
    frame = _settled_box(ax)
    placed = np.empty((0, 4))
    for labels in (variables, observations):
        for label in labels if len(labels) <= _MOST_TO_SEPARATE else ():
            box = label.get_window_extent()
            shifts = _SHIFTS * box.height
            low, high = box.y0 + shifts, box.y1 + shifts
            in_line = placed[(placed[:, 0] < box.x1) & (placed[:, 2] > box.x0)]
            slack = 0.2 * box.height  # letters do not fill their box
            hits = (in_line[:, [1]] < high - slack) & (in_line[:, [3]] > low + slack)
            inside = (frame.y0 <= low) & (high <= frame.y1)
            shift = shifts[np.argmin(np.where(inside, hits.sum(axis=0), np.inf))]
            label.xyann = (0, shift * 72 / ax.figure.dpi)
            placed = np.vstack([placed, box.translated(0, shift).extents])
            if labels is observations and abs(shift) > box.height / 2:
                _tie_to_place(ax, label, np.sign(shift) * box.height / 2 * 72 / ax.figure.dpi)


def _tie_to_place(ax: "Axes", label: "Annotation", to_edge: float) -> None:
    line = {"arrowstyle": "-", "color": "0.6", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0}
    edge = (0, label.xyann[1] - to_edge)
    ax.annotate("", label.xy, edge, textcoords="offset points", arrowprops=line, zorder=1)
    ax.plot(*label.xy, ".", color="0.6", markersize=4, zorder=1)


def _settled_box(ax: "Axes") -> "Bbox":
    ax.figure.figure.draw_without_rendering()
    return ax.get_window_extent()
