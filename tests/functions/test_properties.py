"""Identities that hold for any input, and in live mode agreement with R on any input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from parity import assert_orthonormal

from rsvd_compat import RError, prcomp, predict, reconstruct, scale, summary, svd
from rsvd_compat.testing import assert_matches_r

QUICK = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
SHAPES = st.one_of(
    st.tuples(st.integers(1, 8), st.integers(1, 8)),
    st.tuples(st.integers(20, 70), st.integers(20, 40)),
    st.tuples(st.integers(25_000, 26_000), st.integers(1, 6)),
    st.tuples(st.integers(2, 6), st.integers(25_000, 26_000)),
)
SMALL_SHAPES = st.tuples(st.integers(1, 12), st.integers(1, 12))
HOLDERS = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "list": np.ndarray.tolist,
    "sparse": scipy.sparse.csc_array,
    "pandas": lambda x: pd.DataFrame(x, pd.RangeIndex(5, 5 + len(x))).add_prefix("v"),
    "polars": lambda x: (
        pl.DataFrame(x, orient="row") if x.dtype.kind != "c" and x.shape[1] < 99 else x
    ),
}


@st.composite
def matrices(draw, shapes=SHAPES, dtypes=("f8", "f4", "i4", "?", "c16")):
    shape, dtype = draw(shapes), draw(st.sampled_from(dtypes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    x = rng.standard_normal(shape) + draw(st.sampled_from([0, 5, 1000]))
    if dtype == "?":
        return rng.random(shape) < 0.5
    if dtype == "c16":
        return x + 1j * rng.standard_normal(shape)
    return (x * (10.0 ** draw(st.integers(-120, 120)) if dtype == "f8" else 1000)).astype(dtype)


holders = st.sampled_from(list(HOLDERS)).map(HOLDERS.get)


@QUICK
@given(matrices(), holders)
def test_svd_reconstructs(x, hold):
    x.flags.writeable = False
    s = svd(hold(x))
    assert (np.diff(s.d) <= 0).all()
    assert_orthonormal(s.u)
    assert_orthonormal(s.v)
    assert np.abs((s.u * s.d) @ s.v.conj().T - x).max() <= 1e-13 * s.d[0]


@QUICK
@given(
    matrices(dtypes=("f8", "f4", "i4")),
    holders,
    st.booleans(),
    st.booleans(),
    st.none() | st.integers(1, 9),
)
def test_prcomp_identities(x, hold, center, scaled, rank):
    x.flags.writeable = False
    held = hold(x)
    scaled = scaled and bool(np.ptp(x, axis=0).all())
    fit = prcomp(held, center=center, scale=scaled, rank=rank)
    standardised = np.asarray(scale(x, center, scaled))
    assert_orthonormal(fit.rotation)
    slack = 1e-11 * np.linalg.norm(standardised)
    assert np.abs(fit.x - standardised @ np.asarray(fit.rotation)).max() <= slack
    assert np.abs(predict(fit, held) - fit.x).max() <= slack
    assert (
        abs(np.linalg.norm(fit.sdev) * max(len(x) - 1, 1) ** 0.5 - np.linalg.norm(standardised))
        <= slack
    )
    if rank is None:
        assert np.abs(reconstruct(fit, len(fit.sdev)) - x).max() <= 1e-11 * np.abs(x).max()
    assert fit.rotation.rownames == (list(held.columns) if hasattr(held, "columns") else None)
    assert fit.x.rownames == (
        list(map(str, held.index)) if isinstance(held, pd.DataFrame) else None
    )


def outcome(call):
    try:
        return call(), None
    except RError as error:
        return None, str(error)


def ranked(x, scaled, rank):
    return prcomp(x, scale=scaled, rank=rank)


CALLS = st.one_of(
    st.tuples(st.just(("svd(x, a, b)", svd)), st.integers(0, 13), st.integers(0, 13)),
    st.tuples(st.just(("scale(x, a, b)", scale)), st.booleans(), st.booleans()),
    st.tuples(
        st.just(("prcomp(x, scale. = a, rank. = b)", ranked)), st.booleans(), st.integers(1, 5)
    ),
)


@given(
    matrices(SMALL_SHAPES, dtypes=("f8", "f4")),
    CALLS,
    st.sampled_from([None, None, None, np.nan, np.inf, "constant"]),
)
@settings(QUICK, max_examples=200)
def live_differential(r, x, call, flaw):
    (code, function), a, b = call
    if flaw is not None:
        x[-1 if flaw != "constant" else slice(None), -1] = 1 if flaw == "constant" else flaw
    ours, our_error = outcome(lambda: function(x, a, b))
    expected, r_error = outcome(lambda: r(code, x=x.astype(float), a=a, b=b))
    if r_error or our_error:
        assert str(our_error).startswith(str(r_error))
        return
    assert_matches_r(ours, expected, rtol=1e-10)
    # Null components are rounding error, which does not print alike.
    if flaw is None and len(x) > x.shape[1]:
        assert str(ours) == r.printed(code, x=x.astype(float), a=a, b=b)
        if "prcomp" in code:
            assert str(summary(ours)) == r.printed(f"summary({code})", x=x.astype(float), a=a, b=b)


def test_against_live_r(r):
    if r.mode != "live":
        pytest.skip("drawn examples are not recorded: run with --r=live")
    live_differential(r)
