"""The reference R's arithmetic, repeated rounding for rounding.

Some signs depend on last bits. The order of every operation in this folder is that of R on the
reference BLAS and LAPACK, so no rearrangement here is harmless. The rest of the numerics is
accurate, and free to round as it likes.
"""
