import numpy as np
import pandas as pd
import polars as pl
import pytest
from inputs import DF, DN, D, M, X, Z
from parity import assert_same_error
from samples import sample_matrix

from rsvd_compat import RDifferenceWarning, RError, prcomp, predict, scale, summary, svd
from rsvd_compat.testing import assert_matches_r

NEW = {
    "same": D,
    "reordered": D[["c", "a", "b"]],
    "extra columns": DF,
    "one row": D.iloc[[1]],
    "matrix": M[:, ::-1],
    "missing": pd.DataFrame({"a": [1, np.nan, np.inf], "b": 2, "c": 3}),
}


@pytest.mark.parametrize("new", NEW.values(), ids=NEW)
def test_by_name(r, new):
    ours, code = predict(prcomp(D, scale=True), new), "predict(prcomp(x, scale. = TRUE), new)"
    assert_matches_r(ours, r(code, x=D, new=new), rtol=1e-12)
    assert str(ours) == r.printed(code, x=D, new=new)


def test_no_rows(r):
    assert str(predict(prcomp(D), D[:0])) == r.printed("predict(prcomp(x), x[0, ])", x=D)


def test_polars_by_name():
    fit = prcomp(D)
    assert_matches_r(fit.predict(pl.from_pandas(DF[["s", "c", "b", "a"]])), fit.x)


@pytest.mark.parametrize(
    "new", [X[:2], X[:1].tolist(), D[["c", "b", "a"]]], ids=["array", "list", "frame"]
)
def test_by_position(r, new):
    expected = r("predict(prcomp(x, rank. = 1), new)", x=X, new=np.asarray(new))
    assert_matches_r(predict(prcomp(X, rank=1), new), expected)


def test_without_newdata(r):
    fit = prcomp(D)
    assert_matches_r(predict(fit), fit.x, rtol=0)
    assert not np.shares_memory(predict(fit), fit.x)
    message = r.error("predict(prcomp(x, retx = FALSE))", x=D)
    assert_same_error(lambda: predict(prcomp(D, retx=False)), message)


BAD = {
    "column lacking": (D, D[["a", "b"]], "'c'"),
    "no names": (D, X, "no column names"),
    "vector": (D, D.iloc[0], "one row"),
    "list": (D, {"a": 1, "b": 2, "c": 3}, "one row"),
    "flat list": (X, [1, 2, 3], "one row"),
    "text": (D, D.assign(a="1"), "column 'a'"),
    "too few": (X, X[:, :2], "it has 2 and the fit has 3"),
}


@pytest.mark.parametrize(("x", "new", "detail"), BAD.values(), ids=BAD)
def test_errors(r, x, new, detail):
    message = r.error("predict(prcomp(x), new)", x=x, new=new)
    assert_same_error(lambda: predict(prcomp(x), new), message, detail)


@pytest.mark.parametrize(
    "x",
    [scale(D), Z, D.set_axis(["a", "a", "c"], axis=1)],
    ids=["after scale", "complex", "duplicate names"],
)
def test_agrees_with_the_fit_where_r_does_not(r, x):
    code = "x <- if (scaled) scale(d) else x; p <- prcomp(x); max(Mod(predict(p, x) - p$x))"
    assert r(code, x=x, d=D, scaled=hasattr(x, "scaled_center")) > 1
    for fit in (prcomp(x), summary(prcomp(x))):
        with pytest.warns(RDifferenceWarning):
            assert_matches_r(predict(fit, x), fit.x)


def test_real_data_on_a_complex_fit():
    fit = prcomp(Z, scale=True)
    with pytest.warns(RDifferenceWarning):
        scores = predict(fit, X)
    np.testing.assert_allclose(scores, (X - fit.center) / fit.scale @ fit.rotation, rtol=1e-12)


def test_ambiguous_names_are_refused():
    twice = D.set_axis(["a", "a", "c"], axis=1)
    with pytest.raises(RError, match="'a' names several columns"):
        predict(prcomp(twice), twice.iloc[:, ::-1])
    with pytest.raises(RError, match="'a' names several columns"):
        predict(prcomp(D[["a", "c"]]), twice)


def test_after_a_formula(r):
    fit = prcomp("~ log(a) + b", DN)
    code = "predict(prcomp(cbind(log(x$a), x$b)[-2, ]), cbind(log(new$a), new$b))"
    assert_matches_r(predict(fit, DF), r(code, x=DN, new=D))


@pytest.mark.parametrize("shape", [(60_000, 10), (10, 60_000)], ids=["tall", "wide"])
def test_large_data_gives_the_fit_own_scores(shape):
    x = sample_matrix("plain", *shape) + 1e6
    fit = prcomp(x, scale=True)
    np.testing.assert_allclose(predict(fit, x), fit.x, rtol=0, atol=1e-11 * np.abs(fit.x).max())


@pytest.mark.parametrize("function", [predict, summary])
@pytest.mark.parametrize("other", [svd(X), D, None], ids=["svd", "frame", "None"])
def test_generics_refuse_other_objects(function, other):
    with pytest.raises(RError, match="no applicable method"):
        function(other)
