"""Arrow's tables, record batches and arrays, which are read through pandas."""

from typing import Any

from .base import Holder, holder_of, holds


@holds("pyarrow", "Table", "RecordBatch", "Array", "ChunkedArray")
def _through_pandas(data: Any) -> Holder:
    return holder_of(data.to_pandas())
