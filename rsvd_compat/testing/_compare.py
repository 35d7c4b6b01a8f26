"""Saying whether a result matches R's, and if not, why."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from .._model.errors import RError
from ._diagnosis.causes import diagnose
from ._diagnosis.fragile_signs import fragile_signs
from ._report import report, rounding_causes, sign_causes, unchecked
from ._verdict.files import operands
from ._verdict.forms import Frame, Operand, Record, Table
from ._verdict.options import DEFAULT_RTOL, Names, Options, Signs
from ._verdict.walk import differences
from ._verdict.words import listed, quoted


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. It is true if `ok` is, and its `str` is the report.

    Attributes
    ----------
    ok : bool
        Whether the two sides agree.
    flipped : list of int
        The components or columns whose sign, or complex phase, is not R's, counting from 0.
    causes : list of str
        The usual mistakes that were recognised.
    unchecked : list of str
        What the verdict does not cover, as in the report's first line.
    """

    ok: bool
    flipped: list[int]
    causes: list[str]
    unchecked: list[str]
    _report: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self._report


def compare(
    actual: object,
    expected: object,
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float = 0,
    decimals: int | None = None,
    signs: Signs = "exact",
    key: Names = None,
    only: Names = None,
) -> Comparison:
    """Compare a result with R's, and name the likely causes of any difference.

    Parameters
    ----------
    actual : object
        A result of this package, an array, a data frame, a dict of R's fields, NumPy's or SciPy's
        `(u, s, vh)`, or a fitted scikit-learn `PCA`, alone or in a pipeline after a
        `StandardScaler`. Or the path of a `.csv`, `.tsv`, `.txt`, `.rds` or `.RData` file.
    expected : object
        R's value, from the `r` fixture or `run_r`, or the path of such a file.
    rtol : float
        The error allowed in a value, as a share of R's. Values that come from cancellation, such
        as scores and residuals, get a little more. Integers, text and factor levels are exact.
    atol : float
        An absolute error that is allowed in every number, on top of that.
    decimals : int, optional
        Says that R's side was rounded, to at least so many decimals. Each rounded column may be off
        by half a unit in the last decimal that it shows.
    signs : {"exact", "ignore"} or list
        With "ignore" any column or component may be flipped, in all of its matrices together. A
        list frees only the ones in it, by name or by position from 0.
    key : str or list of str, optional
        The columns by which rows are matched, in any order. "row.names" means the row labels.
    only : str or list of str, optional
        The fields, columns, or objects in an `.RData` file to compare. "a$b" is field b of a.

    Returns
    -------
    Comparison

    Raises
    ------
    ValueError
        If a file is malformed, or `key`, `only` or `signs` names something that is not there.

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
    options = Options.checked(rtol, atol, decimals, signs, key, only)
    ours, theirs = operands(actual, expected, options.only)
    _require_names(options, ours, theirs)
    # A wrong result may hold anything, and NaN and Inf are looked for where they matter.
    with np.errstate(all="ignore"):
        found = differences(ours, theirs, options)
        if options.key and not found.used_key:
            raise RError(
                f"key {quoted(options.key)} is not in both tables: ours has {_names(ours)}, "
                f"and R's has {_names(theirs)}"
            )
        diagnosis = diagnose(ours, theirs, found)
        last = diagnosis.remaining or found
        fits = [side for side in (theirs, ours) if isinstance(side, Record)]
        fragile = fragile_signs(*fits) if last.wrongly_flipped else set()
    ok = found.compared > 0 and not found.failures and not found.wrongly_flipped
    causes = [
        *dict.fromkeys([*found.causes, *diagnosis.causes, *last.causes]),
        *rounding_causes(last),
        *sign_causes(last.wrongly_flipped, fragile, not isinstance(theirs, Frame)),
    ]
    text = report(ok, found, causes, diagnosis.remaining)
    return Comparison(ok, sorted(last.flipped), causes, unchecked(found), text)


def assert_matches_r(
    actual: object,
    expected: object,
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float = 0,
    decimals: int | None = None,
    signs: Signs = "exact",
    key: Names = None,
    only: Names = None,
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
    comparison = compare(
        actual, expected, rtol=rtol, atol=atol, decimals=decimals, signs=signs, key=key, only=only
    )
    if not comparison.ok:
        raise AssertionError(str(comparison))


def _require_names(options: Options, ours: Operand, theirs: Operand) -> None:
    for name in options.free_signs:
        if isinstance(name, str) and not any(name in _column_names(s) for s in (ours, theirs)):
            raise RError(f"signs names {name!r}, and R's has {_names(theirs)}")


def _column_names(side: Operand) -> Iterator[str]:
    if isinstance(side, Record):
        for name, part in side.fields.items():
            yield name
            yield from _column_names(part)
    elif isinstance(side, Frame):
        yield from side.names or ()
    elif isinstance(side, Table) and side.values.ndim == 2:
        yield from side.dimnames[1] or ()


def _names(side: Operand) -> str:
    return listed(list(dict.fromkeys(_column_names(side)))) or "no named columns"
