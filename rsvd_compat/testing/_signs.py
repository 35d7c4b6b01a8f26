"""Giving a result the signs of another."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .._model.errors import RError
from .._model.rlist import RList
from ._verdict.angles import cosines, phases
from ._verdict.files import operands
from ._verdict.forms import Operand, Record, Table, as_table
from ._verdict.layout import layout_of

Result = TypeVar("Result")


def align_signs(result: Result, reference: object) -> Result:
    """A copy of `result` in which each component has the sign that it has in `reference`.

    One sign, or complex phase, serves all of a component's matrices, so that the copy is still a
    decomposition of the same data and predicts in agreement with its scores.

    Parameters
    ----------
    result : object
        Anything that `compare` takes as `actual` and that has components.
    reference : object
        Another such result, the path of a file, or just a matrix of loadings or scores,
        such as a published table. It may be rounded, and may have only the first components; the
        others keep their signs. If both sides name their rows, those are matched by name.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> from rsvd_compat.testing import align_signs
    >>> fit = prcomp(datasets.load("USArrests"), scale=True)
    >>> in_the_book = [[-0.54, 0.42], [-0.58, 0.19], [-0.28, -0.87], [-0.54, -0.17]]
    >>> fit.rotation["Murder"].round(2).tolist()
    [-0.54, -0.42, 0.34, 0.65]
    >>> align_signs(fit, in_the_book).rotation["Murder"].round(2).tolist()
    [-0.54, 0.42, 0.34, 0.65]
    """
    ours, theirs = operands(result, reference)
    matrices, wanted = _matrices(ours), _matrices(theirs)
    pairs = [
        pair
        for name, matrix in matrices.items()
        for other, target in wanted.items()
        if name == other or "" in (name, other) or {name, other} == {"rotation", "loadings"}
        if (pair := _common_part(matrix, target))
    ]
    if not pairs:
        raise RError("the result and the reference have no matrix of components with the same rows")
    with np.errstate(over="ignore", under="ignore"):
        signs = phases(cosines(pairs[:1]))
    return cast(Result, _turned(result, signs, matrices))


def _matrices(value: Operand) -> dict[str, Table]:
    """The matrices that hold components, loadings first. A bare matrix has the name ''."""
    # The caller vouches for these being components, however they were scaled.
    if isinstance(value, Record) and (layout := layout_of(replace(value, is_result=True))):
        return {name: table for name in layout.matrices if (table := value.table(name))}
    table = as_table(value)
    return {"": table} if table and table.is_numeric else {}


def _common_part(ours: Table, theirs: Table) -> tuple[NDArray[Any], NDArray[Any]] | None:
    names, wanted = ours.dimnames[0], theirs.dimnames[0]
    if names and wanted and names != wanted:
        if not all(label in names for label in wanted):
            return None
        ours = ours.take([names.position(label) for label in wanted], 0)
    if len(ours.values) != len(theirs.values) or not (ours.values.size and theirs.values.size):
        return None
    first, second = (table.values.reshape(len(table.values), -1) for table in (ours, theirs))
    count = min(first.shape[1], second.shape[1])
    return first[:, :count], second[:, :count]


def _turned(result: Any, signs: NDArray[Any], matrices: dict[str, Table]) -> Any:
    def columns(matrix: Any) -> Any:
        shape = np.shape(matrix)
        count = shape[1] if len(shape) > 1 else 1
        factors = np.append(signs, np.ones(count))[:count]
        product = (np.array(matrix) if isinstance(matrix, list) else matrix) * factors
        if isinstance(matrix, np.ndarray) and type(product) is not type(matrix):
            # Arithmetic drops a subclass, such as that of princomp's loadings; assignment does not.
            whole = matrix.astype(product.dtype)
            whole[...] = product
            return whole
        return product

    def rows(matrix: Any) -> Any:
        return columns(np.conj(matrix).T).conj().T

    if "" in matrices:
        return columns(result)
    copy: Any = deepcopy(dict(result) if isinstance(result, Mapping) else result)
    if isinstance(result, RList | Mapping):
        for name in matrices:
            if name in result:
                copy[name] = columns(result[name])
            else:
                copy["vt"] = rows(result["vt"])
    elif isinstance(result, tuple):
        parts = columns(result[0]), copy[1], rows(result[2])
        return getattr(result, "_make", tuple)(parts)
    else:
        pca = copy[-1] if hasattr(copy, "steps") else copy
        pca.components_ = rows(pca.components_)
    return copy
