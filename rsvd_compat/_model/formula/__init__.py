"""R's one-sided formulas. The text is parsed and interpreted here, and never run as code."""

from .model import ModelMatrix, model_columns, model_matrix
from .rows import Omitted

__all__ = ["ModelMatrix", "Omitted", "model_columns", "model_matrix"]
