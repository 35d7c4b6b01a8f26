"""The reference R's arithmetic, repeated rounding for rounding.

Some signs depend on last bits. The order of every operation in this folder is that of R on the
reference BLAS and LAPACK, so no rearrangement here is harmless. The rest of the numerics only has
to be accurate, but for three places that say so themselves: the means in `stats/columns.py`, the
scaling in `svd/bdsdc.py`, and the sums of weights in `random/sampling.py`.
"""
