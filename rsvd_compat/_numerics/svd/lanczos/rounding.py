"""How far R's Lanczos vectors may be from ours, since its rounding errors are not ours.

The vectors are a well-conditioned function of the singular values and of the start's part in each
singular vector. A part near rounding error is itself unknown, and so are the vectors of the steps
at which it has grown to full size. So is the long vector of a singular value near zero.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import EPS, Reals

# Three times the most by which R's rounding errors and ours were seen to differ in size.
_RATIO = 30.0
# A smallest value that is this far below the next one, and still falling, is taken to be zero.
_ISOLATED = 0.01


class Sensitivity(NamedTuple):
    """What the bidiagonal of the first steps shows about rounding."""

    errors: Reals
    """For each step, how far its unit vectors may move; 1 if they are unknown."""
    null_weight: float
    """The squared part of the start in null vectors, as far as the steps show."""
    has_hidden_value: bool
    """Whether a value other than zero has grown out of rounding error."""


def sensitivity(b: Reals, zeros: int, length: int) -> Sensitivity:
    """From `Steps.bidiagonal`, whose first `zeros` entries are those of empty columns and rows."""
    # Relative to the largest value. R's long sums leave about 0.3 sqrt(length) roundoffs.
    error = EPS * (100 + 3 * np.sqrt(length))
    rows, columns = zeros // 2, (zeros + 1) // 2
    left, d, right = np.linalg.svd(b[rows:, columns:-1], full_matrices=False)
    residual, d = b[-1, -1] * abs(left[-1, -1]) / d[0], np.maximum(d / d[0], EPS / _RATIO)
    parts = np.abs(left[0] if zeros % 2 else right[:, 0])
    gaps = np.maximum(np.abs(d - d[:, None]), EPS)
    np.fill_diagonal(gaps, np.inf)
    # First-order perturbation theory: each other vector leaks into this one, by error over gap.
    part_errors = error * (1 / gaps).dot(parts) / np.maximum(parts, EPS**2)
    is_zero = d < 10 * error
    null_errors = np.maximum(error / d, _RATIO * is_zero)

    hidden, errors = np.zeros((2, len(b)))
    hidden[rows:] = np.abs(left).dot(np.minimum(part_errors, _RATIO))
    hidden[columns:] += np.minimum(part_errors, _RATIO).dot(np.abs(right))
    errors[rows:] = np.abs(left).dot(null_errors)
    # One null vector passes, and leaves the later steps as they would be. Hidden ones may be many.
    errors = np.minimum(errors + np.maximum.accumulate(hidden), 1.0)

    is_null = is_zero | (d < min(_ISOLATED * d[max(len(d) - 2, 0)], residual))
    is_hidden = (part_errors > _RATIO) & ~is_null
    return Sensitivity(errors, float(np.square(parts[is_null]).sum()), bool(is_hidden.any()))
