"""Data whose signs hang on rounding gets R's signs all the same."""

import itertools

import numpy as np
import pandas as pd
import pytest
from inputs import W
from marks import needs_reference_arithmetic
from parity import assert_keeps_promise
from samples import sample_matrix

from rsvd_compat import datasets, prcomp, summary, svd
from rsvd_compat._numerics.reference import householder as replay
from rsvd_compat.testing import compare

pytestmark = needs_reference_arithmetic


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
    "sparse counts": lambda rng: (
        (rng.random((12_000, 10)) < 0.003) * rng.integers(1, 5, (12_000, 10))
    ),
}
CALLS = {
    "svd(x, 0)": lambda x: svd(x, 0),
    "prcomp(x, FALSE)": lambda x: prcomp(x, False),
    "prcomp(x, FALSE, scale. = TRUE)": lambda x: prcomp(x, False, scale=True),
}


def outcomes(r, family):
    for seed, (code, call) in itertools.product(range(4), CALLS.items()):
        x = FAMILIES[family](np.random.default_rng(seed)).astype(float)
        if "scale" not in code or np.ptp(x, axis=0).all():
            yield call(x), r(code, x=x)


@pytest.mark.parametrize("family", FAMILIES)
def test_signs(r, family):
    for ours, expected in outcomes(r, family):
        assert_keeps_promise(ours, expected)


def test_the_signs_need_the_replay(r, monkeypatch):
    monkeypatch.setattr(replay, "_MOST_WORK", 0)
    families = ["dummies", "duplicate column"]
    assert any(compare(*pair).flipped for family in families for pair in outcomes(r, family))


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
