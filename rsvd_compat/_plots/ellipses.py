"""The ellipses of ggplot2's `stat_ellipse`, which hold about 95% of a group."""

import numpy as np

from .canvas import Points

FEWEST_POINTS = 4
_LEVEL, _SEGMENTS = 0.95, 51  # the defaults of `stat_ellipse`
_NU, _MOST_STEPS, _TOLERANCE = 5, 25, 0.01  # the defaults of `MASS::cov.trob`


def ellipse_outline(points: Points, kind: str) -> Points:
    """The outline for a "t" or "norm" distribution. Points on one line raise LinAlgError."""
    center, covariance = _fit_t(points) if kind == "t" else (points.mean(0), np.cov(points.T))
    # radius**2 / 2 is the quantile of F(2, n - 1), whose distribution function has a closed form.
    freedom = len(points) - 1
    radius = np.sqrt(freedom * np.expm1(-2 / freedom * np.log(1 - _LEVEL)))
    angles = np.linspace(0, 2 * np.pi, _SEGMENTS + 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(center + radius * circle @ np.linalg.cholesky(covariance).T)


def _fit_t(points: Points) -> tuple[Points, Points]:
    """The centre and scatter of a bivariate t distribution, which outliers affect little.

    Points are reweighted by their Mahalanobis distance (Kent, Tyler and Vardi 1994). The stop is
    R's, which is early, and so the scatter is about the centre of the step before.
    """
    weights, center = np.full(len(points), 1 + 2 / _NU), points.mean(axis=0)
    for _ in range(_MOST_STEPS):
        offsets = points - center
        scatter = (offsets.T * weights) @ offsets / weights.sum()
        whitened = np.linalg.inv(np.linalg.cholesky(scatter)) @ offsets.T
        before, weights = weights, (_NU + 2) / (_NU + np.square(whitened).sum(axis=0))
        center = weights @ points / weights.sum()
        if np.abs(weights - before).max() < _TOLERANCE:
            break
    return center, (offsets.T * weights) @ offsets / len(points)
