"""Seeded matrices of the kinds that people have, for the survey of signs.

Each maker takes a generator and a shape, and its rows are observations.
"""

import itertools

import numpy as np


def factors(rng, n, p):
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 4)) @ rng.normal(size=(4, p))
    return x + rng.uniform(0, 10, p)


def decaying(rng, n, p):
    short = min(n, p)
    d = 10 ** (-rng.uniform(1, 6) * np.arange(short) / short)
    x = (rng.normal(size=(max(n, p), short)) * d) @ np.linalg.qr(rng.normal(size=(short,) * 2))[0]
    return x if n >= p else x.T


def dummies(rng, n, p):
    levels = [len(part) for part in np.array_split(range(p), max(p // rng.integers(3, 22), 1))]
    return np.hstack([np.eye(k)[rng.choice(k, n, p=rng.dirichlet([9] * k))] for k in levels])


def mixed(rng, n, p):
    """Measurements and dummies, in either order."""
    parts = [factors(rng, n, p // 2).round(1), dummies(rng, n, p - p // 2)]
    return np.hstack(parts[:: rng.choice([1, -1])])


def ratings(rng, n, p):
    return np.clip(np.round((factors(rng, n, p) - 5) / 3 + 3), 1, 5)


def totals(rng, n, p):
    x = rng.choice([ratings, factors])(rng, n, p - 1)
    return np.insert(x, rng.choice([0, p // 2, p - 1]), x.sum(axis=1), axis=1)


def shares(rng, n, p):
    return rng.dirichlet(rng.uniform(0.5, 5, p), n)


def design(rng, n, p):
    """A factorial design of up to 8 factors, repeated or cut to `n` runs, with interactions."""
    levels = [np.sort(rng.uniform(0, 30, rng.integers(2, 4))).round(1) for _ in range(min(p, 8))]
    runs = np.array(list(itertools.product(*levels)))
    x = np.resize(runs, (n - n % len(runs) or n, runs.shape[1]))
    pairs = rng.integers(x.shape[1], size=(2, p - x.shape[1]))
    return np.hstack([x, x[:, pairs[0]] * x[:, pairs[1]]])


def counts(rng, n, p):
    return rng.poisson(rng.lognormal(rng.uniform(-3, 3), 1, p) * rng.lognormal(0, 0.5, (n, 1)))


def genotypes(rng, n, p):
    frequencies = (rng.uniform(0.05, 0.5, p) + rng.normal(0, 0.05, (3, p))).clip(0, 1)
    return rng.binomial(2, frequencies[rng.integers(3, size=n)])


def zeros(rng, n, p):
    """Some rows and columns are all zero."""
    return factors(rng, n, p) * (rng.random((n, 1)) > 0.1) * (rng.random(p) > 0.1)


CONTINUOUS = {
    "noise": lambda rng, n, p: rng.normal(size=(n, p)) + rng.choice([0, 8]),
    "factors": factors,
    "decaying": decaying,
    "mixed units": lambda rng, n, p: factors(rng, n, p) * 10 ** rng.uniform(-3, 3, p),
    "two decimals": lambda rng, n, p: factors(rng, n, p).round(2),
    "complex": lambda rng, n, p: factors(rng, n, p) + 1j * rng.normal(size=(n, p)),
}
FAMILIES = CONTINUOUS | {
    "dummies": dummies,
    "measurements and dummies": mixed,
    "ratings": ratings,
    "totals": totals,
    "shares": shares,
    "designs": design,
    "counts": counts,
    "genotypes": genotypes,
    "zero rows and columns": zeros,
}
