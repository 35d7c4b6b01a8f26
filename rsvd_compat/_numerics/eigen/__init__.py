"""Eigendecompositions in R's order and with R's signs."""
