"""Scores for new data: the `predict` that `prcomp` and `princomp` share."""

from collections import Counter
from typing import Any

import numpy as np

from ..._model.coerce import as_matrix, column_names
from ..._model.diagnose import r_errors
from ..._model.errors import RDifferenceWarning, RError, warn
from ..._model.formula import model_columns
from ..._model.formula.design import NO_MATCH
from ..._model.holders import familiar, take_columns
from ..._model.labels import Labels
from ..._model.named import NamedArray
from ..._model.outputs import mark_missing, missing_cells, with_row_names
from ..._numerics.arrays import Array
from ..._numerics.sources.standardizer import Standardizer

_NOT_A_MATRIX = "'newdata' must be a matrix or data frame: for one observation, give one of one row"


def project(
    newdata: object, weights: Array, center: Any, scale: Any, formula: str | None = None
) -> NamedArray:
    """`scale(newdata, center, scale) @ weights`, matching columns to the row names of `weights`.

    `center` and `scale` are vectors or False. `formula` is the text of the fit's formula, if any.
    """
    variables, components = (getattr(weights, axis, None) for axis in ("rownames", "colnames"))
    newdata = familiar(newdata)
    if type(newdata) is dict or getattr(newdata, "ndim", 2) != 2:
        raise RError(_NOT_A_MATRIX)
    if formula is not None and variables is not None and column_names(newdata) is not None:
        newdata = model_columns(formula, variables, newdata)
    elif variables is not None:
        newdata = _columns_named(newdata, variables)
    matrix = as_matrix(newdata, "newdata", "non-numeric argument to binary operator")
    if matrix.is_vector:
        raise RError(_NOT_A_MATRIX)
    if matrix.shape[1] != len(weights):
        raise RError(
            "'newdata' does not have the correct number of columns: "
            f"it has {matrix.shape[1]} and the fit has {len(weights)}"
        )
    view = Standardizer.of_columns(
        *(None if v is False else np.asarray(v) for v in (center, scale))
    )
    with r_errors(matrix):
        scores = view.times(matrix.source, np.asarray(weights)).array
        missing = missing_cells(scores[:, :1], matrix)
    mark_missing(scores, None if missing is None else missing.any(axis=1))
    return with_row_names(scores, matrix, components)  # type: ignore[no-any-return]


def _columns_named(newdata: object, variables: Labels) -> object:
    names = column_names(newdata)
    if names is None:
        raise RError(f"{NO_MATCH}: it has no column names, and the fit has")
    if names == variables:
        if len(set(names)) < len(names):
            warn(
                "the columns have duplicate names and were matched by position; "
                "R takes the first of each name every time",
                RDifferenceWarning,
            )
        return newdata
    positions = {name: position for position, name in enumerate(names)}
    absent = [name for name in variables if name not in positions]
    if absent:
        raise RError(f"{NO_MATCH}: it lacks {', '.join(map(repr, absent[:5]))}")
    counts = Counter(names) + Counter(variables)
    repeated = next((name for name in variables if counts[name] > 2), None)
    if repeated is not None:
        raise RError(
            f"{NO_MATCH}: {repeated!r} names several columns; "
            "give exactly the fit's columns, in the fit's order"
        )
    return take_columns(newdata, [positions[name] for name in variables])
