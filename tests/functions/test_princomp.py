"""`princomp`, its loadings, summary and predictions against R."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from inputs import DF, DN, D, M, W, X, Z, frozen
from marks import needs_reference_arithmetic

from rsvd_compat import (
    RDifferenceWarning,
    RError,
    RWarning,
    cov,
    datasets,
    loadings,
    prcomp,
    predict,
    princomp,
    summary,
)
from rsvd_compat._model.missing import is_na
from rsvd_compat._model.named import named
from rsvd_compat.testing import assert_matches_r

ARRESTS, CARS = datasets.load("USArrests"), datasets.load("mtcars")
COV = frozen([[10.0, -1.25, 2.75], [-1.25, 7.3, -3.15], [2.75, -3.15, 9.7]])
NAMED_COV = named(COV, M.colnames, M.colnames)
WEIGHTED = {"cov": NAMED_COV, "center": named(frozen([4, 3.6, 3.2]), M.colnames), "n.obs": 5}


def sample(rows, width):
    """Columns of distinct spreads, that are the same bits on every machine."""
    draw = np.random.default_rng(0)
    whole = draw.integers(0, 2**16, (rows, width)) * np.arange(width, 0, -1)
    return frozen((whole + draw.integers(0, 2**18, (rows, 1))) / 2**16)


def r_call(inputs):
    """R's call with variables named as its parameters are, which is how `call` shows ours."""
    words = {True: "TRUE", False: "FALSE"}
    given = (f"{k} = {words[v] if isinstance(v, bool) else k}" for k, v in inputs.items())
    return f"princomp({', '.join(given)})"


FITS = {
    "frame": {"x": D},
    "unnamed correlations": {"x": X, "cor": True},
    "row names": {"x": ARRESTS[:12], "cor": True},
    "no scores": {"x": D, "scores": False},
    "vector": {"x": X[:, 0]},
    "logical column": {"x": DF[["a", "l"]]},
    "constant column": {"x": np.array([[1.0, 1], [2, 1], [3, 1]])},
    "all constant": {"x": np.ones((3, 2))},
    "signs left alone": {"x": D[["a", "b"]], "fix_sign": False},
    "mask": {"x": ARRESTS[:9], "subset": np.arange(9) != 2},
    "mask over a missing value": {"x": DN, "subset": np.arange(5) != 1},
    "names in subset": {"x": ARRESTS[["Murder", "Rape"]], "subset": ["Utah", "Ohio", "Iowa"]},
    "covmat": {"covmat": NAMED_COV},
    "covmat as correlations": {"cor": True, "covmat": COV},
    "covmat's lower triangle": {"covmat": np.tril(COV)},
    "covmat's own signs": {"covmat": COV[:2, :2], "fix_sign": False},
    "covmat negative by rounding": {"covmat": np.diag([1, -9 * 2.0**-52])},
    "list": {"covmat": WEIGHTED},
    "list and data": {"x": D, "cor": True, "covmat": WEIGHTED},
    "list and unnamed data": {"x": X, "covmat": WEIGHTED},
    "list with no centre": {"x": D, "covmat": {"cov": COV, "n.obs": 7}},
}


@pytest.mark.parametrize("inputs", FITS.values(), ids=FITS)
def test_fit_and_printouts(r, inputs):
    fit, call = princomp(**inputs), r_call(inputs)
    expected = r(call, **inputs)
    assert_matches_r(fit, expected)
    assert fit.keys() == expected.keys()
    assert "\n".join(map(str, [fit, summary(fit, loadings=True), loadings(fit)])) == r.printed(
        f"fit <- {call}; print(fit); print(summary(fit, loadings = TRUE)); loadings(fit)", **inputs
    )


@needs_reference_arithmetic
@pytest.mark.parametrize("cor", [False, True])
@pytest.mark.parametrize("name", ["iris", "USArrests", "mtcars"])
def test_every_unfixed_sign(r, name, cor):
    x = datasets.load(name).select_dtypes("number")
    expected = r("princomp(x, cor, scores = FALSE, fix_sign = FALSE)", x=x, cor=cor)
    assert_matches_r(princomp(x, cor, scores=False, fix_sign=False), expected)


def test_subset_positions_count_from_zero(r):
    assert_matches_r(princomp(D, subset=[0, 1, 3, 4]), r("princomp(x, subset = -3)", x=D))


def test_covmat_matrix_overrides_the_data(r):
    with pytest.warns(RWarning, match="'x' will be ignored"):
        expected = r("princomp(x, covmat = covmat)", x=D, covmat=COV)
    with pytest.warns(RWarning, match="'x' will be ignored"):
        assert_matches_r(princomp(D, covmat=COV), expected)


FORMULAS = {
    "every column": ("~ .", D, {}, ""),
    "omitted rows": ("~ a + b", DN, {"cor": True}, ", cor = TRUE"),
    "excluded rows": ("~ .", DN, {"na_action": "na.exclude"}, ", na.action = na.exclude"),
    "no scores": ("~ .", DN, {"scores": False}, ", scores = FALSE"),
    "long call": (
        "~ log(mpg) + cyl + I(disp / 100 - 1) + log(hp) + drat + wt + qsec + I(gear * carb)",
        CARS[:14],
        {"na_action": "na.fail", "cor": True},
        ", na.action = na.fail, cor = TRUE",
    ),
}


