"""R's `make.names` and `make.unique`, by which `read.csv` and `data.frame` rename columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "NULL"}
    | {"TRUE", "FALSE", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_complex_"}
    | {"NA_character_"}
)
_NEEDS_PREFIX = re.compile(r"[0-9_]|\.[0-9]")


def make_names(names: Iterable[str], unique: bool = False) -> list[str]:
    """The names as R rewrites them: 'a b' is 'a.b', '2020' is 'X2020' and 'if' is 'if.'.

    With `unique`, as in `read.csv`, repeats are numbered, and names that were valid go first.
    """
    given = list(names)
    made = list(map(_make_name, given))
    if unique:
        order = sorted(range(len(made)), key=lambda i: made[i] != given[i])
        for i, name in zip(order, make_unique([made[i] for i in order]), strict=True):
            made[i] = name
    return made


def make_unique(names: Iterable[str]) -> list[str]:
    """A repeat of 'a' becomes the first of 'a.1', 'a.2', ... that is free."""
    unique = list(names)
    taken = set(unique)
    suffixes: Counter[str] = Counter()
    for position, name in enumerate(unique):
        if suffix := suffixes.get(name, 0):
            while (numbered := f"{name}.{suffix}") in taken:
                suffix += 1
            unique[position] = numbered
            taken.add(numbered)
        suffixes[name] = suffix + 1
    return unique


def _make_name(name: str) -> str:
    if not name or not _is_allowed(name[0]) or _NEEDS_PREFIX.match(name):
        name = "X" + name
    name = "".join(character if _is_allowed(character) else "." for character in name)
    return name + "." if name in RESERVED else name


def _is_allowed(character: str) -> bool:
    """R asks the locale what a letter is. These are the categories that UTF-8 locales accept."""
    category = unicodedata.category(character)
    return character in "._" or category[0] == "L" or category in ("Nd", "Nl", "Mc")
