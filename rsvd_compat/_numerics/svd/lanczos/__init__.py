"""The first k components alone, by Lanczos steps that start where LAPACK's `dgesdd` does.

`dgesdd` reduces a matrix to bidiagonal form, which is Golub-Kahan-Lanczos iteration from the first
unit vector. A leading singular vector lies, to rounding, within the first few steps, and nothing
that `dgesdd` does with the later ones changes its sign. So those few steps fix R's answer.

`route` is the way in, and `factors` calls the rest in this order:

- The data. `columns` measures centres and scales, `tiles` cuts it up for the cache and the threads,
  `multiply` takes a step's two products, and `products` is all that the others ask of it.
- The values and vectors. `steps` is the iteration, and `search` says when it has found the largest.
- The signs. `signs` hands the first steps to `bdsdc`, with the signs from `reflections`.
- Whether they are sure. `rounding` bounds the steps' errors, and `rank` looks for null vectors.
"""
