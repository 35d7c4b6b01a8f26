"""Means, scales and covariances of columns. Throughout, a `y` of None stands for `x` itself."""
