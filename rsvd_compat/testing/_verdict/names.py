"""Recognising R's spelling of names and row labels."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from unicodedata import normalize

from ..._model.make_names import make_names

FROM_ZERO = "row labels count from 0, and R's from 1: add 1, or call reset_index(drop=True)"

# The names that R, broom and factoextra give to components.
_COMPONENT = re.compile(r"(\.fitted)?(PC|Comp\.|Dim\.)\d+")
_HARD_TO_SEE: dict[str, Callable[[str], str]] = {
    "the spaces around it": str.strip,
    "quotes and backslashes: write files with write.csv": partial(re.sub, r'["\\]', ""),
    "how its accents are encoded: normalise both sides to NFC": partial(normalize, "NFC"),
}


def is_component(name: str | None) -> bool:
    return bool(_COMPONENT.fullmatch(name or ""))


def renaming(ours: Sequence[str], theirs: Sequence[str], are_labels: bool = True) -> str | None:
    """The cause, if two lists of labels differ only in the way that they are written."""
    if len(ours) != len(theirs):
        return None
    pairs = ((a, b) for a, b in zip(ours, theirs, strict=True) if a != b)
    first, wanted = next(pairs, (None, None))
    if first is None or wanted is None:
        return None
    if are_labels and _next_number(first) == wanted and [*map(_next_number, ours)] == [*theirs]:
        return FROM_ZERO
    if wanted.startswith(make_names([first])[0]) and any(
        make_names(ours, unique) == list(theirs) for unique in (False, True)
    ):
        return mangled(first, wanted)
    for what, bare in _HARD_TO_SEE.items():
        if all(bare(a) == bare(b) for a, b in zip(ours, theirs, strict=True)):
            return f"text differs only in {what}"
    return None


def mangled(ours: str, theirs: str) -> str:
    return (
        f"R has changed names, such as {ours!r} to {theirs!r}: "
        "rename here, or pass check.names = FALSE in R"
    )


def _next_number(label: str) -> str | None:
    return str(int(label) + 1) if label.isdecimal() else None
