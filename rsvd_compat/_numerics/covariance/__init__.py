"""The covariance route: covariances by each method, and eigendecompositions.

Throughout, a `y` of None stands for `x` itself.
"""
