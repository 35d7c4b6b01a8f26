"""What the first few components keep of the data, and what they lose."""

from typing import Any

import numpy as np

from .._model.coerce import as_matrix
from .._model.components import Components, Fit, component_count
from .._model.errors import RError
from .._model.labels import Labels
from .._model.named import NamedArray, named
from .._model.outputs import with_row_names
from .._numerics.arrays import Array, adjoint
from .._numerics.lapack.blas import multiply
from .._numerics.sources.base import LocalSource
from .princomp import Princomp
from .svd import LaSvd, Svd


def variance_explained(fit: Fit) -> NamedArray:
    """Each component's share of the total variance: R's `sdev^2 / sum(sdev^2)`.

    Parameters
    ----------
    fit : Prcomp or Princomp

    Returns
    -------
    NamedArray
        Unrounded shares, one for each value of `sdev`, which covers the components that `rank` or
        `tol` dropped as well. They sum to 1, or for a truncated fit to its share of `totalvar`.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> sepals = datasets.load("iris")[["Sepal.Length", "Sepal.Width"]]
    >>> variance_explained(prcomp(sepals)).round(4).tolist()
    [0.7872, 0.2128]
    """
    parts = Components.of(fit, "variance_explained")
    return named(parts.shares, parts.names)


def reconstruct(fit: Fit | Svd | LaSvd, k: int) -> NamedArray:
    """The data as the first `k` components give it back, in its own units.

    Parameters
    ----------
    fit : Prcomp, Princomp, Svd or LaSvd
        From a singular value decomposition, the result is the best approximation of rank `k`.
    k : int
        From 0, which gives the centre, to the number of components that the fit holds.

    Returns
    -------
    NamedArray
        A row for each row of the scores, with the names that the fit has.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> pca = prcomp(datasets.load("USArrests"), scale=True)
    >>> reconstruct(pca, 2)[:2].round(1)
            Murder Assault UrbanPop Rape
    Alabama   12.1   235.8     55.3 24.4
    Alaska    14.2   281.2     59.9 29.4
    """
    if isinstance(fit, Svd | LaSvd):
        return _low_rank(fit, k)
    parts = Components.of(fit, "reconstruct")
    k = component_count(k, "k", 0, parts.weights.shape[1])
    scores = parts.first_scores(max(k, 1))
    return _combine(scores, adjoint(parts.directions[:, :k]), parts.center, parts.variables)


def reconstruction_error(fit: Fit, k: int) -> float:
    """The mean over rows of the squared distance from the data to `reconstruct(fit, k)`.

    Parameters
    ----------
    fit : Prcomp or Princomp
    k : int
        From 0 to the number of components that the fit holds.

    Returns
    -------
    float
        In the data's units, squared, even if the fit is scaled. Rows that a formula dropped do
        not count.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> sepals = datasets.load("iris")[["Sepal.Length", "Sepal.Width"]]
    >>> round(reconstruction_error(prcomp(sepals), 1), 4)
    0.1851
    """
    parts = Components.of(fit, "reconstruction_error")
    kept = parts.weights.shape[1]
    k = component_count(k, "k", 0, kept)
    if isinstance(fit, Princomp) and parts.scores is not None:
        # Given `covmat`, the scores are correlated and their variances are not `sdev**2`.
        products, rows = _cross_products(parts.scores)
        dropped = parts.directions[:, k:]
        return float(np.sum(products[k:, k:] * (dropped.T @ dropped)) / rows)
    # The scores are uncorrelated, so each component's loss adds to the others'.
    lost = np.square(np.abs(parts.directions[:, k:] * parts.sdev[k:kept])).sum()
    lost += _variance_beyond_rank(parts)
    if isinstance(fit, Princomp):
        return float(lost)
    _, rows = _cross_products(parts.first_scores(1))
    return float(lost * max(rows - 1, 1) / rows)


def _low_rank(fit: Svd | LaSvd, k: int) -> NamedArray:
    right = fit.v if isinstance(fit, Svd) else fit.vt
    if fit.u is None or right is None:
        raise RError("the decomposition lacks its singular vectors: 'nu' and 'nv' must not be 0")
    vt = adjoint(np.asarray(right)) if isinstance(fit, Svd) else np.asarray(right)
    k = component_count(k, "k", 0, min(len(fit.d), fit.u.shape[1], len(vt)))
    return _combine(fit.u[:, : max(k, 1)], fit.d[:k, np.newaxis] * vt[:k], None, None)


def _combine(
    scores: Any, directions: Array, center: Array | None, variables: Labels | None
) -> NamedArray:
    """`scores @ directions + center`, in one pass over the result."""
    matrix = as_matrix(scores)
    if not len(directions):  # one component of weight zero, so that rows of NA stay NA
        directions = np.zeros((1, directions.shape[1]))

    def write(piece: LocalSource, start: int, out: Array) -> None:
        multiply(piece.dense(), directions, out)
        if center is not None:
            out += center

    dtype = np.result_type(matrix.source.dtype, directions)
    values = matrix.source.fill(write, directions.shape[1], dtype).array
    return with_row_names(values, matrix, variables)  # type: ignore[no-any-return]


def _cross_products(scores: Any) -> tuple[Array, int]:
    """`scores.T @ scores` over the rows that are not NA, and how many those are."""

    def summarise(block: Array) -> tuple[Array, int]:
        missing = np.isnan(block[:, 0])
        block[missing] = 0
        return multiply(block.T, block), len(block) - int(missing.sum())

    source = as_matrix(scores).source
    return source.fold_blocks(summarise, lambda a, b: (a[0] + b[0], a[1] + b[1]))


def _variance_beyond_rank(parts: Components) -> float:
    """The variance, in the data's units, of the components whose loadings were not kept."""
    kept = parts.weights.shape[1]
    if parts.totalvar is None:
        dropped = parts.sdev[kept:]
    else:  # As one component. Rounding can make the difference negative when nothing is left.
        dropped = np.sqrt([max(parts.totalvar - np.square(parts.sdev[:kept]).sum(), 0)])
    units = np.abs(parts.scale)
    if kept == len(units) or not dropped.any():
        return 0
    if (units == units[0]).all():
        return float(np.square(dropped * units[0]).sum())
    # Each standardised variable has variance 1, and what the kept components lack is the rest.
    rest = 1 - np.square(np.abs(parts.weights * parts.sdev[:kept])).sum(axis=1)
    # Each variable's part is as accurate as the fit, for which the promise is 1e-10.
    total, slack = np.square(dropped).sum(), 1e-10 * len(units)
    if abs(rest.sum() - total) > slack or rest.min() < -slack:
        raise RError(
            "the error in the data's units needs the loadings that 'rank' or 'tol' dropped, "
            "since 'scale' was a vector: refit without them"
        )
    return float(np.square(units) @ np.clip(rest, 0, total))
