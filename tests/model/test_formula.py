"""Formulas against R: terms, labels, values, rows, and every kind of data holder."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from inputs import DF, DN, D, M, X
from numpy.testing import assert_allclose, assert_array_equal

from rsvd_compat import RError, RWarning, prcomp, predict, princomp
from rsvd_compat._model.coerce import as_matrix
from rsvd_compat._model.formula import model_matrix
from rsvd_compat._model.formula.elementwise import FUNCTIONS
from rsvd_compat._model.missing import is_na
from rsvd_compat.testing import assert_matches_r

MODEL_MATRIX = """
frame <- model.frame(as.formula(f), data)
terms <- attr(frame, "terms")
attr(terms, "intercept") <- 0L
list(model.matrix(terms, frame)[, , drop = FALSE], deparse1(as.formula(f)))
"""
ODD_NAMES = D.set_axis(["a b", "1c", "x.y"], axis="columns")

TERMS = [
    *["~.", "~.-b", "~c+a+a", "~c+.", "~c:.", "~a+b^2", "~a:b+c", "~b:a+a", "~a*b", "~a*b*c-a:b"],
    *["~.^2", "~.^3", "~(a+b+c)^2.5", "~.^1000000", "~a/b", "~(a+b)/c", "~a%in%b", "~.:log(a)"],
    *["~a+b-1", "~1+a+b", "~0+a", "~-a+b", "~b+1*a", "~a*offset(b)", "~a+b%%2", "~`a`+\n(b)"],
]
EXPRESSIONS = [
    "~log( a,2 )+I(b ^2/3)+I(a*b+1e3)+I(1e5*c)",
    "~I(-b^2)+I(- -b)+I(2^-b)+I(b^-1*2)+I(b**2)+I(2^b^.5)+I((a-b)/(a+b))+I(a-b-c)",
    "~I(b%%3)+I(-b%%3)+I(b%/%3)+I(a*0x10)+I(a*1e-4)+I(a*0.1234567890123456789)+I(a*pi)",
    "~log(base=3,a)+log(x=a,10)+log(a,b+1)+round(a/8,2)+round(a*5,-1)+round(a/2)+round(a/3,400)",
    "~pmin(a,b,4)+pmax(2,a)+pmax(a,scale(b))+atan2(a,b)+ifelse(a>2&b!=2|!c<7,a,-1)",
    "~as.numeric(a>=3)+as.double(a<=b)+as.integer(-a/2)+I((a==1)*b)+I(T*a+F)",
    "~cbind(a,b)+cbind(u=a,log(b),1)+cbind(a+1,b+1)+cbind(c)+log(cbind(a,b))",
    "~cbind(a,b):cbind(b,c)+I(cbind(a,b)*c)",
]
WHOLE_COLUMN = [
    "~scale(a)+scale(b,FALSE)+scale(c,scale=FALSE)+scale(a,2,3)+scale(cbind(a,b))",
    "~I(a-mean(a))+I(a/sd(b))+I(a/var(b))+I(a-median(a))+I(a/sum(a)*length(a))",
    "~I((a-min(a))/(max(a)-min(a)))+scale(log(a)-mean(b)):c",
    "~poly(a,3)+poly(b)+poly(c,degree=2,raw=TRUE)+poly(scale(a),2)",
]


def assert_same_matrix(r, formula, data):
    expected, text = r(MODEL_MATRIX, f=formula, data=data)
    model = model_matrix(formula, data)
    assert_matches_r(model.data, expected, rtol=1e-13)
    assert model.formula == text


@pytest.mark.parametrize("formula", TERMS + EXPRESSIONS + WHOLE_COLUMN)
def test_labels_values_and_text(r, formula):
    assert_same_matrix(r, formula, D)


def test_every_function_of_one_argument(r):
    names = sorted(FUNCTIONS.keys() - {"atan2", "ifelse", "is.na", "offset", "acosh"})
    formula = "~ acosh(a) + " + " + ".join(f"{name}(a/10)" for name in names)
    assert_same_matrix(r, formula, D)


@pytest.mark.parametrize(
    "formula",
    [
        "~ . - b",
        "~ a + c",
        "~ a + offset(b)",
        "~ a:b",
        "~ ifelse(is.na(b), mean(b, na.rm = TRUE), b) + pmin(a, b, na.rm = TRUE)",
        "~ scale(b) + ifelse(b > 2, 1, 0)",
        "~ as.numeric(b > 2 | a < 2) + as.numeric(b > 2 & a > 2) + I(b^0)",
        "~ I((a - 2.5)^0.5)",
    ],
)
def test_which_rows_are_incomplete(r, formula):
    assert_same_matrix(r, formula, DN)


def test_nan_from_a_function_warns_and_drops_the_row(r):
    with pytest.warns(RWarning, match="NaNs produced"):
        expected = r("prcomp(~ log(a - 2.5) + b, data)$center", data=D)
    with pytest.warns(RWarning, match="NaNs produced"):
        assert_matches_r(prcomp("~ log(a - 2.5) + b", D).center, expected)


@pytest.mark.parametrize(
    "names",
    [["a b", "1c", "x.y"], ["if", "_a", ".1"], ["a`b", "x\\y\n", "TRUE"], ["é", "中文", "a²"]],
    ids=["spaces", "reserved", "escapes", "unicode"],
)
def test_names_are_quoted_as_in_r_and_can_be_read_back(r, names):
    data = D.set_axis(names, axis="columns")
    assert_same_matrix(r, "~ .^2", data)
    labels = model_matrix("~ .", data).data.colnames
    assert_array_equal(model_matrix("~" + "+".join(labels), data).data, X)


@pytest.mark.parametrize(
    ("subset", "in_r"),
    [
        (D["a"] > 1, "a > 1"),
        (pl.Series(D["a"].to_numpy()) > 1, "a > 1"),
        ([0, 2, 2, 4, 1, 1, 3], "c(1, 3, 3, 5, 2, 2, 4)"),
        (slice(1, None), "-1"),
        (range(4), "1:4"),
        ([True, False], "c(TRUE, FALSE)"),
        (["5", "3", "4"], 'c("5", "3", "4")'),
        ([True, None, None, True, True], "c(TRUE, NA, NA, TRUE, TRUE)"),
        (DN["b"].astype("Float64") > 1, "b > 1"),
        ([0, np.nan, 2, 3], "c(1, NA, 3, 4)"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
@pytest.mark.parametrize("action", ["na.omit", "na.exclude"])
def test_subset_and_na_action(r, subset, in_r, action):
    formula = "~ I(a - mean(a)) + b"
    fit = prcomp(formula, DN, subset=subset, na_action=action)
    expected = r(f"prcomp({formula}, data, subset = {in_r}, na.action = {action})", data=DN)
    assert_matches_r(fit.x, expected.x)
    assert_matches_r(fit.center, expected.center)
    assert ("na_action" in fit) == ("na_action" in expected)
    if "na_action" in expected:
        assert_array_equal(fit.na_action, expected.na_action)
        assert fit.na_action.names == expected.na_action.names
        assert fit.na_action.kind == expected.na_action.kind
    assert_array_equal(is_na(fit.x), is_na(expected.x))


@pytest.mark.parametrize("function", [prcomp, princomp])
def test_whole_fit_with_row_names(r, function):
    data = DN.set_axis(list("vwxyz"))
    expected = r(f"{function.__name__}(~ ., data = data, na.action = na.exclude)", data=data)
    assert_matches_r(function("~ .", data=data, na_action="na.exclude"), expected)


def test_matrix_variables(r):
    expected = r("prcomp(~ X + M:a, list(a = a))$center", X=X, M=M, a=X[:, 0])
    assert_matches_r(prcomp("~ X + M:a", data={"X": X, "M": M, "a": X[:, 0]}).center, expected)


WITH_TEXT = {"a": [2, 1, 5, 3, 9], "id": ["p", "q", "r", None, "t"], "b": [1, None, 2, 8, 3]}
HOLDERS = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow": lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "series": lambda columns: {name: pd.Series(cells) for name, cells in columns.items()},
    "masked": lambda columns: {
        name: np.ma.array([cell or 0 for cell in cells], mask=[cell is None for cell in cells])
        for name, cells in columns.items()
    },
    "records": lambda columns: pd.DataFrame(columns).to_records(index=False),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_holders(r, holder):
    expected, _ = r(MODEL_MATRIX, f="~ . + log(b) - id", data=pd.DataFrame(WITH_TEXT))
    model = model_matrix("~ . + log(b) - id", HOLDERS[holder](WITH_TEXT))
    assert_matches_r(model.data, expected[:, ["a", "b", "log(b)"]])
    assert model.na_action.tolist() == [1, 3]


@pytest.mark.parametrize("holder", ["dict", "pandas", "nullable", "arrow", "polars", "masked"])
def test_logical_columns_are_refused_in_any_holder(holder):
    data = HOLDERS[holder]({"a": [1.0, 2, 4], "l": [True, None, True]})
    if holder == "masked":
        data["l"] = data["l"].astype(bool)
    with pytest.raises(RError, match="PCA applies only to numerical variables: 'l' is logical"):
        model_matrix("~ .", data)


def test_columns_of_any_type_can_be_left_out(r):
    expected = r("prcomp(~ . - g - s - l - dt, data)$x", data=DF)
    assert_matches_r(prcomp("~ . - g - s - l - dt", DF).x, expected)


@pytest.mark.parametrize("holder", [dict, pd.DataFrame, pl.DataFrame])
def test_long_plain_columns_are_not_copied(holder):
    values = np.random.default_rng(0).random((4, 400_000))
    data = holder(dict(zip("abcd", values, strict=True)))
    model = model_matrix("~ . - b", data)
    for name in "acd":
        assert np.shares_memory(np.asarray(model.data[name]), np.asarray(data[name]))
    matrix = as_matrix(model.data)
    assert (matrix.rownames[-1], matrix.colnames) == ("400000", ["a", "c", "d"])
    assert_array_equal(matrix.dense().T, values[[0, 2, 3]])


@pytest.mark.parametrize("order", "CF")
def test_dropping_rows_leaves_the_data_alone(order):
    values = np.array(DN, order=order)
    values.flags.writeable = False
    data = pd.DataFrame(values, columns=list("abc"), copy=False)
    assert_array_equal(model_matrix("~ .", data).data, values[[0, 2, 3, 4]])


@pytest.mark.parametrize("formula", ["~ log(a) + b:c", *EXPRESSIONS, *WHOLE_COLUMN])
@pytest.mark.parametrize("holder", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_predicting_a_row_of_the_fit_gives_its_scores(formula, holder):
    fit = pickle.loads(pickle.dumps(prcomp(formula, D, rank=2)))
    newdata = holder(DF.iloc[[3], ::-1])
    assert_allclose(predict(fit, newdata)[0], fit.x[3], rtol=1e-11)


def test_new_rows_use_the_statistics_of_the_fit(r):
    new = pd.DataFrame({"a": [0.5, 20, np.nan], "b": [1.0, 2, 3]}, index=["p", "q", "r"])
    expected = r(
        """fit <- prcomp(~ scale(a) + I(b - mean(b)) + poly(b, 2), data)
        made <- with(new, cbind((a - mean(data$a)) / sd(data$a), b - mean(data$b),
                                predict(poly(data$b, 2), b)))
        dimnames(made) <- list(rownames(new), rownames(fit$rotation))
        predict(fit, made)[, 1:2]""",
        data=D,
        new=new,
    )
    scores = predict(prcomp("~ scale(a) + I(b - mean(b)) + poly(b, 2)", D, rank=2), new)
    assert_matches_r(scores, expected)
    assert is_na(scores["r"]).all()


def test_predict_with_odd_names_a_matrix_or_ready_made_columns():
    fit = prcomp("~ .", ODD_NAMES)
    assert_allclose(predict(fit, ODD_NAMES.iloc[:, ::-1]), fit.x, rtol=1e-12)
    fit = prcomp("~ log(a) + b", D)
    assert_allclose(predict(fit, M), fit.x, rtol=1e-12)
    assert_allclose(predict(fit, D.assign(a=1, **{"log(a)": np.log(D["a"])})), fit.x, rtol=1e-12)


def test_predict_names_a_missing_column():
    with pytest.raises(RError, match=r"'newdata' does not have named columns.*lacks 'a'"):
        predict(prcomp("~ log(a) + b", D), D[["b", "c"]])


def test_predict_does_not_guess_between_columns_of_one_name():
    for formula in "~ a + b", "~ log(a) + b":
        with pytest.raises(RError, match="'a' names several columns"):
            predict(prcomp(formula, D), D.set_axis(["a", "b", "a"], axis="columns"))


def test_the_fit_settles_whether_a_name_is_a_column_or_a_constant():
    with pytest.raises(RError, match="lacks 'T'"):
        predict(prcomp("~ I(a * T) + b", D.assign(T=D["c"])), D)
    fit = prcomp("~ I(a * pi) + b", D)
    assert_allclose(predict(fit, D.assign(pi=0.0)), fit.x, rtol=1e-12)


def test_predict_from_a_fit_that_r_made(r):
    fit = r("prcomp(~ log(a) + b:c, data)", data=D)
    assert_allclose(predict(fit, D), fit.x, rtol=1e-12)
    fit = r("prcomp(~ scale(a) + b, data)", data=D)
    with pytest.raises(RError, match=r"scale\(\) depends on the data of the fit"):
        predict(fit, D)
