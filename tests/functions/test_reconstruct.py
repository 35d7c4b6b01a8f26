"""Variance shares, reconstruction and its error, against the same sums done by hand in R."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from inputs import DN, D, M, W, X, Z

from rsvd_compat import (
    La_svd,
    RError,
    datasets,
    eigen,
    prcomp,
    princomp,
    reconstruct,
    reconstruction_error,
    svd,
    variance_explained,
)
from rsvd_compat.testing import assert_matches_r

ARRESTS = datasets.load("USArrests").head(8)
FITS = {
    "prcomp(x)": prcomp,
    "prcomp(x, scale. = TRUE)": lambda x: prcomp(x, scale=True),
    "prcomp(x, center = FALSE, scale. = TRUE)": lambda x: prcomp(x, center=False, scale=True),
    "prcomp(x, center = 1:4, scale. = 4:1)": lambda x: prcomp(x, True, [1, 2, 3, 4], [4, 3, 2, 1]),
    "prcomp(x, rank. = 2)": lambda x: prcomp(x, rank=2),
    "prcomp(x, scale. = TRUE, rank. = 2)": lambda x: prcomp(x, scale=True, rank=2),
    "prcomp(x, rank. = 3)": lambda x: prcomp(x, rank=3, truncated=True),
    "prcomp(x, TRUE, TRUE, TRUE, rank. = 2)": lambda x: prcomp(
        x, scale=True, rank=2, truncated=True
    ),
    "prcomp(x, TRUE, FALSE, TRUE, rank. = 2)": lambda x: prcomp(
        x, True, False, True, None, 2, truncated=True
    ),
    "princomp(x)": princomp,
    "princomp(x, cor = TRUE)": lambda x: princomp(x, cor=True),
}
BY_HAND = """
    v <- if (is.null(fit$rotation)) unclass(fit$loadings) else fit$rotation
    back <- predict(fit)[, seq_len(k), drop = FALSE] %*% t(v[, seq_len(k), drop = FALSE])
    back <- t(t(back) * (if (isFALSE(fit$scale)) 1 else fit$scale) + fit$center)
