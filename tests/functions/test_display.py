"""`r_round` and `r_print`, against R's `round` and `print`."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from inputs import DF, DN, D, M, X, Z
from parity import assert_same_error

from rsvd_compat import NA, RError, eigen, prcomp, princomp, r_print, r_round, scale, svd, varimax
from rsvd_compat._model.named import named

TIES = np.array([[0.15, 0.25], [0.35, -2.675], [1.005, 1250.0]])
CUBE = np.arange(1.0, 13).reshape((2, 3, 2), order="F") ** 3 / 7

PRINTED = {
    "pi": lambda: np.pi,
    "100000L": lambda: 100_000,
    "TRUE": lambda: True,
    "NULL": lambda: None,
    "'a\"b'": lambda: 'a"b',
    "c(1 / 3, NA, 1e5)": lambda: [1 / 3, None, 1e5],
    "1:30": lambda: range(1, 31),
    "colnames(x)": lambda: M.colnames,
    "matrix(c('a', 'bb'))": lambda: [["a"], ["bb"]],
    "unname(x) / 7": lambda: X / 7,
    "scale(x)": lambda: scale(M),
    "array((1:12)^3 / 7, c(2, 3, 2))": lambda: CUBE,
    "array((1:12)^3 / 7, c(2, 3, 1, 2), list(NULL, 1:3, 'k', c('a', 'b')))": lambda: named(
        CUBE[:, :, None], None, "123", "k", "ab"
    ),
    "c(a = 1 / 3, b = NA)": lambda: pd.Series([1 / 3, np.nan], ["a", "b"]),
    "c(a = 100000L)": lambda: pd.Series([100_000], ["a"]),
    "c('a', 'b')": lambda: pd.Series(["a", "b"]),
    "data.frame(x / 7)": lambda: D / 7,
    "data.frame(one = 1, b = 2)[0, ]": lambda: pd.DataFrame(columns=["one", "b"]),
    "data.frame(x)[1, 0]": lambda: D.iloc[:1, :0],
    "data.frame(x)[, 0]": lambda: D.iloc[:, :0],
    "data.frame(a = c(1e5L, NA), b = c(pi, NA), s = c(NA, 'x'), f = factor(1:2), l = c(TRUE, NA),"
    " row.names = c('one', 'three'))": lambda: pd.DataFrame(
        {
            "a": pd.array([100_000, None], "Int64"),
            "b": [np.pi, np.nan],
            "s": [None, "x"],
            "f": pd.Categorical([1, 2]),
            "l": pd.array([True, None], "boolean"),
        },
        ["one", "three"],
    ),
    "list(a = pi, b = list(s = svd(x, 0, 1)))": lambda: {"a": np.pi, "b": {"s": svd(M, 0, 1)}},
    "prcomp(x)$sdev": lambda: prcomp(M).sdev,
    "prcomp(x)": lambda: prcomp(M),
    "summary(prcomp(x, rank. = 2))": lambda: prcomp(M, rank=2).summary(),
    "princomp(x = x)": lambda: princomp(M),
    "summary(princomp(x), loadings = TRUE)": lambda: princomp(M).summary(loadings=True),
    "princomp(x)$loadings": lambda: princomp(M).loadings,
    "svd(x)": lambda: svd(M),
    "eigen(crossprod(x))": lambda: eigen(X.T @ X),
    "varimax(x / 7)": lambda: varimax(M / 7),
}


@pytest.mark.parametrize("digits", [None, 2, 9])
@pytest.mark.parametrize("code", PRINTED, ids=lambda code: code[:40])
def test_prints_rs_text(r, capsys, code, digits):
    r_print(PRINTED[code](), **({} if digits is None else {"digits": digits}))
    argument = "" if digits is None else f", digits = {digits}"
    assert capsys.readouterr().out == r.printed(f"print({code}{argument})", x=M) + "\n"


@pytest.mark.parametrize("digits", [1, 15, 16, 17, 22])
def test_prints_up_to_22_digits(r, capsys, digits):
    x = np.array([[0.1, 0.5, 1e-20, 1e15, 123456.7, 1 / 3, 1e22, 1e23, 0.1 + 0.2, 1 - 2**-53]])
    r_print(x, digits)
    assert capsys.readouterr().out == r.printed("print(x, digits = d)", x=x, d=digits) + "\n"


@pytest.mark.parametrize("rows", [999, 1000, 1200])
def test_a_long_frame_is_cut_before_it_is_formatted(r, capsys, rows):
    frame = pd.DataFrame(np.ones((rows, 100)), columns=[f"X{j + 1}" for j in range(100)])
    frame.iloc[-1] = 1 / 3
    r_print(frame)
    lines = capsys.readouterr().out.splitlines()
    code = "d <- data.frame(matrix(1, n, 100)); d[n, ] <- 1 / 3; s <- capture.output(print(d))"
    expected = r(f"{code}; c(length(s), head(s, 2), tail(s, 2))", n=rows)
    assert [str(len(lines)), *lines[:2], *lines[-2:]] == list(expected)


def test_loadings_may_have_no_decimals(r, capsys):
    r_print(princomp(M).loadings, 0)
    assert capsys.readouterr().out == r.printed("print(princomp(x)$loadings, 0)", x=M) + "\n"


@pytest.mark.parametrize("digits", [-2, 0, 1, 1.5, 2, 400, -400, np.inf])
def test_rounds_as_r_in_every_holder(r, digits):
    expected = r("round(x, d)", x=TIES, d=digits)
    frame = pd.DataFrame(TIES, list("uvw"), ["a", "b"])
    for x in (TIES, np.asfortranarray(TIES), TIES.tolist(), frame, pl.from_pandas(frame)):
        np.testing.assert_array_equal(r_round(x, digits), expected)
    for lazy in (da.from_array(TIES, 2), dd.from_pandas(frame, 2)):
        np.testing.assert_array_equal(r_round(lazy, digits).compute(), expected)
    np.testing.assert_array_equal(r_round(TIES[::-1, ::2], digits), expected[::-1, ::2])
    np.testing.assert_array_equal(r_round(TIES * (1 + 1j), digits), expected * (1 + 1j))
    assert [r_round(value, digits) for value in TIES[:, 1].tolist()] == expected[:, 1].tolist()


def test_rounds_long_arrays_and_tiny_values(r):
    code = "round(c(1.26e-309, 1.24e-309, 0, (1:20000) / 200), d)[c(1:3, 8190:8200, 20003)]"
    x = np.r_[1.26e-309, 1.24e-309, 0, np.arange(1, 20001) / 200]
    for digits in (2, 310):
        rounded = r_round(x, digits)[np.r_[:3, 8189:8200, -1]]
        np.testing.assert_array_equal(rounded, r(code, d=digits))


@pytest.mark.parametrize("digits", [-22, -3, 1, 2, 7, 15, 22])
def test_rounds_as_r_on_both_sides_of_a_tie(r, digits):
    ties = (7 ** np.arange(19, dtype=np.int64) + 0.5) / 10.0**digits
    x = np.outer(ties, 1 + np.array([-32, -9, -2, -1, 0, 1, 2, 9, 32]) * 2.0**-52)
    np.testing.assert_array_equal(r_round(-x, digits), r("round(-x, d)", x=x, d=digits))


def test_rounding_keeps_the_kind_and_the_names():
    assert (type(r_round(2.5)), r_round(2.5), type(r_round(X))) == (float, 2, np.ndarray)
    assert (r_round(25, -1), r_round(2**60 + 1, 1)) == (20, 2**60 + 1)
    assert r_round(np.array([125, 127], np.int8), -1).tolist() == [120, 130]
    assert r_round(np.ma.array([0.15, 1], mask=[0, 1]), 1).tolist() == [0.1, None]
    assert str(r_round(named([0.15, NA], "ab"), 1)) == "  a   b \n0.1  NA "
    pd.testing.assert_frame_equal(r_round(pl.from_pandas(D)), D)
    assert r_round(xr.DataArray(X, {"i": list("vwxyz"), "j": list("abc")})).colnames == list("abc")
    frame = DN.assign(n=2**60 + 1).set_axis(list("vwxyz"))
    pd.testing.assert_frame_equal(r_round(frame, 1), frame)
    pd.testing.assert_series_equal(r_round(frame["b"] + 0.01, 1), frame["b"])


@pytest.mark.parametrize("make", [prcomp, princomp, svd, varimax, lambda x: prcomp(Z).summary()])
def test_rounding_a_result_rounds_each_array_of_a_copy(make):
    result, untouched = make(M), make(M)
    rounded = r_round(result, 1)
    assert (type(rounded), rounded.keys()) == (type(result), result.keys())
    for name, value in dict(untouched).items():
        np.testing.assert_array_equal(result[name], value)
        expected = r_round(value, 1) if isinstance(value, np.ndarray) else value
        assert repr(rounded[name]) == repr(expected)


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [
        (lambda: r_round("a"), "round('a')", "text"),
        (lambda: r_round(DF), "round('a')", "column 'g'"),
        (lambda: r_print(1, 0), "print(1, digits = 0)", "from 1 to 22"),
        (lambda: r_print(1, 23), "print(1, digits = 23)", "from 1 to 22"),
    ],
    ids=["text", "factor", "no digits", "too many digits"],
)
def test_rs_errors(r, call, code, cause):
    assert_same_error(call, r.error(code), cause)


@pytest.mark.parametrize("function", [r_round, r_print])
def test_other_bad_input(function):
    with pytest.raises(RError, match="invalid 'digits' argument"):
        function(1.5, "2")
    with pytest.raises(RError, match="ragged"):
        function([[1], [1, 2]])
