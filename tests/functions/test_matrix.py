import numpy as np
import pytest
from inputs import D, X, Z

from rsvd_compat import RError, RWarning, matrix
from rsvd_compat.testing import assert_matches_r

SIX = range(1, 7)


def assert_same(made, expected):
    assert made.shape == expected.shape
    if made.size:
        assert_matches_r(made, expected)


def by_r_code(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("in_r", "arguments"),
    [
        ("1:6", {"data": SIX}),
        ("1:6, 2", {"data": SIX, "nrow": 2}),
        ("1:6, 2.7", {"data": SIX, "nrow": 2.7}),
        ("1:6, ncol = 2, byrow = TRUE", {"data": SIX, "ncol": 2, "byrow": True}),
        ("1:6, 4, 3", {"data": SIX, "nrow": 4, "ncol": 3}),
        ("0, 2, 3", {"data": 0, "nrow": 2, "ncol": 3}),
        ("1, 0, 2", {"data": 1, "nrow": 0, "ncol": 2}),
        ("NA_real_, 2, 2", {"nrow": 2, "ncol": 2}),
        ("numeric(), 2, 2", {"data": [], "nrow": 2, "ncol": 2}),
        ("numeric(), 2", {"data": [], "nrow": 2}),
        ("X, 3", {"data": X, "nrow": 3}),
        ("Z, 3, byrow = TRUE", {"data": Z, "nrow": 3, "byrow": True}),
        ("1:2, dimnames = list(c('p', 'q'))", {"data": [1, 2], "dimnames": [["p", "q"]]}),
        (
            "1:2, 1, dimnames = list(NULL, 3:4)",
            {"data": [1, 2], "nrow": 1, "dimnames": (None, [3, 4])},
        ),
    ],
    ids=by_r_code,
)
def test_values(r, in_r, arguments):
    assert_same(matrix(**arguments), r(f"matrix({in_r})", X=X, Z=Z))


@pytest.mark.parametrize(
    "shape", [(4, None), (None, 4), (4, 4), (3, 5), (2, 2), (1, 1), (0, 2)], ids=str
)
def test_data_that_does_not_fit_warns(r, shape):
    in_r = ", ".join("" if extent is None else str(extent) for extent in shape)
    with pytest.warns(RWarning) as theirs:
        expected = r(f"matrix(1:6, {in_r})")
    with pytest.warns(RWarning) as ours:
        assert_same(matrix(SIX, *shape), expected)
    assert [str(each.message) for each in ours] == [str(each.message) for each in theirs]


@pytest.mark.parametrize(
    ("in_r", "arguments"),
    [
        ("0", {"nrow": 0}),
        ("-1", {"nrow": -1}),
        ("2, NaN", {"nrow": 2, "ncol": np.nan}),
        ("1e10", {"nrow": 1e10}),
        ("'a'", {"nrow": "a"}),
        ("byrow = NA", {"byrow": None}),
        ("dimnames = c('a', 'b')", {"dimnames": ["a", "b"]}),
        ("dimnames = list('a', NULL)", {"dimnames": [["a"], None]}),
        ("dimnames = list(NULL, NULL, NULL)", {"dimnames": [None] * 3}),
    ],
    ids=by_r_code,
)
def test_errors(r, in_r, arguments):
    with pytest.raises(RError) as caught:
        matrix(SIX, **arguments)
    assert str(caught.value).startswith(r.error(f"matrix(1:6, {in_r})"))


@pytest.mark.parametrize(("data", "words"), [(["a"], "must be numeric"), (D, "to_numpy")])
def test_only_numbers(data, words):
    with pytest.raises(RError, match=words):
        matrix(data)


def test_assigning_a_fraction_keeps_it_and_leaves_the_data_alone():
    for data in np.zeros(4), np.zeros(4, int):
        made = matrix(data, 2)
        made[0, 0] = 0.5
        assert (made[0, 0], data[0]) == (0.5, 0)
