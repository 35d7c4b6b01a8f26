"""Plots of a fit. Matplotlib is imported when the first one is drawn."""

from .biplots import biplot
from .projections import projection_plot
from .scores import score_plot
from .scree import plot, screeplot

__all__ = ["biplot", "plot", "projection_plot", "score_plot", "screeplot"]
