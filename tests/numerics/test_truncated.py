"""The first k components by Lanczos steps are R's, signs included."""

import numpy as np
import pytest
import scipy.sparse
from parity import assert_orthonormal

from rsvd_compat import RError, prcomp, svd
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.routes import Route

K = 6
# dgesdd reduces each of these in another way: after a QR, directly, by rows, and after an LQ.
SHAPES = {"tall": (500, 210), "square": (230, 210), "barely wide": (210, 260), "wide": (210, 900)}
CALLS = {"x": (False, False), "scale(x, TRUE, FALSE)": (True, False), "scale(x)": (True, True)}


def factors(n, p, seed=0):
    """Noise and eight factors, in sixteenths, so that every machine has the same bits."""
    rng = np.random.default_rng([seed, n, p])
    left, right = rng.integers(-9, 10, (n, 8)) * np.arange(2, 10), rng.integers(-9, 10, (8, p))
    return (left @ right // 40 + rng.integers(-40, 41, (n, p)) + rng.integers(60, size=p)) / 16


def in_r(r, x, code="x"):
    """R's first values, and enough entries of their vectors to tell a sign."""
    first = f"list(d = s$d[1:{K}], u = s$u[c(1:2, nrow(x)), ], v = s$v[c(1:2, ncol(x)), ])"
    return r(f"s <- svd({code}, {K}, {K}); {first}", x=x)


def check(s, expected, vectors=K):
    """The promise, for the values and the first `vectors` vectors."""
    d = np.asarray(expected["d"])
    np.testing.assert_allclose(s.d, d, rtol=1e-10, atol=1e-12 * d[0])
    for ours, theirs in (s.left(K), expected["u"]), (s.right(K), expected["v"]):
        assert_orthonormal(ours)
        np.testing.assert_allclose(
            ours[[0, 1, -1], :vectors], np.asarray(theirs)[:, :vectors], rtol=0, atol=1e-10
        )


def truncated(x, center=False, scale=False, route=Route.LANCZOS):
    with np.errstate(all="ignore"):
        return decompose(ArraySource(x), center, scale, nu=K, nv=K, truncated=True, route=route)


@pytest.mark.parametrize("code", CALLS)
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_route_gives_the_first_of_r(r, shape, code):
    x = factors(*shape)
    expected = in_r(r, x, code)
    for route in [Route.LANCZOS, Route.GESDD] + [Route.CHOLESKY_QR] * (max(shape) > 400):
        s = truncated(x, *CALLS[code], route)
        check(s, expected)
        assert s.at_risk is None


def test_what_is_too_large_in_full_names_the_way_out():
    rng = np.random.default_rng(0)
    n = 200_000
    entries = (rng.pareto(1, n), rng.integers(n, size=(2, n)))
    x = scipy.sparse.csr_array(entries, (n, n))
    with pytest.raises(RError, match=r"cannot allocate.*truncated=True"):
        prcomp(x, rank=2)
    s = svd(x, 2, truncated=True, exact_signs=False)
    np.testing.assert_allclose(x @ s.v, s.u * s.d, rtol=0, atol=1e-12 * s.d[0])
    assert s.d[0] >= x.max()
