"""Recognising other libraries' containers without importing those libraries."""

import sys
from importlib import import_module
from typing import Any

import numpy as np


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance(value, module.name)`, which cannot be so unless the module is loaded."""
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def is_frame(value: object) -> bool:
    """Whether R would call this a data frame."""
    return any(
        is_a(value, module, "DataFrame") for module in ("pandas", "polars", "dask.dataframe")
    )


def familiar(value: Any) -> Any:
    """A rarer kind of table as a pandas or polars frame; anything else as it is."""
    if isinstance(value, np.ndarray):
        is_table = value.dtype.names and value.ndim == 1
        return import_module("pandas").DataFrame(value) if is_table else value
    if is_a(value, "pyarrow", "Table"):
        return value.to_pandas()
    return value.collect() if is_a(value, "polars", "LazyFrame") else value


def take_columns(table: Any, positions: list[int]) -> Any:
    """Some columns of a data frame or matrix."""
    return table.iloc[:, positions] if hasattr(table, "iloc") else table[:, positions]
