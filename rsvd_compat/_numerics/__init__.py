"""Numerics on plain arrays. Nothing here knows R's names or messages."""
