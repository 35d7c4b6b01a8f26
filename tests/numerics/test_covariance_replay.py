"""R's last bits in covariances and in their reduction, and the signs that hang on them."""

from itertools import product

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from marks import needs_reference_arithmetic
from threadpoolctl import threadpool_info

from rsvd_compat import cor, cov, eigen, princomp
from rsvd_compat._numerics.reference import extended
from rsvd_compat._numerics.reference.covariance import is_replayed
from rsvd_compat.testing import assert_matches_r


def continuous(draw, n, p):
    return draw.random((n, p)) + draw.random((n, p)) - 1


def ratings(draw, n, p):
    return (3 + 2 * continuous(draw, n, p) + continuous(draw, n, 1)).round().clip(1, 5)


def with_total(draw, n, p):
    x = ratings(draw, n, p - 1)
    return np.column_stack([x, x.sum(axis=1)])


def design(draw, n, p):
    """Two crossed factors, uncorrelated but for rounding, and responses to the second."""
    a, b = np.meshgrid(draw.choice(30, 5, replace=False), draw.integers(1, 99, n // 5))
    responses = np.repeat(draw.integers(0, 50, (n // 5, p - 2)), 5, axis=0)
    return np.column_stack([a.ravel(), b.ravel(), responses]) / 10


FAMILIES = {
    "continuous": continuous,
    "mixed units": lambda draw, n, p: continuous(draw, n, p) * np.arange(1, p + 1) ** 2 + 50,
    "ratings": ratings,
    "with a total": with_total,
    "dummies": lambda draw, n, p: np.eye(p)[np.r_[:p, (draw.random(n - p) ** 2 * p).astype(int)]],
    "design": design,
}


def sample(family, n, p, seed=0):
    return FAMILIES[family](np.random.default_rng([seed, n, p]), n, p)


def signs(values, vectors):
    """A character for the sign of each vector whose value is neither tied nor zero."""
    gaps = -np.diff(values, prepend=np.inf, append=0)
    is_clear = np.minimum(gaps[:-1], gaps[1:]) > 1e-8 * values[0]
    leaning = np.sin(np.arange(1, len(values) + 1)) @ np.asarray(vectors)
    return "".join("+" if value > 0 else "-" for value in leaning[is_clear])


R_SIGNS = """
signs <- function(values, vectors) {
  gaps <- -diff(c(Inf, values, 0))
  clear <- pmin(head(gaps, -1), gaps[-1]) > 1e-8 * values[1]
  paste(ifelse(sin(seq_along(values)) %*% vectors > 0, "+", "-")[clear], collapse = "")
}
"""


@pytest.fixture(params=[True, False], ids=["as it is", "emulated"])
def long_double(request, monkeypatch):
    monkeypatch.setattr(extended, "IS_NATIVE", extended.IS_NATIVE and request.param)


@pytest.mark.usefixtures("long_double")
@pytest.mark.parametrize("shape", [(100, 12), (3000, 9), (100_000, 3)], ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_bit_of_cov_and_cor(r, family, shape):
    x = sample(family, *shape)
    ours = np.array([cov(x), cor(x), cor(x, method="spearman")])
    lower = np.tri(shape[1], dtype=bool)
    code = "s <- cov(x); k <- upper.tri(s, TRUE); rbind(s[k], cor(x)[k], cor(x, method = 's')[k])"
    assert np.array_equal(ours[:, lower], r(code, x=x))
    assert np.array_equal(ours, ours.transpose(0, 2, 1))


HOLDERS = {
    "column-major": np.asfortranarray,
    "integers": lambda x: x.astype(np.int8),
    "pandas": pd.DataFrame,
    "sparse": scipy.sparse.csr_array,
    "dask": lambda x: dd.from_pandas(pd.DataFrame(x), npartitions=3),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_every_holder_gives_the_same_bits(hold):
    x = sample("ratings", 5000, 6)
    assert np.array_equal(cov(hold(x)), cov(x))


def test_complete_rows_give_the_same_bits(r):
    x = sample("ratings", 5000, 4)
    x[::7, 1] = np.nan
    assert np.array_equal(cor(x, use="complete.obs"), r("cor(x, use = 'complete.obs')", x=x))


@pytest.mark.parametrize("shape", [(60, 12), (40_000, 3)], ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_bit_by_pairs(r, family, shape):
    """Without a native long double there is no replay, and the values are merely accurate."""
    x = sample(family, *shape) + np.arange(shape[1]) % 2 * 1e6
    rest = x[shape[1] :]  # The first rows keep every dummy from being constant.
    rest[np.random.default_rng(0).random(rest.shape) < 0.03] = np.nan
    ours = np.vstack([cov(x, use="pairwise"), cor(x, use="pairwise")])
    expected = r("rbind(cov(x, use = 'pairwise'), cor(x, use = 'pairwise'))", x=x)
    if extended.IS_NATIVE:
        assert np.array_equal(ours, expected)
    else:
        assert_matches_r(ours, expected, atol=1e-14)


def test_without_exact_signs_only_signs_and_last_bits_change():
    x = sample("ratings", 5000, 40)
    quick = cor(x, exact_signs=False)
    assert 0 < np.abs(quick - cor(x)).max() < 1e-13
    assert_matches_r(eigen(quick, exact_signs=False), eigen(cor(x)), signs="ignore")


@needs_reference_arithmetic
@pytest.mark.usefixtures("long_double")
@pytest.mark.parametrize("family", FAMILIES)
def test_signs_of_eigenvectors(r, family):
    """No matrix flips with the native long double, and at most 5% of them without it.

    MKL's `dstemr`, which is not replayed, has other last bits than the reference's beside tied
    eigenvalues. That flipped 2 of 160 matrices of dummies, and none of 800 of the other families.
    """
    shapes = [(50, 5)] * 14 + [(1000, 10)] * 3 + [(100, 32)] * 2 + [(200, 70)]
    xs = [sample(family, *shape, seed) for seed, shape in enumerate(shapes)]
    code = """
    of <- function(a) with(eigen(a), signs(values, vectors))
    sapply(xs, function(x) paste(of(cov(x)), of(cor(x))))
    """
    expected = r(R_SIGNS + code, xs={str(i): x for i, x in enumerate(xs)})
    ours = [" ".join(signs(*dict(eigen(f(x))).values()) for f in (cov, cor)) for x in xs]
    flipped = sum(a != b for a, b in zip(ours, expected, strict=True))
    on_mkl = any(library["internal_api"] == "mkl" for library in threadpool_info())
    is_exact = extended.IS_NATIVE and not (on_mkl and family == "dummies")
    assert flipped <= (0 if is_exact else 0.05 * len(xs))


@needs_reference_arithmetic
@pytest.mark.parametrize(
    ("family", "shape"),
    [*product(["continuous", "ratings"], [(100_000, 32), (300, 128)]), ("ratings", (31_130, 70))],
    ids=str,
)
def test_signs_at_the_largest_sizes(r, family, shape):
    x = sample(family, *shape)
    expected = r(R_SIGNS + "e <- eigen(cor(x)); signs(e$values, e$vectors)", x=x)
    assert len(expected) == shape[1]
    assert signs(*dict(eigen(cor(x))).values()) == expected


@pytest.mark.parametrize(
    ("rows", "columns"), [(131_072, 128), (131_072, 32), (419_430, 10), (2_097_152, 2)]
)
def test_the_documented_limits(rows, columns):
    assert is_replayed((rows, columns))
    assert not is_replayed((rows + 1, columns))
    assert not is_replayed((1000, 129))


@needs_reference_arithmetic
@pytest.mark.usefixtures("long_double")
@pytest.mark.parametrize(
    ("family", "fix_sign"), [("continuous", False), ("ratings", False), ("design", True)]
)
def test_signs_of_princomp(r, family, fix_sign):
    """In the design, the first loadings that fix the signs are rounding error."""
    for seed, shape in enumerate([(50, 5)] * 5 + [(20_000, 10), (400, 40)]):
        x = sample(family, *shape, seed)
        code = "p <- princomp(x, scores = FALSE, fix_sign = f); signs(p$sdev^2, p$loadings)"
        fit = princomp(x, scores=False, fix_sign=fix_sign)
        assert signs(np.asarray(fit.sdev) ** 2, fit.loadings) == r(R_SIGNS + code, x=x, f=fix_sign)
