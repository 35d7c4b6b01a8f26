import pickle

import numpy as np
import pandas as pd
import pytest
from inputs import DF, DN, D, M, W, X, Z
from parity import assert_keeps_promise, assert_same_error
from samples import sample_matrix

from rsvd_compat import RDifferenceWarning, RError, datasets, prcomp, scale, summary
from rsvd_compat.testing import assert_matches_r

ARRESTS, CARS = datasets.load("USArrests"), datasets.load("mtcars")
RAMP = [[1, 1], [2, 1], [3, 1]]


def in_r(options):
    return "do.call(prcomp, c(list(x), options))" if options else "prcomp(x)"


CASES = {
    "frame": (D, {}),
    "matrix": (X, {}),
    "named matrix": (M, {"scale": True}),
    "row names": (ARRESTS, {"scale": True}),
    "cars": (CARS, {}),
    "wide": (W, {}),
    "wide, scaled": (W, {"scale": True}),
    "vector": ([1, 2, 3, 4], {}),
    "named vector": (pd.Series({"a": 1, "b": 5, "c": 2}), {}),
    "one value": (5, {}),
    "one row": (D[:1], {}),
    "one row, not centred": (D[:1], {"center": False}),
    "one row, scaled only": (D[:1], {"center": False, "scale": True}),
    "one column": (D[["a"]], {}),
    "logical column": (DF[["a", "l"]], {}),
    "constant column": (np.array(RAMP), {}),
    "constant column, scaled only": (np.array(RAMP), {"center": False, "scale": True}),
    "all constant": (np.ones((3, 2)), {}),
    "given both": (D, {"center": [1, 2, 3], "scale": [2, 2, 2]}),
    "given centre": (D, {"center": [1, 2, 3], "scale": True}),
    "negative scale": (D, {"scale": [1, -1, 1]}),
    "infinite scale": (D, {"scale": [1, np.inf, 1]}),
    "tol": (D, {"tol": 0.7}),
    "tol of zero": (D, {"tol": 0}),
    "negative tol": (D, {"tol": -1}),
    "rank": (D, {"rank": 2}),
    "fractional rank": (D, {"rank": 1.9}),
    "large rank": (D, {"rank": 10}),
    "rank and tol": (D, {"rank": 1, "tol": 0.1}),
    "no scores": (D, {"retx": False}),
    "some rows": (D.iloc[[1, 3, 4]], {}),
    "duplicate names": (D.set_axis(["a", "a", "c"], axis=1), {}),
    "huge": (X * 1e300, {}),
    "tiny": (X * 1e-300, {}),
    "large, scaled": (X * 1e150, {"scale": True}),
    "offset": (X + 1e9, {}),
    "sum overflows": (np.array([[1.7e308, 1], [1.6e308, 2], [1.5e308, 3]]), {}),
}


@pytest.mark.parametrize(("x", "options"), CASES.values(), ids=CASES)
def test_fit(r, x, options):
    ours, expected = prcomp(x, **options), r(in_r(options), x=x, options=options)
    assert ours.keys() == expected.keys()
    assert_keeps_promise(ours, expected)


@pytest.mark.parametrize("scaled", [False, True])
def test_complex_fit_holds_what_it_applied(r, scaled):
    ours, expected = prcomp(Z, scale=scaled), r("prcomp(x, scale. = s)", x=Z, s=scaled)
    assert expected.center is False
    expected.center, expected.scale = ours.center, ours.scale
    assert_keeps_promise(ours, expected)
    assert_matches_r(ours.center, r("colMeans(x)", x=Z))


PRINTED = ["row names", "cars", "matrix", "one row", "rank", "all constant", "vector"]


@pytest.mark.parametrize("name", PRINTED)
def test_printing_and_summary(r, name):
    x, options = CASES[name]
    fit, code = prcomp(x, **options), in_r(options)
    assert str(fit) == repr(fit) == r.printed(code, x=x, options=options)
    assert str(summary(fit)) == r.printed(f"summary({code})", x=x, options=options)
    expected = r(f"summary({code})", x=x, options=options)
    assert fit.summary().keys() == expected.keys()
    assert_matches_r(fit.summary(), expected)


def test_complex_printing(r):
    assert str(prcomp(Z)) == r.printed("prcomp(x)", x=Z)


BAD = {
    "constant": (D.assign(k=5), {"scale": True}, "column 'k'"),
    "inexact constant": (np.column_stack([[1, 2, 4], [0.1] * 3]), {"scale": True}, "column 1"),
    "zero column": (D.assign(k=0), {"center": False, "scale": True}, "column 'k'"),
    "one row, scaled": (D[:1], {"scale": True}, "column 'a', column 'b'"),
    "no rows, scaled": (D[:0], {"scale": True}, "column 'a'"),
    "constant before missing": (DN.assign(k=1), {"scale": True}, "column 'k'"),
    "all missing, scaled": (D.assign(k=np.nan), {"scale": True}, "column 'k'"),
    "zero scale": (D, {"scale": [1, 0, 1]}, "column 'b'"),
    "missing": (DN, {}, "NaN in column 'b', first at row 1; to drop incomplete rows"),
    "infinite, scaled": (DN.fillna(np.inf), {"scale": True}, "Inf in column 'b', first at row 1"),
    "missing centre": (D, {"center": [1, np.nan, 1]}, "'center' is nan for column 'b'"),
    "no rows": (D[:0], {}, "0 x 3"),
    "no columns": (D[[]], {}, "5 x 0"),
    "factor": (datasets.load("iris"), {}, "column 'Species'"),
    "short centre": (D, {"center": [1, 2]}, "2 for 3"),
    "scale of one": (D, {"scale": 1}, "1 for 3"),
    "rank of zero": (D, {"rank": 0}, "'rank' is 0"),
    "rank below one": (D, {"rank": 0.5}, "'rank' is 0.5"),
    "infinite rank": (D, {"rank": np.inf}, "'rank' is inf"),
    "rank as text": (D, {"rank": "2"}, "'rank' is '2'"),
    "two ranks": (D, {"rank": [1, 2]}, "2 values"),
}


