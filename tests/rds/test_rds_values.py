"""Python objects reach R as what they stand for, and R's values come back whole."""

import datetime

import dask.array
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from inputs import DF, M, X

from rsvd_compat import NA, RError
from rsvd_compat._model.missing import is_na
from rsvd_compat._model.named import named

TO_R = {
    "None": (None, "NULL"),
    "bool": (True, "TRUE"),
    "int": (3, "3L"),
    "int too large for R": (2**40, "2^40"),
    "int that is R's NA": (np.array([-(2**31)]), "-2^31"),
    "float": (np.float32(0.5), "0.5"),
    "complex": (1 + 2j, "1+2i"),
    "text": ("é中", '"\\u00e9\\u4e2d"'),
    "R code stays text": ("stop('x')", "\"stop('x')\""),
    "range": (range(1, 4), "1:3"),
    "empty list": ([], "numeric()"),
    "list with None": ([1.5, None, np.nan], "c(1.5, NA, NaN)"),
    "texts with None": (["a", None], 'c("a", NA)'),
    "mixed list": ([1, "a"], 'list(1L, "a")'),
    "rows": ([[1, 2, 3], [4, None, 6]], "rbind(1:3, c(4L, NA, 6L))"),
    "ragged rows": ([[1, 2], [3]], "list(1:2, 3L)"),
    "dict": ({"a": 1.0, "b": {"c": None}}, "list(a = 1, b = list(c = NULL))"),
    "uint8": (np.array([[1, 2], [3, 4]], np.uint8), "rbind(1:2, 3:4)"),
    "uint64": (np.array([2**63], np.uint64), "2^63"),
    "big-endian": (np.array([1.5, 2], ">f8"), "c(1.5, 2)"),
    "strided": (X[::2, ::-2], "rbind(c(7, 2), c(0, 5), c(6, 9))"),
    "three dimensions": (np.arange(8).reshape(2, 2, 2).T, "array(0:7, c(2, 2, 2))"),
    "no rows": (np.zeros((0, 2)), "matrix(0, 0, 2)"),
    "NA beside NaN": (np.array([NA, np.nan, np.inf]), "c(NA, NaN, Inf)"),
    "masked doubles": (np.ma.array([[1.0, 2]], mask=[[0, 1]]), "cbind(1, NA)"),
    "masked bools": (np.ma.array([True, False], mask=[1, 0]), "c(NA, FALSE)"),
    "object array": (np.array([[1, None], [2.5, 3]], object), "rbind(c(1, NA), c(2.5, 3))"),
    "text array": (np.array([["a", "b"]]), 'cbind("a", "b")'),
    "named vector": (named([1.0, 2], ["a", "b"]), "c(a = 1, b = 2)"),
    "named matrix": (M[:1], "cbind(a = 2, b = 1, c = 7)"),
    "sparse": (scipy.sparse.csr_array(np.eye(2)), "diag(2)"),
    "dask": (dask.array.eye(2), "diag(2)"),
    "series": (pd.Series([1.0, np.nan], ["a", "b"]), "c(a = 1, b = NA)"),
    "date": (datetime.date(2020, 1, 2), 'as.Date("2020-01-02")'),
    "last date": (datetime.date(9999, 12, 31), 'as.Date("9999-12-31")'),
    "zoned time": (
        pd.Series([pd.Timestamp("2020-01-02 12:00", tz="Asia/Tokyo")]),
        'as.POSIXct("2020-01-02 03:00", "UTC")',
    ),
    "time": (pd.Timestamp("2020-01-02 03:00"), 'as.POSIXct("2020-01-02 03:00", "UTC")'),
    "duration": (np.array([90], "m8[s]"), 'as.difftime(90, units = "secs")'),
    "ordered": (pd.Categorical(["b", None], ["b", "a"], True), 'ordered(c("b", NA), c("b", "a"))'),
    "frame": (
        DF.iloc[:2, 2:],
        """data.frame(c = c(7, 1), g = factor(c(1, 1), 1:2), s = c("a", "b"), l = c(TRUE, FALSE),
                      dt = as.Date("2020-01-01") + 0:1)""",
    ),
    "nullable frame": (
        pd.DataFrame({"i": [1, None], "f": [0.5, None], "b": [True, None], "s": ["a", None]})
        .convert_dtypes()
        .set_axis([3, 5]),
        """data.frame(i = c(1L, NA), f = c(0.5, NA), b = c(TRUE, NA), s = c("a", NA),
                      row.names = c("3", "5"))""",
    ),
    "arrow frame": (
        pd.DataFrame({"i": [1, None], "b": [True, None]}).convert_dtypes(dtype_backend="pyarrow"),
        "data.frame(i = c(1L, NA), b = c(TRUE, NA))",
    ),
    "polars frame": (pl.DataFrame({"a": [1.0, None]}), "data.frame(a = c(1, NA))"),
}

