"""Keeping labels inside the frame and off one another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation, Text
    from matplotlib.transforms import Bbox

_GAP = 0.015  # between a label and the frame, as a share of the frame
_MOST_ROOM = 0.3  # a label longer than twice this must not squeeze the plot to nothing
_STEPS = sorted(range(-16, 17), key=abs)


def widen_to_hold(ax: "Axes", texts: "Sequence[Text]") -> None:
    """Widen the limits, which are the same for both axes, until the centred `texts` fit."""
    box = _settled_box(ax)
    centres = np.array([getattr(text, "xy", text.get_position()) for text in texts])
    sizes = np.array([text.get_window_extent().size for text in texts])
    room = np.minimum(sizes / 2 / box.size + _GAP, _MOST_ROOM)
    low, high = ax.get_xlim()
    for _ in range(10):  # wider limits make each label cover more of the data's range
        reach = room * (high - low)
        low, high = min(low, (centres - reach).min()), max(high, (centres + reach).max())
    ax.set(xlim=(low, high), ylim=(low, high))


def separate(ax: "Axes", labels: "Sequence[Annotation]") -> None:
    """Move each label up or down by the least that clears the earlier ones, if there is room."""
    frame = _settled_box(ax)
    placed: list[Bbox] = []
    for label in labels:
        box = label.get_window_extent()
        for step in _STEPS:
            moved = box.translated(0, step * box.height / 4)
            if frame.y0 <= moved.y0 and moved.y1 <= frame.y1 and not moved.count_overlaps(placed):
                label.xyann = (0, (moved.y0 - box.y0) * 72 / ax.figure.dpi)
                box = moved
                break
        placed.append(box)


def _settled_box(ax: "Axes") -> "Bbox":
    ax.figure.figure.draw_without_rendering()
    return ax.get_window_extent()
