"""Recognising other libraries' containers without importing those libraries."""

import sys
from importlib import import_module
from typing import Any

import numpy as np


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance(value, module.name)`, which cannot be so unless the module is loaded."""
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def familiar(value: Any) -> Any:
    """A rarer kind of table as a pandas or polars frame; anything else as it is."""
    if isinstance(value, np.ndarray):
        is_table = value.dtype.names and value.ndim == 1
        return import_module("pandas").DataFrame(value) if is_table else value
    if is_a(value, "pyarrow", "Table"):
        return value.to_pandas()
    return value.collect() if is_a(value, "polars", "LazyFrame") else value
