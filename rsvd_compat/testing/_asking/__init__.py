"""Asking R, live or from a recording."""
