"""Numbers that are whole, or were rounded before they were compared."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._numerics.arrays import EPS

# A double holds 15 decimal digits, so to more than these every number looks rounded.
_DIGITS = 15
# Most columns show in their first rows that they are not rounded, which spares reading the rest.
_HEAD = 64


def is_rounded(values: NDArray[Any], decimals: int | NDArray[Any]) -> Any:
    """For each column, whether it has no digits past `decimals`, but for a parser's last bits."""
    if len(values) > _HEAD and np.ndim(decimals) == 0:
        head = is_rounded(values[:_HEAD], decimals)
        if not head.any():
            return head
    shifted = values * 10.0**decimals
    return ~np.any(np.abs(shifted - np.rint(shifted)) > 4 * EPS * np.abs(shifted), axis=0)


def is_whole(values: NDArray[Any]) -> Any:
    """For each column, whether it holds only whole numbers and missing values."""
    if len(values) > _HEAD and not (head := is_whole(values[:_HEAD])).any():
        return head
    return ~np.any(np.abs(values - np.rint(values)) > 0, axis=0)


def rounding_error(values: NDArray[Any], decimals: int | None) -> Any:
    """For each column, half a unit in the last decimal that it shows, from `decimals` on.

    A column that was not rounded, such as the p-values beside rounded estimates, gets nothing.
    """
    error = np.zeros(values.shape[1:])
    if decimals is None:
        return error
    for shown in range(decimals, _DIGITS + 1):
        found = (error == 0) & is_rounded(values, shown)
        error = np.where(found, 0.5 * 10.0**-shown, error)
        if error.all():
            break
    return error


def decimals_that_explain(ours: NDArray[Any], theirs: NDArray[Any]) -> int | None:
    """The most decimals to which R's values are ours rounded, if that can be no accident."""
    error = np.abs(ours - theirs).max()
    if not 0 < error < np.inf:
        return None
    decimals = int(np.floor(np.log10(0.5 / error) + 1e-6))
    # One or two values, such as 2.3 against 2, are as likely to be wrong.
    is_telling = decimals >= (0 if len(theirs) > 2 else 2)
    return decimals if is_telling and decimals < _DIGITS and _end_at(theirs, decimals) else None


def digits_that_explain(ours: NDArray[Any], theirs: NDArray[Any]) -> int | None:
    """The same for significant digits, as from `signif` or a printout."""
    power = np.floor(np.log10(np.abs(theirs)))
    error = (np.abs(ours - theirs) / 10.0**power).max()
    if not 0 < error < np.inf or len(theirs) < 3:
        return None
    digits = int(np.floor(np.log10(5 / error) + 1e-6))
    return digits if 2 <= digits < _DIGITS and _end_at(theirs, digits - 1 - power) else None


def _end_at(values: NDArray[Any], decimals: int | NDArray[Any]) -> bool:
    """0.3 has no digits past the seventh either, but an error in the eighth is not its rounding."""
    return bool(is_rounded(values, decimals) and not is_rounded(values, decimals - 3))
