"""Seeded matrices of the kinds that strain a decomposition."""

import numpy as np

KINDS = ["plain", "ill-conditioned", "collinear", "offset", "badly scaled", "complex"]


def sample_matrix(kind, n, p, seed=0):
    """Made without BLAS, so that every machine has the same bits."""
    rng = np.random.default_rng([seed, n, p])
    long, short = max(n, p), min(n, p)
    x = rng.standard_normal((long, short)) * np.linspace(3, 1, short)
    if kind == "ill-conditioned":
        x = np.cumsum(x * np.geomspace(1, 1e-5, short), axis=1)
    elif kind == "collinear":
        x[:, -1] = x[:, 0] + x[:, 1]
    elif kind == "offset":
        x += 1e9
    elif kind == "complex":
        x = x + 1j * rng.standard_normal(x.shape)
    x = x if n >= p else np.ascontiguousarray(x.T)
    return x * rng.permutation(np.geomspace(1e-6, 1e6, p)) if kind == "badly scaled" else x


def decaying(n, p, seed, is_complex=False):
    """A matrix whose singular values fall off fast, so that divide and conquer deflates often."""
    x = sample_matrix("complex" if is_complex else "plain", n, p, seed)
    weights = 0.93 ** np.arange(min(n, p))
    return x * (weights if n >= p else weights[:, None])