@pytest.mark.parametrize(("x", "options", "detail"), BAD.values(), ids=BAD)
def test_errors(r, x, options, detail):
    message = r.error(in_r(options), x=x, options=options)
    assert_same_error(lambda: prcomp(x, **options), message, detail)


@pytest.mark.parametrize("shape", [(60_000, 10), (10, 60_000)], ids=["tall", "wide"])
def test_errors_on_large_data(shape):
    x = sample_matrix("plain", *shape)
    x[-1, -1], x[7, -2], x[8, -2] = np.inf, np.nan, np.nan
    with pytest.raises(RError, match=f"NaN in column {shape[1] - 2}, first at row 7"):
        prcomp(x, scale=True)
    x[:, 3] = 0.1
    with pytest.raises(RError, match=r"constant/zero column .* for column 3$"):
        prcomp(x, scale=True)
    with pytest.raises(RError, match=r"constant/zero column .* for column 3$"):
        prcomp(np.nan_to_num(x, posinf=0), scale=True)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"tol": 1}, "tol"),
        ({"tol": np.nan}, "tol"),
        ({"tol": [0.1, 0.9]}, "tol"),
        ({"retx": "no"}, "retx"),
        ({"scale": [1, np.nan, 1]}, "scale"),
    ],
    ids=repr,
)
def test_a_bad_argument_is_named(options, name):
    with pytest.raises(RError, match=f"'{name}'"):
        prcomp(D, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"centre": False},
        {"scale": True, "scale_": False},
        {"rank": 1, "rank_": 1},
        {"na_action": "na.omit"},
        {"subset": [0, 1]},
    ],
    ids=repr,
)
def test_arguments_that_r_would_ignore_are_refused(options):
    with pytest.raises(TypeError):
        prcomp(D, **options)


def test_both_spellings_and_positions_agree():
    assert_matches_r(prcomp(D, True, True, True, None, 2), prcomp(D, scale=True, rank=2), rtol=0)
    assert_matches_r(prcomp(D, scale_=True, rank_=2), prcomp(D, scale=True, rank=2), rtol=0)


def test_a_long_constant_column_is_an_error_where_r_invents_a_component(r):
    x = np.column_stack([np.arange(7000), np.full(7000, 0.1)])
    assert r("prcomp(x, scale. = TRUE)$sdev", x=x)[1] > 0.5
    with pytest.raises(RError, match="constant/zero column"):
        prcomp(x, scale=True)


@pytest.mark.parametrize("factor", [1e160, 1e-300])
def test_extreme_magnitudes_are_right_where_r_is_not(r, factor):
    with pytest.warns(RDifferenceWarning):
        sdev = prcomp(X * factor, scale=True).sdev
    assert_matches_r(sdev, r("prcomp(x, scale. = TRUE)$sdev", x=X))
    with pytest.warns(RDifferenceWarning):
        shares = summary(prcomp(X * factor)).importance[1:]
    assert_matches_r(shares, r("summary(prcomp(x))$importance[2:3, ]", x=X))


def test_fit_of_scaled_data_holds_what_it_applied():
    fit = prcomp(scale(D), center=False)
    assert (fit.center, fit.scale) == (False, False)


def test_pickle_and_assignment():
    fit = prcomp(ARRESTS, scale=True)
    copy = pickle.loads(pickle.dumps(fit))
    assert_matches_r(copy, fit, rtol=0)
    copy.rotation = -copy.rotation
    np.testing.assert_allclose(copy.predict(ARRESTS), -fit.x)


FORMULAS = {
    "prcomp(~ ., x, scale. = TRUE)": lambda: prcomp("~ .", DN, scale=True),
    "prcomp(~ log(a) + a:c, x, rank. = 1)": lambda: prcomp(
        formula="~ log(a) + a:c", data=DN, rank=1
    ),
    "prcomp(~ ., x, na.action = na.exclude)": lambda: prcomp("~ .", DN, na_action="na.exclude"),
    "prcomp(~ a + c, x, subset = a > 1)": lambda: prcomp("~ a + c", DN, subset=DN.a > 1),
    "prcomp(~ ., x, retx = FALSE)": lambda: prcomp("~ .", DN, retx=False),
}


@pytest.mark.parametrize("code", FORMULAS)
def test_formula(r, code):
    ours, expected = FORMULAS[code](), r(code, x=DN)
    assert ours.keys() == expected.keys()
    assert_keeps_promise(ours, expected)
    assert str(summary(ours)) == r.printed(f"summary({code})", x=DN)
