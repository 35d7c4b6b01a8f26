"""Checked calls into SciPy's BLAS and LAPACK."""
