import re
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from inputs import DF, DN, D, M, X, Z
from parity import assert_same_error
from samples import sample_matrix

from rsvd_compat import RDifferenceWarning, RError, prcomp, predict, princomp, scale, summary, svd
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
    "vector": (D, X[0], "one row"),
    "flat list": (X, [1, 2, 3], "one row"),
    "text": (D, D.assign(a="1"), "column 'a'"),
    "too few": (X, X[:, :2], "it has 2 and the fit has 3"),
}


@pytest.mark.parametrize(("x", "new", "detail"), BAD.values(), ids=BAD)
def test_errors(r, x, new, detail):
    message = r.error("predict(prcomp(x), new)", x=x, new=new)
    assert_same_error(lambda: predict(prcomp(x), new), message, detail)


ROW = {"c": 7, "s": "text", "a": 2.0, "b": np.float32(1)}
ONE_RECORD = {
    "dict": ROW,
    "other mapping": MappingProxyType(ROW),
    "series": pd.Series(ROW),
    "named vector": M[0, ::-1],
    "xarray": xr.DataArray(X[0], {"variable": ["a", "b", "c"]}),
    "list of one": [ROW],
}
FITS = {
    "prcomp(x, scale. = TRUE)": lambda: prcomp(D, scale=True),
    "princomp(x, cor = TRUE)": lambda: princomp(D, cor=True),
    "prcomp(~ c + a, x)": lambda: prcomp("~ c + a", D),
}


@pytest.mark.parametrize("code", FITS)
@pytest.mark.parametrize("record", ONE_RECORD.values(), ids=ONE_RECORD)
def test_one_record(r, record, code):
    expected = r(f"s <- predict({code}, x[1, ]); rownames(s) <- NULL; s", x=D)
    scores = predict(FITS[code](), record)
    assert_matches_r(scores, expected, rtol=1e-12)
    assert scores.rownames is None


def test_a_list_of_records(r):
    records = [ROW, {"a": None, "b": 4, "c": 1}, {"b": 2, "a": 5, "c": 0, "tags": ["x"]}]
    code = "x[2, 1] <- NA; predict(prcomp(d), as.matrix(x)[1:3, ])"
    assert str(predict(prcomp(D), records)) == r.printed(code, x=D, d=D)


def test_rows_of_a_frame_keep_their_names(r):
    new = DN.set_axis(list("vwxyz"))
    rows = [row for _, row in new.iterrows()]
    code = "predict(prcomp(x), new)"
    assert str(predict(prcomp(D), rows)) == r.printed(code, x=D, new=new)
    assert str(predict(prcomp(D), new.loc["x"])) == r.printed(code, x=D, new=new.loc[["x"]])


def test_records_go_through_a_formula():
    fit = prcomp("~ log(a) + b:c", D)
    np.testing.assert_allclose(predict(fit, DF.to_dict("records")), fit.x, atol=1e-12)
    np.testing.assert_allclose(predict(fit, ROW), fit.x[:1], atol=1e-12)


def test_keys_that_are_not_text_and_fits_without_names():
    years = D.set_axis([2020, 2021, 2022], axis=1)
    expected = np.asarray(prcomp(X).x[:2])
    for fit in (prcomp(years), prcomp(X)):
        first, second = years.to_dict("records")[:2]
        scores = predict(fit, [first, dict(reversed(second.items()))])
        np.testing.assert_allclose(scores, expected, atol=1e-12)


BAD_RECORDS = {
    "lacking": ({"a": 1, "b": 2}, "it lacks 'c'"),
    "a later one lacking": ([ROW, ROW, {"a": 1, "c": 2}], "record 2 lacks 'b'"),
    "text": ([ROW, ROW | {"b": "3"}], r"column 'b' of 'newdata' has text \('3'\) at row 1"),
    "a name twice": (pd.Series([1, 2, 3, 4], list("abca")), "must be a matrix or data frame"),
    "columns": (D.to_dict("list"), "dict of columns, pass pandas.DataFrame"),
}


@pytest.mark.parametrize(("new", "detail"), BAD_RECORDS.values(), ids=BAD_RECORDS)
def test_bad_records(new, detail):
    with pytest.raises(RError, match=detail):
        predict(prcomp(D), new)


def test_names_that_r_rewrote_are_pointed_out(r):
    header = "a,width (cm),2020"
    in_r = D.set_axis(list(r("names(read.csv(text = header))", header=header)), axis=1)
    in_python = D.set_axis(header.split(","), axis=1)
    hint = re.escape("rewrite 'width (cm)' as 'width..cm.'")
    for fit, new in [
        (prcomp(in_r), in_python),
        (prcomp(in_r), in_python.iloc[0]),
        (prcomp("~ a + log(width..cm.)", in_r), in_python),
        (prcomp(in_python), in_r),
    ]:
        with pytest.raises(RError, match=hint):
            predict(fit, new)
    with pytest.raises(RError, match=r"it lacks 'b', 'c'$"):
        predict(prcomp(D), in_python)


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
