"""The matrices of R's Matrix package: sparse ones as SciPy's arrays, and dense ones as NumPy's.

A class's three letters give its values (d, l or n: doubles, logicals or a pattern), its
structure (g, s or t: general, symmetric or triangular) and its storage (C, R or T: by column, by
row or in triplets). The dense and the diagonal classes have two letters for the last two.
"""

import re
from typing import Any

import numpy as np
import scipy.sparse

from .._model.labels import Labels
from .._model.named import named
from .value import RValue
from .vectors import flat_values

_SPARSE = re.compile(r"[dln]([gst][CRT]|di)Matrix")
_DENSE = re.compile(r"([dln](ge|sy|sp|tr|tp)|dpo|dpp|cor)Matrix")


def is_matrix(value: RValue) -> bool:
    return value.type == "S4" and any(
        _SPARSE.fullmatch(c) or _DENSE.fullmatch(c) for c in value.classes
    )


def as_matrix(value: RValue) -> Any:
    """A sparse array has R's names as `rownames` and `colnames`, which SciPy's operations drop."""
    kind = value.classes[0]
    rownames, colnames = (axis.data or None for axis in value.attribute("Dimnames"))
    is_symmetric = "uplo" in value.attributes and "diag" not in value.attributes
    if is_symmetric:  # R stores the names of one side only.
        rownames = colnames = colnames or rownames
    if _DENSE.fullmatch(kind):
        array = _dense(value, is_symmetric)
        return named(array, rownames, colnames) if rownames or colnames else array
    matrix = _sparse(value, kind[2], is_symmetric)
    matrix.rownames, matrix.colnames = (names and Labels(names) for names in (rownames, colnames))
    return matrix


def _entries(value: RValue, pattern_size: int = 0) -> Any:
    if "x" not in value.attributes:
        return np.ones(pattern_size, bool)
    is_pattern = value.classes[0].startswith("n")  # in which NA counts as TRUE
    return value.attribute("x") != 0 if is_pattern else flat_values(value.attributes["x"])


def _sparse(value: RValue, storage: str, is_symmetric: bool) -> Any:
    shape = tuple(value.attribute("Dim").tolist())
    i, j, starts = (value.attribute(slot) for slot in "ijp")
    matrix: Any
    if storage == "T":
        matrix = scipy.sparse.coo_array((_entries(value, len(i)), (i, j)), shape)
        matrix.sum_duplicates()
        if value.classes[0].startswith("l") and matrix.dtype != bool:  # TRUE | NA is TRUE.
            true = value.attribute("x") == 1
            anywhere = scipy.sparse.coo_array((true, (i, j)), shape)
            anywhere.sum_duplicates()
            matrix.data[anywhere.data] = 1
    else:
        if storage == "i":  # diagonal
            i = np.arange(len(value.attribute("x")))
            starts = np.arange(shape[0] + 1).clip(max=len(i))
        form, inner = (scipy.sparse.csr_array, j) if storage == "R" else (scipy.sparse.csc_array, i)
        matrix = form((_entries(value, len(inner)), inner, starts), shape)
        matrix.check_format()  # SciPy's compiled code trusts the indices.
    stored_as = matrix.format
    if is_symmetric:
        matrix = matrix + (scipy.sparse.triu(matrix, 1) + scipy.sparse.tril(matrix, -1)).T
    if value.attribute("diag") == ["U"]:  # The diagonal is all ones, and is not stored.
        matrix = matrix + scipy.sparse.eye_array(shape[0], dtype=matrix.dtype)
    return matrix.asformat(stored_as)


def _dense(value: RValue, is_symmetric: bool) -> Any:
    shape, entries = tuple(value.attribute("Dim")), _entries(value)
    if "uplo" not in value.attributes:
        return entries.reshape(shape, order="F")
    # One triangle counts, whether it is packed by column or lies in a whole matrix.
    triangle = np.tril_indices if value.attribute("uplo") == ["U"] else np.triu_indices
    columns, rows = triangle(shape[0])
    if len(entries) != len(rows):
        entries = entries.reshape(shape, order="F")[rows, columns]
    array = np.zeros(shape, entries.dtype, order="F")
    array[rows, columns] = entries
    if is_symmetric:
        array[columns, rows] = entries
    if value.attribute("diag") == ["U"]:
        np.fill_diagonal(array, 1)
    return array
