"""Lists in a report's words."""

from collections.abc import Sequence

_MOST_LISTED = 12


def listed(items: Sequence[object]) -> str:
    shown = ", ".join(map(str, items[:_MOST_LISTED]))
    return shown if len(items) <= _MOST_LISTED else f"{shown}, ... ({len(items):,} in all)"


def quoted(names: Sequence[object]) -> str:
    return listed([*map(repr, names[:_MOST_LISTED]), *[None] * (len(names) - _MOST_LISTED)])


def components(positions: Sequence[int]) -> str:
    return f"component{'s' * (len(positions) > 1)} {listed(positions)} (counting from 0)"
