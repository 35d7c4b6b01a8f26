"""Printing, formatting and rounding, character for character against R."""

import numpy as np
import pytest

from rsvd_compat import NA
from rsvd_compat._model.named import named
from rsvd_compat._model.numbers import format_numbers, r_round
from rsvd_compat._model.printing import format_matrix, format_value

NAN, INF = np.nan, np.inf
STEPS = np.arange(1.0, 61)

CASES = {
    "NULL": None,
    "FALSE": False,
    "100000": 1e5,
    "100000L": 100000,
    "123456": 123456.0,
    "0.0001": 1e-4,
    "c(1.5, 1e-5, NA, NaN, Inf, -0)": [1.5, 1e-5, NA, NAN, INF, -0.0],
    "c(NA, 1)": [NA, 1],
    "c(-Inf, 1)": [-INF, 1],
    "c(1e-100, -1)": [1e-100, -1],
    "c(1e-99, 5e-324, 1.7e308)": [1e-99, 5e-324, 1.7e308],
    "c(0.1 + 0.2, 99999.995, 9999999.5)": [0.1 + 0.2, 99999.995, 9999999.5],
    "c(TRUE, NA)": np.ma.array([True, False], mask=[0, 1]),
    "c(1L, NA, -30L)": np.ma.array([1, 2, -30], mask=[0, 1, 0]),
    "c(1 + 1e-10i, 1000 - 0.001i, NA)": [1 + 1e-10j, 1000 - 0.001j, NA],
    "complex(real = c(1, 3.5), imaginary = c(NaN, -10))": [complex(1, NAN), 3.5 - 10j],
    "c(a_long_name = 1 + 2i, b = NA, c = 10i)": named([1 + 2j, NA, 10j], ["a_long_name", "b", "c"]),
    'c("a", "b\\"\\n")': ["a", 'b"\n'],
    "1:60 / 7": STEPS / 7,
    "setNames(1:60 / 7, 1:60)": named(STEPS / 7, range(1, 61)),
    "matrix(1:60 / 7, 2, byrow = TRUE)": STEPS.reshape(2, 30) / 7,
    "matrix(1:9)": np.arange(1, 10)[:, None],
    "numeric(0)": np.empty(0),
    "c(a = 1)[0]": named([], []),
    "matrix(0, 0, 0)": np.empty((0, 0)),
    "matrix(0, 0, 3)": np.empty((0, 3)),
    "matrix(0, 3, 0)": np.empty((3, 0)),
    'matrix(0, 2, 0, dimnames = list(c("aa", "b"), NULL))': named([[], []], ["aa", "b"], None),
}


@pytest.mark.parametrize("code", CASES)
def test_prints_as_r(r, code):
    assert format_value(CASES[code]) == r.printed(code)


def test_unusual_names(r):
    names = ["中文", "e\u0301", "😀", "a\tb\\", "", "w" * 90]
    x = named(np.eye(6), names, names)
    assert str(x) == r.printed("x", x=x)
    assert str(x[0]) == r.printed("x[1, ]", x=x)


@pytest.mark.parametrize("width", [36, 37, 38])
def test_wrapping_at_the_edge_of_the_line(r, width):
    x = named(np.ones((1, 2)), None, ["a" * 37, "b" * width])
    assert str(x) == r.printed("x", x=x)
    v = named([1.0, 2], ["a", "b" * (width + 2)])
    assert str(v) == r.printed("x", x=v)


def test_text_cells(r):
    code = 'noquote(matrix(c("a", "bbbbbb", "", "c"), 2))'
    assert format_matrix([["a", ""], ["bbbbbb", "c"]]) == r.printed(code)


def test_scaling_attributes(r):
    x = named([[-1.0], [1]], None, ["a"])
    x.scaled_center, x.scaled_scale = named([2.0], ["a"]), np.array([1.5])
    assert str(x) == r.printed("scale(cbind(a = c(0.5, 3.5)), scale = 1.5)")


@pytest.mark.parametrize(
    "shape", [(100_000,), (100_001,), (5001, 20), (5000, 20), (40_000, 3)], ids=str
)
def test_long_output_is_cut_where_r_cuts_it(r, shape):
    x = (np.arange(np.prod(shape)) % 10.0).reshape(shape, order="F")
    x[-1] = 0.25  # hidden, yet in a matrix it decides the format
    code = """
        x <- (seq_len(prod(shape)) - 1) %% 10
        if (length(shape) == 2) { dim(x) <- shape; x[nrow(x), ] <- 0.25 } else x[shape] <- 0.25
        file <- tempfile()
        capture.output(print(x), file = file)
        lines <- readLines(file)
        c(length(lines), head(lines, 2), tail(lines, 2))
    """
    lines = format_value(x).split("\n")
    assert [str(len(lines)), *lines[:2], *lines[-2:]] == r(code, shape=np.array(shape))


def awkward_numbers(seed, shape):
    """Columns of short decimals, near-ties and runs of nines, each at its own magnitude."""
    rng = np.random.default_rng(seed)
    texts = np.empty(shape, dtype=object)
    for j in range(shape[1]):
        centre, spread = rng.choice([0, 0, 3, -4, 14, -20, 99, -100]), rng.choice([0, 1, 4])
        for i in range(shape[0]):
            figures = "".join(rng.choice(list("00999912"), rng.integers(9)))
            head = rng.choice(["1", "9", "9", "4", "-9"])
            texts[i, j] = f"{head}.{figures}5e{centre + rng.integers(-spread, spread + 1)}"
    return texts.astype(float)


@pytest.mark.parametrize("digits", [1, 3, 4, 7, 15])
@pytest.mark.parametrize("rows", [1, 3])
def test_seeded_formats(r, digits, rows):
    x = awkward_numbers(digits, (rows, 120))
    expected = r("as.vector(apply(x, 2, format, digits = d))", x=x, d=digits)
    assert [text for column in x.T for text in format_numbers(column, digits)] == expected


def test_seeded_complex_matrix(r):
    x = awkward_numbers(0, (3, 30)) + 1j * awkward_numbers(1, (3, 30))
    assert format_value(x) == r.printed("x", x=x)


@pytest.mark.parametrize("last", [0.00123456789, -1e4, 1e-9, 0.0, 1e9], ids=str)
@pytest.mark.parametrize("digits", [1, 7])
def test_the_last_of_many_values_can_decide_the_format(r, last, digits):
    x = np.append(np.arange(400) / 7, last)
    code = "format(c(0:399 / 7, last), digits = d)[c(2, 401)]"
    assert format_numbers(x, digits)[1::399] == r(code, last=last, d=digits)


def test_ties_that_extended_precision_decides(r):
    x = np.array([8.0991005e-21, 7.09190915e-17, 0.15, 1.0000005, 9.9999995e-100])
    assert [format_numbers(value)[0] for value in x] == r("sapply(x, format)", x=x)


@pytest.mark.parametrize("digits", [-2, 0, 1, 3, 5, 12])
def test_round(r, digits):
    ties = (np.random.default_rng(0).integers(-(10**5), 10**5, 200) + 0.5) / 10**digits
    x = np.concatenate([ties, awkward_numbers(2, (2, 25)).ravel(), [0, INF, NAN, 1e308]])
    expected = r("round(x, d)", x=x, d=digits)
    np.testing.assert_array_equal(r_round(x, digits), expected)
    np.testing.assert_array_equal(round(named(x), digits), expected)
