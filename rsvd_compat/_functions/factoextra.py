"""The tables of R's factoextra package: `get_eig`, `get_pca_var` and `get_pca_ind`."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from .._model.coerce import as_matrix
from .._model.components import Components, Fit
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.inputs import in_memory
from .._model.labels import RowNumbers, numbered
from .._model.named import NamedArray, named
from .._model.rlist import RList
from .loadings import as_loadings
from .princomp import Princomp

if TYPE_CHECKING:
    import pandas as pd


class PcaVar(RList):
    """The variables of a fit, with a row for each variable and a column for each component."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    coord: NamedArray
    cor: NamedArray
    cos2: NamedArray
    contrib: NamedArray


class PcaInd(RList):
    """The observations of a fit, with a row for each of them and a column for each component."""

    _r_class: ClassVar[tuple[str, ...]] = ()
    coord: NamedArray
    cos2: NamedArray
    contrib: NamedArray


def get_eig(fit: Fit) -> "pd.DataFrame":
    """The variance of each component, and its percentage of the total variance.

    Parameters
    ----------
    fit : Prcomp or Princomp
        If it is truncated, the percentages are of `totalvar`, and so are those of the full fit.

    Returns
    -------
    pandas.DataFrame
        A row for each value of `sdev`.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> get_eig(prcomp(datasets.load("USArrests"), scale=True)).head(2)
           eigenvalue  variance.percent  cumulative.variance.percent
    Dim.1    2.480242         62.006039                    62.006039
    Dim.2    0.989765         24.744129                    86.750168
    """
    import pandas as pd

    parts = Components.of(fit, "get_eig")
    percent = 100 * parts.shares
    columns = {
        "eigenvalue": np.square(parts.sdev),
        "variance.percent": percent,
        "cumulative.variance.percent": percent.cumsum(),
    }
    return pd.DataFrame(columns, list(numbered("Dim.", len(percent))))


def get_pca_var(fit: Fit) -> PcaVar:
    """How the variables and the components relate.

    Parameters
    ----------
    fit : Prcomp or Princomp

    Returns
    -------
    PcaVar
        `coord` is the loadings times `sdev`, and `cos2` its square. `contrib` is each variable's
        percentage of a component. As in factoextra, `cor` equals `coord`, so it holds correlations
        only if the fit is centred and scaled.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> get_pca_var(prcomp(datasets.load("USArrests"), scale=True)).contrib[:2].round(1)
            Dim.1 Dim.2 Dim.3 Dim.4
    Murder   28.7  17.5  11.6  42.1
    Assault  34.0   3.5   7.2  55.3
    """
    parts = _real_components(fit, "get_pca_var")
    kept = parts.weights.shape[1]
    if kept < len(parts.sdev):
        warn(
            "factoextra multiplies the loadings by the wrong 'sdev' when 'rank' or 'tol' dropped "
            "components; these are its values for the full fit",
            RDifferenceWarning,
        )
    coord = named(parts.weights * parts.sdev[:kept], parts.variables, numbered("Dim.", kept))
    if isinstance(fit, Princomp):
        coord = as_loadings(coord)
    cos2 = coord**2
    with np.errstate(invalid="ignore"):  # A component with no variance gets NaN, as in R.
        contrib = cos2 / np.asarray(cos2).sum(axis=0) * 100
    return PcaVar(coord=coord, cor=coord.copy(), cos2=cos2, contrib=contrib)


def get_pca_ind(fit: Fit) -> PcaInd:
    """How the observations and the components relate.

    Parameters
    ----------
    fit : Prcomp or Princomp
        It must have scores. Lazy ones are computed.

    Returns
    -------
    PcaInd
        `coord` is the scores. `cos2` is each component's share of a row's squared length, over the
        components that the fit kept. `contrib` is `100 * score**2 / (n * sdev**2)`, so that for
        `prcomp` a column sums to `100 * (n - 1) / n`. Both are as in factoextra.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> get_pca_ind(prcomp(datasets.load("USArrests"), scale=True)).cos2[:2].round(2)
            Dim.1 Dim.2 Dim.3 Dim.4
    Alabama  0.39  0.52  0.08  0.01
    Alaska   0.41  0.12  0.45  0.02
    """
    parts = _real_components(fit, "get_pca_ind")
    kept = parts.weights.shape[1]
    scores = as_matrix(in_memory(parts.first_scores(kept)))
    coord = np.array(scores.dense())
    squares = np.square(coord)
    with np.errstate(divide="ignore", invalid="ignore"):  # A row at the centre gets NaN, as in R.
        contrib = squares * (100 / len(coord) / np.square(parts.sdev[:kept]))
        squares /= np.einsum("ij->i", squares)[:, np.newaxis]
    names = scores.rownames or RowNumbers(range(1, len(coord) + 1)), numbered("Dim.", kept)
    return PcaInd(
        coord=named(coord, *names), cos2=named(squares, *names), contrib=named(contrib, *names)
    )


def _real_components(fit: Fit, function: str) -> Components:
    parts = Components.of(fit, function)
    if np.iscomplexobj(parts.weights):
        raise RError(f"'{function}' is not defined for complex PCA")
    return parts