FROM_R = {
    "NULL": None,
    "TRUE": True,
    "2L": 2,
    "0.5": 0.5,
    "1i": 1j,
    '"\\u00e9"': "é",
    'iconv("\\u00e9", "UTF-8", "latin1")': "é",
    'c("a", NA)': ["a", None],
    "character()": [],
    "as.character(c(1e5, 0.1 + 0.2))": ["1e+05", "0.3"],
    'list(1, "a")': [1.0, "a"],
    "list(a = 1, b = list(c = NULL))": {"a": 1.0, "b": {"c": None}},
}


@pytest.mark.parametrize(("value", "code"), TO_R.values(), ids=TO_R)
def test_python_object_is_identical_to_the_r_literal(r, value, code):
    assert r(f"identical(x, {code})", x=value) is True


@pytest.mark.parametrize("value", [object(), b"bytes", {1, 2}, np.array([b"a"])], ids=type)
def test_object_with_no_counterpart_is_refused_by_name(r, value):
    with pytest.raises(TypeError, match="input 'odd': R has no counterpart"):
        r("odd", odd=value)


@pytest.mark.parametrize(("code", "value"), FROM_R.items(), ids=list(FROM_R))
def test_r_value_arrives_as_a_builtin(r, code, value):
    got = r(code)
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize("code", ["c(1, NA)", "c(1L, NA)", "c(TRUE, NA)", "c(1+0i, NA)"])
def test_na_arrives_marked_and_safe_for_arithmetic(r, code):
    got = r(code)
    assert is_na(got).tolist() == [False, True]
    assert (got + 1)[0] == 2


def test_matrix_keeps_layout_names_and_scaling(r):
    got = r('scale(matrix(c(1, 3, 2, 8), 2, dimnames = list(c("r", "s"), c("a", "b"))), TRUE, 1:2)')
    assert got.tolist() == [[-1, -1.5], [1, 1.5]]
    assert (got.rownames, got.colnames) == (["r", "s"], ["a", "b"])
    assert (got.scaled_center.tolist(), got.scaled_center.names) == ([2, 5], ["a", "b"])
    assert got.scaled_scale.tolist() == [1, 2]


def test_data_frame_comes_back(r):
    got = r("x", x=DF)
    pd.testing.assert_frame_equal(got, DF.astype({"dt": got["dt"].dtype}))


def test_data_frame_keeps_row_numbers_and_spreads_matrix_columns(r):
    got = r("d <- data.frame(a = 1:3); d$m <- cbind(p = 4:6, q = 7:9); d[2:3, ]")
    assert got.to_dict("index") == {
        "2": {"a": 2, "m.p": 5, "m.q": 8},
        "3": {"a": 3, "m.p": 6, "m.q": 9},
    }


@pytest.mark.parametrize("code", ["function(x) x", "new.env()"])
def test_value_with_no_counterpart_is_an_error(r, code):
    with pytest.raises(RError, match="no counterpart in Python"):
        r(code)
