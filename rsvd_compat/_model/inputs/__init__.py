"""One module for each kind of container that data comes in. No other code asks which it is.

To add a kind, subclass `Holder` in a new module, mark it with `@holds`, and import it here.
"""

from typing import Any

from . import arrow, dask, labelled, numpy, on_disk, pandas, polars, sparse  # noqa: F401
from .base import Holder, Matrix, holder_of

__all__ = ["Holder", "Matrix", "holder_of", "in_memory", "is_frame"]


def is_frame(value: object) -> bool:
    """Whether R would call this a data frame."""
    return holder_of(value).is_frame


def in_memory(value: object) -> Any:
    """Data in any holder as a pandas object or a NumPy array, with its names, computed if lazy.

    Anything else, such as a list or a number, is returned as it is.
    """
    return holder_of(value).in_memory()