@pytest.mark.parametrize(("formula", "data", "options", "code"), FORMULAS.values(), ids=FORMULAS)
def test_formula(r, formula, data, options, code):
    call = f"princomp({formula}, data{code})"
    fit = princomp(formula, data=data, **options)
    assert_matches_r(fit, r(call, data=data))
    assert str(fit) == r.printed(call, data=data)


def test_formula_takes_data_in_second_place_and_a_subset(r):
    fit = princomp("~ .", ARRESTS, subset=ARRESTS["Murder"] > 12)
    assert_matches_r(fit, r("princomp(~ ., USArrests, Murder > 12)"))


def test_formula_takes_its_own_arguments_by_place_and_the_rest_by_name(r):
    assert_matches_r(princomp("~ .", ARRESTS, cor=True), r("princomp(~ ., USArrests, cor = TRUE)"))
    fit = princomp("~ .", DN, None, "na.exclude", cor=True)
    assert_matches_r(fit, r("princomp(~ ., x, , na.exclude, cor = TRUE)", x=DN))


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda x: -x, "-x"),
        (lambda x: abs(x) ** 2, "abs(x)^2"),
        (lambda x: x > 0.5, "x > 0.5"),
        (lambda x: x @ np.eye(4), "x %*% diag(4)"),
    ],
    ids=["flip", "square", "compare", "product"],
)
def test_arithmetic_on_loadings_prints_as_in_r(r, change, code):
    expected = r.printed(f"x <- princomp(USArrests, TRUE)$loadings; {code}")
    assert str(change(princomp(ARRESTS, True).loadings)) == expected


@pytest.mark.parametrize("cor", [False, True])
@pytest.mark.parametrize("shape", [(70_000, 8), (400, 40)], ids=["threaded", "many columns"])
def test_larger_input_at_an_offset(r, shape, cor):
    x = sample(*shape)
    fit = princomp(x + 2**20, cor=cor)
    code = "f <- princomp(x, cor = cor); list(f$sdev, f$loadings[1:3, ], f$scores[nrow(x) - 1:0, ])"
    expected = r(code, x=x, cor=cor)
    assert_matches_r(fit.sdev, expected[0], rtol=1e-12)
    assert_matches_r(fit.loadings[:3], expected[1])
    # R has no offset here, and at ours each mean is rounded by up to 1e-10.
    np.testing.assert_allclose(fit.scores[-2:], expected[2], rtol=0, atol=1e-9)


def test_dependent_columns_have_no_variance_left():
    x = sample(500, 30)
    fit = princomp(np.hstack([x, x * 3.1]))
    assert (fit.sdev[30:] < 1e-7 * fit.sdev[0]).all()
    np.testing.assert_allclose(fit.loadings.T @ fit.loadings, np.eye(60), atol=1e-12)


@pytest.mark.parametrize("cor", [False, True])
@pytest.mark.parametrize("factor", [1e160, 1e300, 1e-300])
def test_extreme_magnitudes(r, factor, cor):
    expected = r("princomp(x, cor = cor)", x=X, cor=cor)
    with pytest.warns(RDifferenceWarning, match="overflow or underflow in R"):
        fit = princomp(X * factor, cor=cor)
    for field in ["center", "scale"] if cor else ["center", "sdev", "scores"]:
        fit[field] = fit[field] / factor
    assert_matches_r(fit, expected)


@pytest.mark.parametrize("factor", [1e150, 1e-150])
def test_magnitudes_that_r_gets_right(r, factor):
    x = X * factor
    assert_matches_r(princomp(x), r("princomp(x)", x=x))


@pytest.mark.parametrize("rows", [7, 49, 10_000])
def test_constant_column_is_refused_at_any_length(rows):
    with pytest.raises(RError, match="constant variable: column 'k'"):
        princomp(pd.DataFrame({"a": np.arange(rows), "k": 0.1}), cor=True)


def test_summary(r):
    ours = summary(princomp(CARS, scores=False), loadings=True, cutoff=0.3)
    code = "summary(princomp(mtcars, scores = FALSE), loadings = TRUE, cutoff = 0.3)"
    assert_matches_r(ours, r(code))
    assert str(ours) == r.printed(code)
    assert str(princomp(D).summary()) == r.printed("summary(princomp(x))", x=D)


@pytest.mark.parametrize(
    "options", [{}, {"digits": 2, "cutoff": 0}, {"sort": True}], ids=["default", "all", "sorted"]
)
def test_printed_loadings(r, options):
    code = "do.call(print, c(list(loadings(princomp(mtcars, cor = TRUE))), options))"
    text = loadings(princomp(CARS, cor=True)).format(**options)
    assert text == r.printed(f"invisible({code})", options=options or None)


