"""Finding a fit's columns by name among those of new data."""

from collections import Counter
from collections.abc import Sequence

from .errors import RDifferenceWarning, RError, warn
from .labels import Labels
from .make_names import make_names

NO_MATCH = "'newdata' does not have named columns matching one or more of the original columns"


def match_columns(variables: Labels, names: Labels | None) -> list[int] | None:
    """Where each of `variables` is among `names`; None if the two are the same already."""
    if names is None:
        raise RError(f"{NO_MATCH}: it has no column names, and the fit has")
    if names == variables:
        if variables.has_duplicates:
            warn(
                "the columns have duplicate names and were matched by position; "
                "R takes the first of each name every time",
                RDifferenceWarning,
            )
        return None
    positions = {name: position for position, name in enumerate(names)}
    if absent := [name for name in variables if name not in positions]:
        raise RError(lacking(absent, names))
    if len(positions) < len(names) or variables.has_duplicates:
        counts = Counter(names) + Counter(variables)
        if repeated := [name for name in variables if counts[name] > 2]:
            raise RError(
                f"{NO_MATCH}: {repeated[0]!r} names several columns; "
                "give exactly the fit's columns, in the fit's order"
            )
    return [positions[name] for name in variables]


def lacking(absent: list[str], names: Sequence[str], what: str = "it") -> str:
    """The error for new data with these `names` that has not the fit's columns `absent`."""
    message = f"{NO_MATCH}: {what} lacks {', '.join(map(repr, absent[:5]))}"
    as_in_r = dict(zip(make_names(names, unique=True), names, strict=True))
    pairs = [(as_in_r[name], name) for name in absent if name in as_in_r]
    pairs += [pair for pair in zip(absent, make_names(absent), strict=True) if pair[1] in names]
    if pairs:
        message += (
            "; R's read.csv and data.frame rewrite {!r} as {!r}, "
            "so rename the columns to the fit's names".format(*pairs[0])
        )
    return message
