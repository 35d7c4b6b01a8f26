"""R's `loadings`: a matrix that prints with its small entries left blank."""

from typing import Any

import numpy as np

from .._model.arguments import describe, flag, number
from .._model.errors import RError
from .._model.named import NamedArray
from .._model.numbers import format_numbers, r_round
from .._model.printing import DIGITS, format_array, format_matrix
from .._model.rlist import RList

_VARIANCE_ROWS = ["SS loadings", "Proportion Var", "Cumulative Var"]


class Loadings(NamedArray):
    """Loadings from `princomp` or `varimax`. As in R, a part of them is an ordinary matrix."""

    _r_class = ("loadings",)

    def format(self, digits: int = 3, cutoff: float = 0.1, sort: bool = False) -> str:
        """R's `print(loadings, digits, cutoff, sort)`.

        Parameters
        ----------
        digits : int
            Decimal places.
        cutoff : float
            Loadings smaller than this are left blank.
        sort : bool
            Whether to group the variables by their largest loading, if that is 0.5 or more.

        Examples
        --------
        >>> from rsvd_compat import datasets, princomp
        >>> fit = princomp(datasets.load("USArrests"), cor=True)
        >>> fit.loadings.format(digits=2, cutoff=0.5).splitlines()[3]
        'Murder    0.54                 0.65 '
        """
        places = int(np.clip(number(digits, "digits"), 0, 22))
        shown = self[_by_largest_loading(np.asarray(self))] if flag(sort, "sort") else self
        squares = np.square(np.asarray(self)).sum(axis=0)
        shares = squares / len(self)
        rows = [squares, shares, shares.cumsum()][: 3 if len(squares) > 1 else 2]
        variances = format_matrix(r_round(rows, places), _VARIANCE_ROWS[: len(rows)], self.colnames)
        return f"{format_loadings(shown, places, number(cutoff, 'cutoff'))}\n\n{variances}"

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """As in R, elementwise arithmetic on loadings, such as flipping them, gives loadings."""
        result = super().__array_ufunc__(ufunc, method, *inputs, **options)
        is_new = type(result) is NamedArray and "out" not in options and not ufunc.signature
        return as_loadings(result) if is_new and _is_real_matrix(result) else result

    def _format(self, digits: int | None) -> str:
        if _is_real_matrix(self):
            return self.format(3 if digits is None else digits)
        # NumPy keeps the class through reshaping and casting, which R would not.
        return format_array(self, digits or DIGITS)


def loadings(x: RList) -> Any:
    """The loadings of a `princomp` fit; None for a result that has none, such as a `prcomp` fit.

    Examples
    --------
    >>> from rsvd_compat import datasets, princomp
    >>> loadings(princomp(datasets.load("USArrests")))["Assault", "Comp.1"].round(3).item()
    0.995
    """
    if not isinstance(x, RList):
        raise RError(f"$ operator is invalid for atomic vectors: 'x' is {describe(x)}, not a fit")
    return as_loadings(x["loadings"]) if "loadings" in x else None


def as_loadings(values: Any) -> Loadings:
    """A matrix as loadings, with its names and its memory."""
    if isinstance(values, Loadings):
        return values
    result = np.asarray(values).view(Loadings)
    result.rownames, result.colnames = (getattr(values, n, None) for n in ("rownames", "colnames"))
    return result


def format_loadings(matrix: NamedArray, digits: int, cutoff: float) -> str:
    """The table of loadings under its heading."""
    values = np.asarray(matrix)
    cells = np.reshape(format_numbers(r_round(values, digits)), values.shape)
    cells[np.abs(values) < cutoff] = " " * len(cells[0, 0])
    return f"\nLoadings:\n{format_matrix(cells, matrix.rownames, matrix.colnames)}"


def _is_real_matrix(values: NamedArray) -> bool:
    return values.ndim == 2 and values.dtype.kind == "f"


def _by_largest_loading(values: Any) -> Any:
    sizes = np.abs(values)
    groups = np.where(sizes.max(axis=1) < 0.5, sizes.shape[1], sizes.argmax(axis=1))
    return np.argsort(groups, kind="stable")
