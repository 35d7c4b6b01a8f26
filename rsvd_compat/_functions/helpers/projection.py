"""Scores for new data: the `predict` that `prcomp` and `princomp` share."""

from typing import Any

import numpy as np

from ..._model.diagnose import r_errors
from ..._model.errors import RError
from ..._model.formula import model_columns
from ..._model.inputs.base import Holder, holder_of
from ..._model.inputs.records import Records
from ..._model.labels import Labels
from ..._model.named import NamedArray
from ..._model.newdata import match_columns
from ..._model.outputs import mark_missing, missing_cells, with_row_names
from ..._numerics.arrays import Array
from ..._numerics.sources.standardizer import Standardizer

_NOT_NUMERIC = "non-numeric argument to binary operator"
_NOT_A_MATRIX = (
    "'newdata' must be a matrix or data frame: for one observation, give a matrix of one row, "
    "or a dict or series of numbers; for a dict of columns, pass pandas.DataFrame(newdata)"
)


def project(
    newdata: object, weights: Array, center: Any, scale: Any, formula: str | None = None
) -> NamedArray:
    """`scale(newdata, center, scale) @ weights`, matching columns to the row names of `weights`.

    `center` and `scale` are vectors or False. `formula` is the text of the fit's formula, if any.
    """
    variables, components = weights._dimnames if isinstance(weights, NamedArray) else (None, None)
    holder = _fit_columns(holder_of(newdata), variables, formula)
    matrix = holder.as_matrix("newdata", _NOT_NUMERIC)
    if matrix.is_vector:
        raise RError(_NOT_A_MATRIX)
    if matrix.shape[1] != len(weights):
        raise RError(
            "'newdata' does not have the correct number of columns: "
            f"it has {matrix.shape[1]} and the fit has {len(weights)}"
        )
    standardizer = Standardizer.of_columns(
        None if center is False else np.asarray(center),
        None if scale is False else np.asarray(scale),
    )
    with r_errors(matrix):
        scores = standardizer.times(matrix.source, np.asarray(weights)).array
        missing = None if matrix.source.is_lazy else missing_cells(scores[:, :1], matrix)
    mark_missing(scores, None if missing is None else missing.any(axis=1))
    return with_row_names(scores, matrix, components)  # type: ignore[no-any-return]


def _fit_columns(holder: Holder, variables: Labels | None, formula: str | None) -> Holder:
    """The columns of new data that stand for the fit's `variables`, in their order."""
    holder = Records.of(holder, variables if formula is None else None) or holder
    names = holder.colnames()
    if names is None and type(holder.data) is dict:
        raise RError(_NOT_A_MATRIX)
    if variables is None:
        return holder
    # What is no matrix at all is refused for that, rather than for having no names.
    if names is None and holder.as_matrix("newdata", _NOT_NUMERIC).is_vector:
        raise RError(_NOT_A_MATRIX)
    # As in R, columns that are there under the names of a formula's terms are used as they are.
    if formula and names and not set(variables) <= set(names):
        return holder_of(model_columns(formula, variables, holder))
    positions = match_columns(variables, names)
    return holder if positions is None else holder.take_columns(positions)