"""


@pytest.mark.parametrize("k", [0, 1, 2])
@pytest.mark.parametrize("call", FITS)
def test_reconstruction_and_error(r, call, k):
    fit, code = FITS[call](ARRESTS), f"x <- head(USArrests, 8); fit <- {call}; {BY_HAND}"
    expected = r(f"{code} back", k=k)
    assert_matches_r(reconstruct(fit, k), expected)
    error = np.square(ARRESTS.to_numpy() - expected).sum(axis=1).mean()
    assert reconstruction_error(fit, k) == pytest.approx(error, rel=1e-10)


@pytest.mark.parametrize("call", FITS)
def test_variance_explained(r, call):
    fit = FITS[call](ARRESTS)
    shares = variance_explained(fit)
    expected = r(f"x <- head(USArrests, 8); unname(proportions({call}$sdev^2))")
    np.testing.assert_allclose(shares, expected[: len(fit.sdev)], rtol=1e-10)
    assert shares.names[1] == ("PC2" if call.startswith("prcomp") else "Comp.2")


@pytest.mark.parametrize("method", [prcomp, princomp])
def test_iris_sepals(method):
    sepals = datasets.load("iris").iloc[:, :2]
    fit = method(sepals)
    assert variance_explained(fit).round(4).tolist() == [0.7872, 0.2128]
    assert round(reconstruction_error(fit, 1), 4) == 0.1851
    assert reconstruction_error(fit, 1) == pytest.approx(eigen(sepals.cov()).values[1] * 149 / 150)


@pytest.mark.parametrize("x", [X, W, Z], ids=["tall", "wide", "complex"])
@pytest.mark.parametrize("decompose", [svd, La_svd])
def test_low_rank_approximation(r, decompose, x):
    expected = r("s <- svd(x); s$u[, 1:2] %*% (s$d[1:2] * Conj(t(s$v[, 1:2])))", x=x)
    np.testing.assert_allclose(reconstruct(decompose(x), 2), expected, atol=1e-12)


def test_low_rank_approximation_from_a_truncated_svd():
    np.testing.assert_allclose(reconstruct(svd(X, 2, 2, truncated=True), 2), reconstruct(svd(X), 2))


def test_a_fit_that_has_lost_its_divisors():
    fit = prcomp(X, scale=True)
    shares, fit.scale = variance_explained(fit), True
    np.testing.assert_array_equal(variance_explained(fit), shares)
    for function in (reconstruct, reconstruction_error):
        with pytest.raises(RError, match="the divisors are lost"):
            function(fit, 1)


LONG = np.random.default_rng(0).normal(size=(200_000, 3)) * [1, 2, 3] + 5


@pytest.mark.parametrize("x", [X, W, Z, LONG], ids=["tall", "wide", "complex", "long"])
@pytest.mark.parametrize("scale", [False, True])
def test_identities(x, scale):
    fit = prcomp(x, scale=scale)
    whole = reconstruct(fit, 3)
    np.testing.assert_allclose(whole, x, atol=1e-10)
    assert not np.shares_memory(whole, fit.x)
    error = np.square(np.abs(x - reconstruct(fit, 1))).sum(axis=1).mean()
    assert reconstruction_error(fit, 1) == pytest.approx(error, rel=1e-10)
    assert reconstruction_error(fit, 3) == 0


@pytest.mark.parametrize("method", [prcomp, princomp])
def test_excluded_rows_stay_na_and_do_not_count(method):
    fit, complete = method("~ .", data=DN, na_action="na.exclude"), method(DN.dropna())
    for k in (0, 1):
        assert np.isnan(reconstruct(fit, k)).all(axis=1).tolist() == DN["b"].isna().tolist()
        assert reconstruction_error(fit, k) == pytest.approx(reconstruction_error(complete, k))


@pytest.mark.parametrize(
    "lazy", [da.from_array(X, (3, 3)), dd.from_pandas(D, 2)], ids=["array", "frame"]
)
@pytest.mark.parametrize("method", [prcomp, princomp])
def test_lazy_fits_stay_lazy(method, lazy):
    fit, eager = method(lazy), method(X)
    np.testing.assert_allclose(reconstruct(fit, 1).compute(), reconstruct(eager, 1))
    assert reconstruction_error(fit, 1) == pytest.approx(reconstruction_error(eager, 1))


def test_princomp_with_another_covariance_matrix():
    covmat = {"cov": np.diag([3.0, 2, 1]) + 0.5, "n.obs": 5, "center": np.ones(3)}
    fit = princomp(X, covmat=covmat)
    error = np.square(X - reconstruct(fit, 1)).sum(axis=1).mean()
    assert reconstruction_error(fit, 1) == pytest.approx(error)


def test_princomp_needs_no_scores_for_the_error():
    expected = reconstruction_error(prcomp(M, scale=True), 1)
    assert reconstruction_error(princomp(M, cor=True, scores=False), 1) == pytest.approx(expected)


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_shares_do_not_overflow(size):
    np.testing.assert_allclose(variance_explained(prcomp(X * size)), variance_explained(prcomp(X)))


@pytest.mark.parametrize("function", [reconstruct, reconstruction_error])
@pytest.mark.parametrize("k", [-1, 3, 1.5, "1", None, np.inf], ids=repr)
def test_bad_k(function, k):
    with pytest.raises(RError, match="invalid 'k' argument"):
        function(prcomp(X, rank=2), k)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: reconstruct(prcomp(X, retx=False), 1), "no scores: refit with retx=True"),
        (lambda: reconstruct(svd(X, nu=0), 1), "lacks its singular vectors"),
        (lambda: reconstruct(svd(X, nv=1), 2), "from 0 to 1"),
        (lambda: variance_explained(X), "no applicable method for 'variance_explained'"),
        (lambda: reconstruction_error(prcomp(X, scale=[1, 2, 3], rank=1), 1), "refit without"),
    ],
    ids=["no scores", "no u", "too few vectors", "not a fit", "loadings dropped"],
)
def test_what_cannot_be_computed(call, message):
    with pytest.raises(RError, match=message):
        call()
