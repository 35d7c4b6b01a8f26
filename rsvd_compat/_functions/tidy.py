"""The `tidy` and `augment` of R's broom package, as pandas frames."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._model.arguments import describe
from .._model.coerce import as_matrix, column_names, row_names
from .._model.errors import RError
from .._model.inputs import holder_of, in_memory
from .._model.inputs.records import Records
from .._model.labels import Labels, numbered
from .._model.missing import NA
from .._numerics.arrays import shares_of_squares
from .prcomp import Prcomp
from .svd import Svd

if TYPE_CHECKING:
    import pandas as pd

_PARTS = {
    **dict.fromkeys(["u", "x", "samples", "scores"], "u"),
    **dict.fromkeys(["v", "rotation", "variables", "loadings"], "v"),
    **dict.fromkeys(["d", "pcs", "eigenvalues"], "d"),
}


def tidy(x: Prcomp | Svd, matrix: str = "u") -> "pd.DataFrame":
    """One part of a `prcomp` or `svd` result in long form, with broom's columns and row order.

    Parameters
    ----------
    x : Prcomp or Svd
    matrix : str
        "u" (or "x", "scores", "samples") gives the columns `row`, `PC` and `value`.
        "v" (or "rotation", "loadings", "variables") gives `column`, `PC` and `value`.
        "d" (or "pcs", "eigenvalues") gives `PC`, `std.dev`, `percent` and `cumulative`. The
        last two are NA for a truncated `svd`, which does not hold the total.

    Returns
    -------
    pandas.DataFrame
        Components, and rows or columns that have no names, are numbered from 1 as in broom.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> tidy(prcomp(datasets.load("USArrests"), scale=True), "rotation").head(2)
       column  PC     value
    0  Murder   1 -0.535899
    1  Murder   2 -0.418181
    """
    import pandas as pd

    if not isinstance(x, Prcomp | Svd):
        raise RError(f"No `tidy()` method for {describe(x)}: it takes a result of prcomp or svd")
    if not isinstance(matrix, str) or matrix not in _PARTS:
        raise RError(
            f"`matrix` must be one of {', '.join(map(repr, _PARTS))}, not {describe(matrix)}"
        )
    part = _PARTS[matrix]
    if part == "d":
        return pd.DataFrame(_importance(x))
    field = part if isinstance(x, Svd) else {"u": "x", "v": "rotation"}[part]
    if field not in x:
        raise RError(f"the result has no '{field}': it was computed without it")
    table = as_matrix(in_memory(x[field]), field)
    values, names = table.dense(), table.rownames
    rows, components = np.arange(len(values)), np.arange(1, values.shape[1] + 1)
    # broom goes down the columns of an svd, and along the rows of a prcomp.
    if isinstance(x, Svd):
        rows, components, values = (
            np.tile(rows, len(components)),
            components.repeat(len(rows)),
            values.T,
        )
    else:
        rows, components = rows.repeat(len(components)), np.tile(components, len(rows))
    labels = rows + 1 if names is None else names.to_pandas().take(rows)
    key = "row" if part == "u" else "column"
    return pd.DataFrame({key: labels, "PC": components, "value": values.flatten()}, copy=False)


def _importance(x: Prcomp | Svd) -> dict[str, Any]:
    if isinstance(x, Prcomp):
        sdev, percent, cumulative = np.asarray(x.summary().importance)
    else:
        sdev = x.d
        percent = np.full(len(sdev), NA) if _lacks_values(x) else shares_of_squares(sdev)
        cumulative = percent.cumsum()
    components = np.arange(1, len(sdev) + 1)
    return {"PC": components, "std.dev": sdev, "percent": percent, "cumulative": cumulative}


def _lacks_values(x: Svd) -> bool:
    """Whether `d` is truncated. In a result that came through a file, only the shapes tell."""
    by_shape = "u" in x and "v" in x and len(x.d) < min(x.u.shape[0], x.v.shape[0])
    return getattr(x, "_is_truncated", False) or by_shape


def augment(x: Prcomp, data: object = None, newdata: object = None) -> "pd.DataFrame":
    """Data with its scores beside it, in the columns `.fittedPC1`, `.fittedPC2` and so on.

    Parameters
    ----------
    x : Prcomp
    data : data frame or matrix, optional
        Columns to put beside the fit's own scores, matched by position.
    newdata : data frame, matrix or records, optional
        Rows to compute scores for, as in `predict`. It takes the place of `data`.

    Returns
    -------
    pandas.DataFrame
        The row names are in the first column, `.rownames`.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> arrests = datasets.load("USArrests")
    >>> augment(prcomp(arrests, scale=True, rank=1), arrests).head(2)
      .rownames  Murder  Assault  UrbanPop  Rape  .fittedPC1
    0   Alabama    13.2      236        58  21.2   -0.975660
    1    Alaska    10.0      263        48  44.5   -1.930538
    """
    import pandas as pd

    if not isinstance(x, Prcomp):
        raise RError(f"No `augment()` method for {describe(x)}: it takes a result of prcomp")
    newdata = in_memory(newdata)
    scores = as_matrix(in_memory(x.predict(newdata)))
    count, width = scores.shape
    beside = in_memory(data) if newdata is None else newdata
    if records := Records.of(holder_of(newdata), None):
        beside = pd.DataFrame(records.data, scores.rownames and scores.rownames.to_pandas())
    table, rownames = (
        (pd.DataFrame(index=range(count)), scores.rownames) if beside is None else _table(beside)
    )
    if len(table) != count:
        hint = (
            "; fit with na_action='na.exclude' to keep incomplete rows" if "na_action" in x else ""
        )
        raise RError(f"arguments imply differing number of rows: {len(table)}, {count}{hint}")
    components = scores.colnames or column_names(x.rotation) or numbered("PC", width)
    names = [f".fitted{name}" for name in components]
    labels = pd.DataFrame({".rownames": (rownames or Labels(range(1, count + 1))).to_pandas()})
    fitted = pd.DataFrame(scores.dense(), columns=names, copy=False)
    return pd.concat([labels, table, fitted], axis="columns")


def _table(data: Any) -> "tuple[pd.DataFrame, Labels | None]":
    """A copy of `data` as a frame with a default index, and its row names."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        table = data.copy()
        table.index = pd.RangeIndex(len(table))
        return table, row_names(data.index)
    matrix = as_matrix(data, "data", "'data' must be a data frame or a numeric matrix")
    columns = list(matrix.colnames or numbered("", matrix.shape[1]))
    return pd.DataFrame(matrix.dense(), columns=columns, copy=True), matrix.rownames
