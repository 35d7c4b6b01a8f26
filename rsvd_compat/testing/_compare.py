"""Saying whether a result matches R's, and if not, why."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ._causes import diagnose
from ._findings import Findings, components
from ._operands import operands
from ._walk import differences

Signs = Literal["exact", "ignore"]

# Fields that agree are left out of a report that would be longer than this.
_MOST_LINES = 30


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. It is true if `ok` is, and its `str` is the report.

    Attributes
    ----------
    ok : bool
        Whether the two sides agree.
    flipped : list of int
        The components whose sign, or complex phase, is not R's, counting from 0.
    causes : list of str
        The usual mistakes that were recognised.
    """

    ok: bool
    flipped: list[int]
    causes: list[str]
    _report: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self._report


def compare(
    actual: object, expected: object, *, rtol: float = 1e-9, signs: Signs = "exact"
) -> Comparison:
    """Compare a result with R's, and name the likely causes of any difference.

    Parameters
    ----------
    actual : object
        A result of this package, an array, a data frame, a dict of R's fields, NumPy's or SciPy's
        `(u, s, vh)`, or a fitted scikit-learn `PCA`, alone or in a pipeline after a
        `StandardScaler`.
    expected : object
        R's value, from the `r` fixture or `run_r`, or the path of an `.rds` file.
    rtol : float
        A value may be off by `rtol` of itself plus `rtol / 100` of the largest one. A unit vector
        may be off by `rtol`, and by more when its singular value is close to another.
    signs : {"exact", "ignore"}
        With "ignore" a component may be flipped, in all of its matrices together.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from rsvd_compat import svd
    >>> from rsvd_compat.testing import compare
    >>> right = svd([[1, 2, 3], [2, 5, 7]])
    >>> port = {"d": right.d, "u": right.u * [1, -1], "v": right.v * [1, -1]}
    >>> compare(port, right).flipped
    [1]
    >>> compare(port, right, signs="ignore").ok
    True
    """
    if signs not in ("exact", "ignore"):
        raise ValueError(f"signs must be 'exact' or 'ignore', not {signs!r}")
    if not 0 <= rtol < 1:
        raise ValueError(f"rtol must be at least 0 and less than 1, not {rtol!r}")
    ours, theirs = operands(actual, expected)
    # A wrong result may hold anything, and NaN and Inf are looked for where they matter.
    with np.errstate(all="ignore"):
        found = differences(ours, theirs, rtol)
        diagnosis = diagnose(ours, theirs, found)
    flipped = sorted((diagnosis.remaining or found).flipped)
    ok = found.compared > 0 and not found.failures and not (flipped and signs == "exact")
    causes, notes = list(diagnosis.causes), list(found.notes)
    if flipped and signs == "exact":
        causes.append(f"flipped {components(flipped)}: see align_signs, or pass signs='ignore'")
    elif flipped:
        notes.append(f"signs ignored: flipped {components(flipped)}")
    if found.flipped:
        notes.append("errors are measured with the flipped components turned back")
    lines = [f"{'Matches' if ok else 'Differs from'} R (rtol {rtol:g})", *_field_lines(found)]
    if not (found.compared or found.failures):
        lines.append("Nothing was compared.")
    lines += [f"Cause: {cause}" for cause in causes]
    if causes and diagnosis.remaining:
        left = ", ".join(dict.fromkeys(item.field for item in diagnosis.remaining.failures))
        lines.append(f"That does not explain: {left}" if left else "Nothing else differs.")
    elif causes:
        lines.append("That may hide other differences: mend it and compare again.")
    lines += [f"Note: {note}" for note in notes]
    return Comparison(ok, flipped, causes, "\n".join(lines))


def assert_matches_r(
    actual: object, expected: object, *, rtol: float = 1e-9, signs: Signs = "exact"
) -> None:
    """Raise AssertionError, with the report of `compare`, unless `actual` matches `expected`.

    The parameters are those of `compare`.

    Examples
    --------
    >>> from rsvd_compat.testing import assert_matches_r
    >>> assert_matches_r([1.0, 2.5], [1.0, 2.0])
    Traceback (most recent call last):
    AssertionError: Differs from R (rtol 1e-09)
      value  DIFFERS  largest error 0.5 at [1]: 2.5, R has 2.0 (1 of 2 differ)
    """
    __tracebackhide__ = True
    comparison = compare(actual, expected, rtol=rtol, signs=signs)
    if not comparison.ok:
        raise AssertionError(str(comparison))


def _field_lines(found: Findings) -> list[str]:
    shown = found.items if len(found.items) <= _MOST_LINES else found.failures[:_MOST_LINES]
    width = max((len(item.field) for item in shown), default=0)
    lines = [
        f"  {item.field:{width}}  {'ok' if item.ok else 'DIFFERS':7}  {item.text}" for item in shown
    ]
    if hidden := len(found.items) - len(shown):
        lines.append(f"  and {hidden} more, of which {len(found.failures) - len(shown)} differ")
    return lines
