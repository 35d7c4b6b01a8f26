"""SciPy's sparse matrices and arrays."""

from typing import Any

from ..._numerics.sources.local import SparseSource
from .base import Holder, Matrix, holds
from .labelled import Labelled


@holds("scipy.sparse", "sparray", "spmatrix")
def _of_sparse(x: Any) -> Holder:
    """One that `read_rds` made has R's names as attributes."""
    names = [getattr(x, axis, None) for axis in ("rownames", "colnames")]
    if x.ndim != 2 or not any(names):
        return SparseMatrix(x)
    fitting = [n if n and len(n) == size else None for n, size in zip(names, x.shape, strict=True)]
    return Labelled(x, SparseMatrix(x), fitting)


class SparseMatrix(Holder):
    def matrix(self) -> Matrix:
        x = self.data
        return Matrix(SparseSource(x if x.ndim == 2 else x.reshape((-1, 1))), is_vector=x.ndim != 2)

    def in_memory(self) -> Any:
        return self.data.toarray()