def test_loadings_after_a_flip_a_pickle_and_indexing(r):
    fit = princomp(D)
    fit.loadings = -fit.loadings
    assert str(pickle.loads(pickle.dumps(loadings(fit)))) == r.printed("-princomp(x)$loadings", x=D)
    assert str(loadings(fit)[:, :2]) == r.printed("-princomp(x)$loadings[, 1:2]", x=D)


def test_loadings_of_other_things():
    assert loadings(prcomp(D)) is None
    with pytest.raises(RError, match="not a fit"):
        loadings(X)


@pytest.mark.parametrize(
    "newdata",
    [D[["c", "a", "b"]].assign(z="k"), D[1:2], DN],
    ids=["by name", "one row", "missing"],
)
def test_predict(r, newdata):
    expected = r("predict(princomp(x, cor = TRUE), new)", x=D, new=newdata)
    assert_matches_r(predict(princomp(D, cor=True), newdata), expected)


def test_predict_works_where_r_fails():
    fit = princomp(M)
    np.testing.assert_allclose(predict(fit, M[:1]), fit.scores[:1])
    fit = princomp("~ log(a) + b:c", D)
    np.testing.assert_allclose(summary(fit).predict(D), fit.scores)


def test_predict_with_nothing_to_go_on():
    assert predict(princomp(D, scores=False)) is None
    assert is_na(predict(princomp(covmat=cov(D)), D)).all()


def test_results_share_no_memory():
    covmat = {"cov": COV.copy(), "center": X[0].copy(), "n_obs": 5}
    fit = princomp(X, covmat=covmat)
    assert np.array_equal(covmat["cov"], COV)
    assert not np.shares_memory(fit.center, covmat["center"])
    assert not np.shares_memory(predict(fit), fit.scores)


def test_polars():
    assert_matches_r(princomp(pl.DataFrame(X, schema=list("abc"))), princomp(D))


def test_dask_frame_of_unknown_length():
    frame = dd.from_pandas(D, npartitions=2)
    fit = princomp(frame, cor=True)
    fit.scores = fit.scores.compute()
    assert_matches_r(fit, princomp(D, cor=True))
    with pytest.raises(RError, match="more units than variables: 'x' is 2 x 3"):
        princomp(frame[frame["a"] > 4])


def test_na_action_needs_a_formula():
    with pytest.raises(TypeError, match="need a formula"):
        princomp(DN, na_action="na.omit")


REFUSED = {
    "wide": ({"x": W}, "3 x 5"),
    "no rows": ({"x": X[:0]}, "0 x 3"),
    "no columns": ({"x": X[:, :0]}, "no columns"),
    "one number": ({"x": 5.0}, "one observation"),
    "missing": ({"x": DN}, "column 'b', first at row 1; to drop"),
    "infinite": ({"x": np.where(X == 8, np.inf, X)}, "Inf in column 1"),
    "text": ({"x": DF.iloc[:, :4]}, "column 'g'"),
    "complex": ({"x": Z}, "complex"),
    "constant": ({"x": D.assign(b=1), "cor": True}, "column 'b'"),
    "missing in subset": ({"x": D, "subset": np.ma.array([True] * 5, mask=X[:, 0] == 1)}, "subset"),
    "incomplete list": ({"covmat": {"cov": COV}}, "'n.obs'"),
    "frame as covmat": ({"covmat": NAMED_COV.to_pandas()}, "to_numpy"),
    "vector as covmat": ({"covmat": X[0]}, "not a matrix"),
    "oblong covmat": ({"covmat": X}, "5 x 3"),
    "missing in covmat": ({"covmat": np.where(COV < -2, np.nan, COV)}, "column 1"),
    "indefinite": ({"covmat": np.array([[1.0, 2], [2, 1]])}, "eigenvalue -1"),
    "negative beyond rounding": ({"covmat": np.diag([1, -10 * 2.0**-52])}, "eigenvalue"),
}


@pytest.mark.parametrize(("inputs", "cause"), REFUSED.values(), ids=REFUSED)
def test_errors(r, inputs, cause):
    with pytest.raises(RError, match=cause) as error:
        princomp(**inputs)
    assert str(error.value).startswith(r.error(r_call(inputs), **inputs))


UNCLEAR_IN_R = {
    "nothing": ({}, "give 'x' or 'covmat'"),
    "data of another width": ({"x": X[:, :2], "covmat": WEIGHTED}, "'x' has 2 variables"),
    "centre of another length": ({"covmat": {**WEIGHTED, "center": [1, 2]}}, "'center' has 2"),
    "negative variance": ({"covmat": -COV, "cor": True}, "variance -10"),
    "count": ({"covmat": {**WEIGHTED, "n.obs": "five"}}, "invalid 'n.obs'"),
    "flag": ({"x": D, "cor": "yes"}, "invalid 'cor'"),
}


@pytest.mark.parametrize(("inputs", "cause"), UNCLEAR_IN_R.values(), ids=UNCLEAR_IN_R)
def test_errors_of_our_own(inputs, cause):
    with pytest.raises(RError, match=cause):
        princomp(**inputs)
