"""Where R's arithmetic cannot be followed, one warning names every component that is flipped."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from samples import sample_matrix

from rsvd_compat import RDifferenceWarning, RSignWarning, prcomp, svd
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd import routes
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.gesdd import Bidiagonalised
from rsvd_compat._numerics.svd.routes import Route


def dummies(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return np.hstack([np.eye(5)[rng.integers(5, size=n)] for _ in range(p // 5)])


def with_total(x):
    return np.insert(x, 2, x[:, 0] + x[:, 1], axis=1)


def flipped(ours, expected):
    """Among the components that are not null. A few rows are enough to tell a sign."""
    sdev, rotation = map(np.asarray, expected)
    signs = (np.asarray(ours)[:8].conj() * rotation).sum(axis=0).real
    return set(np.flatnonzero((signs < 0) & (sdev > 1e-9 * sdev[0])).tolist())


IN_R = "p <- prcomp(x, FALSE); list(p$sdev, p$rotation[1:8, ])"
BEYOND_REPLAY = {
    "tall dummies": (dummies(700, 140), "more than 128"),
    "near square dummies": (dummies(200, 140), "more than 128"),
    "wide dummies": (dummies(130, 900), "more than 128"),
    "complex with a total": (with_total(sample_matrix("complex", 90, 12)), "complex"),
}


@pytest.mark.parametrize(("x", "reason"), BEYOND_REPLAY.values(), ids=BEYOND_REPLAY)
def test_every_flip_is_named(r, x, reason):
    with pytest.warns(RSignWarning, match=f"R's own builds disagree.*{reason}") as caught:
        fit = prcomp(x, False)
    (warning,) = caught
    assert warning.filename == __file__
    assert flipped(fit.rotation, r(IN_R, x=x)) <= set(warning.message.components)
    assert fit.sdev[warning.message.components].min() > 1e-9
    np.testing.assert_array_equal(prcomp(x, False, exact_signs=False).rotation, fit.rotation)


@pytest.mark.parametrize("route", [Route.GESDD, Route.CHOLESKY_QR, Route.BLOCKWISE_QR])
def test_each_route_marks_its_flips(r, route):
    flips = 0
    for seed in range(6):
        x = np.hstack([sample_matrix("plain", 400, 12, seed), dummies(400, 5 + 5 * seed, seed)])
        s = decompose(ArraySource(x), True, nv=x.shape[1], route=route)
        wrong = flipped(s.right(x.shape[1]), r(IN_R, x=x))
        assert wrong <= set(np.flatnonzero(s.at_risk))
        flips += len(wrong)
    assert flips


def test_only_returned_components_are_named():
    with pytest.warns(RSignWarning, match="components 0-2, counted from 0") as caught:
        svd(dummies(700, 140) - 0.2, 3, 0)
    assert caught[0].message.components == [0, 1, 2]
    assert isinstance(caught[0].message, RDifferenceWarning)
    assert pickle.loads(pickle.dumps(caught[0].message)).components == [0, 1, 2]
    svd(dummies(700, 140), 0, 0)


def test_no_room_for_a_copy(r, monkeypatch):
    x = dummies(12_000, 10)
    assert not flipped(prcomp(scipy.sparse.csr_array(x), False).rotation, r(IN_R, x=x))
    monkeypatch.setattr(routes, "GATHER_LIMIT", 0)
    monkeypatch.setattr(routes, "fits_in_memory", lambda size: False)
    with pytest.warns(RSignWarning, match="room for a copy"):
        prcomp(x)


@pytest.mark.parametrize("shape", [(300, 130), (2000, 200), (3000, 400)])
@pytest.mark.parametrize("kind", ["plain", "offset", "complex"])
def test_well_conditioned_tall_data_has_no_sign_at_risk(kind, shape):
    for seed in range(3):
        source = ArraySource(sample_matrix(kind, *shape, seed))
        assert decompose(source, True, nv=shape[1]).at_risk is None


@pytest.mark.parametrize("shape", [(3000, 140), (600, 140), (140, 3000), (200, 140)])
def test_zeros_in_the_data_are_exact_pivots(r, shape):
    x = np.random.default_rng(1).poisson(0.3, shape).astype(float)
    x[0, 0] = 0.0
    if max(shape) > 200:
        x[:6, :6] = 0.0
    assert not flipped(svd(x, 0, 140).v, r("s <- svd(x, 0); list(s$d, s$v[1:8, ])", x=x))


@pytest.mark.parametrize("kind", ["plain", "complex"])
def test_first_steps_give_the_vectors_that_end_within_them(kind):
    a = sample_matrix(kind, 240, 240) + 30 * np.random.default_rng(0).normal(size=240)
    whole, first = Bidiagonalised(a, True), Bidiagonalised(a, True, steps=60)
    assert len(first.d) == 60
    np.testing.assert_allclose(first.left(1), whole.left(1), rtol=0, atol=1e-13)
