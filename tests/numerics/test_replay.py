"""Data whose signs hang on rounding gets R's signs all the same."""

import itertools

import numpy as np
import pandas as pd
import pytest
from inputs import W
from parity import assert_keeps_promise
from samples import sample_matrix

from rsvd_compat import datasets, prcomp, summary, svd
from rsvd_compat._numerics.sources.base import ArraySource
from rsvd_compat._numerics.svd import bdsdc
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.routes import Route
from rsvd_compat.testing import compare


def dummies(rng, n):
    return np.hstack([np.eye(levels)[rng.integers(levels, size=n)] for levels in (3, 4)])


def with_columns(x, **replacements):
    return pd.DataFrame(x).add_prefix("v").assign(**replacements).to_numpy()


FAMILIES = {
    "dummies": lambda rng: dummies(rng, 60),
    "many rows of dummies": lambda rng: dummies(rng, 15_000),
    "wide dummies": lambda rng: dummies(rng, 30).T[:, :25] + np.eye(7, 25),
    "zeros and ones": lambda rng: np.vstack([rng.random((4, 3)) < 0.5, np.eye(3)]),
    "negative zeros": lambda rng: np.vstack(
        [np.round(0.6 * rng.standard_normal((9, 5))), np.eye(5)]
    ),
    "duplicate column": lambda rng: with_columns(rng.standard_normal((40, 6)), v2=lambda d: d.v0),
    "near square": lambda rng: np.repeat(rng.standard_normal((6, 14)), 2, axis=0),
    "factorial": lambda rng: rng.permutation(list(itertools.product([-1, 1], [-2, 0, 2], [0, 7]))),
    "shares": lambda rng: rng.dirichlet([1, 2, 3, 4, 5, 6], 20_000),
    "ratings and their total": lambda rng: with_columns(
        rng.integers(1, 6, (15_000, 8)), v3=lambda d: d.v0 + d.v1 + d.v2
    ),
    "zero rows and columns": lambda rng: (
        rng.standard_normal((14_000, 9)) * (rng.random((14_000, 1)) < 0.7) * (np.arange(9) % 4 > 0)
    ),
    "merged halves": lambda rng: np.hstack([dummies(rng, 300) for _ in range(8)]),
    "sparse counts": lambda rng: (
        (rng.random((12_000, 10)) < 0.003) * rng.integers(1, 5, (12_000, 10))
    ),
}
CALLS = {
    "svd(x, 0)": lambda x, **options: svd(x, 0, **options),
    "prcomp(x, FALSE)": lambda x, **options: prcomp(x, False, **options),
    "prcomp(x, FALSE, scale. = TRUE)": lambda x, **options: prcomp(x, False, scale=True, **options),
}


def outcomes(r, family, **options):
    seeds = range(1 if family == "merged halves" else 4)
    for seed, (code, call) in itertools.product(seeds, CALLS.items()):
        x = FAMILIES[family](np.random.default_rng(seed)).astype(float)
        if "scale" not in code or np.ptp(x, axis=0).all():
            yield call(x, **options), r(code, x=x)


@pytest.mark.parametrize("family", FAMILIES)
def test_signs(r, family):
    for ours, expected in outcomes(r, family):
        assert_keeps_promise(ours, expected)


def test_without_the_replay_only_signs_differ(r):
    families = ["dummies", "duplicate column"]
    pairs = [pair for family in families for pair in outcomes(r, family, exact_signs=False)]
    assert any(compare(*pair).flipped for pair in pairs)
    assert all(compare(*pair, rtol=1e-10, signs="ignore") for pair in pairs)


@pytest.mark.parametrize("check", ["rounds_like_reference", "rotates_like_reference"])
def test_qr_iteration_in_python_stands_in_for_another_lapack(r, monkeypatch, check):
    monkeypatch.setattr(bdsdc, check, lambda: False)
    for shape in [(30, 9), (9, 12), (50, 40), (40, 50)]:
        x = sample_matrix("plain", *shape)
        ours = svd(x, 5, 5, exact_signs=check == "rounds_like_reference")
        assert_keeps_promise(ours, r("svd(x, 5, 5)", x=x))
    for ours, expected in outcomes(r, "dummies"):
        assert_keeps_promise(ours, expected)


def test_levels_that_do_not_look_discrete(r):
    x = np.array([run[::-1] for run in itertools.product([10, 30], [1, 5], [0.2, 0.7])])
    assert_keeps_promise(prcomp(x), r("prcomp(x)", x=x))


def test_one_factor_of_many_levels(r):
    x = np.eye(21)[np.random.default_rng(5).choice(21, 3000, p=np.arange(1, 22) / 231)]
    assert_keeps_promise(prcomp(x, False), r("prcomp(x, FALSE)", x=x))


def test_a_long_table_with_dummies_first(r):
    rng = np.random.default_rng(0)
    x = np.hstack([dummies(rng, 160_000), sample_matrix("plain", 160_000, 3)])
    assert_keeps_promise(prcomp(x, False, scale=True), r("prcomp(x, FALSE, scale. = TRUE)", x=x))


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_table_of_ratings(r, seed):
    rng = np.random.default_rng(seed)
    tastes = np.einsum("ik,kj->ij", rng.integers(-2, 3, (60, 4)), rng.integers(-1, 2, (4, 10_000)))
    x = np.clip(np.round((tastes + rng.normal(size=tastes.shape)) / 2 + 3), 1, 5)
    expected = r("prcomp(x)$x[1:4, -60]", x=x)
    np.testing.assert_allclose(prcomp(x).x[:4, :-1], expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", [402, 1060, 1061])
@pytest.mark.parametrize("old_lapack", [False, True], ids=["as it is", "before LAPACK 3.10"])
def test_a_borderline_step_of_qr_iteration_on_continuous_data(r, monkeypatch, seed, old_lapack):
    if old_lapack:
        monkeypatch.setattr(bdsdc, "rotates_like_reference", lambda: False)
    x = sample_matrix("plain", 9000, 14, seed) + np.arange(14)
    assert decompose(ArraySource(x), nv=14).route is Route.REPLAY
    assert_keeps_promise(svd(x, 0), r("svd(x, 0)", x=x))


@pytest.mark.parametrize("kind", ["plain", "ill-conditioned", "offset", "badly scaled"])
def test_continuous_tall_data_is_seldom_replayed(kind):
    sources = [ArraySource(sample_matrix(kind, 12_000, 10, seed)) for seed in range(20)]
    assert sum(decompose(x, True, nv=10).route is Route.REPLAY for x in sources) <= 1


def test_a_model_matrix(r):
    x = pd.get_dummies(datasets.load("iris"), dtype=float)
    assert_keeps_promise(prcomp(x, False, scale=True), r("prcomp(x, FALSE, scale. = TRUE)", x=x))


@pytest.mark.parametrize("seed", range(4))
def test_a_long_constant_column_whose_mean_r_rounds(r, seed):
    x = with_columns(sample_matrix("plain", 12_000, 10, seed), v3=0.1)
    assert_keeps_promise(prcomp(x, False), r("prcomp(x, FALSE)", x=x))


def test_even_the_null_component_prints_as_in_r(r):
    assert str(summary(prcomp(W))) == r.printed("summary(prcomp(x))", x=W)
    assert str(prcomp(W)) == r.printed("prcomp(x)", x=W)
    counting = np.arange(1.0, 13).reshape(3, 4).T
    assert str(svd(counting)) == r.printed("svd(x)", x=counting)
