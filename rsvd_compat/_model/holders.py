"""Recognising other libraries' containers without importing those libraries."""

import sys
from typing import Any


def is_a(value: object, module: str, name: str) -> bool:
    """`isinstance(value, module.name)`, which cannot be so unless the module is loaded."""
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def is_frame(value: object) -> bool:
    """Whether R would call this a data frame."""
    return any(
        is_a(value, module, "DataFrame") for module in ("pandas", "polars", "dask.dataframe")
    )


def take_columns(table: Any, positions: list[int]) -> Any:
    """Some columns of a data frame or matrix."""
    return table.iloc[:, positions] if hasattr(table, "iloc") else table[:, positions]
