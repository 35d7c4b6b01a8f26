"""The first k components alone, by Lanczos steps that start where LAPACK's `dgesdd` does.

`dgesdd` reduces a matrix to bidiagonal form, which is Golub-Kahan-Lanczos iteration from the first
unit vector. A leading singular vector lies, to rounding, within the first few steps, and nothing
that `dgesdd` does with the later ones changes its sign. So those few steps fix R's answer.
"""
