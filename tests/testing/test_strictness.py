"""Wrong answers that a looser comparison would pass, and what the verdict admits to leaving out."""

import math

import numpy as np
import pandas as pd
import pytest

from rsvd_compat.testing import align_signs, assert_matches_r, compare

WRONG = {
    "p-values": ([1e-12, 0, 0.5], "c(1e-300, 1e-20, 0.5)"),
    "signed p-values": ([1e-12, -0.3, 0.5], "c(-1e-300, -0.3, 0.5)"),
    "p-values beside opposite estimates": (
        pd.DataFrame({"estimate": [2.5, -2.5], "p": [1e-14, 1e-14]}),
        "data.frame(estimate = c(2.5, -2.5), p = 1e-20)",
    ),
    "p-values orthogonal to the estimates": (
        [[0, 1e-12], [2.5, 0.5], [-2.5, 0.5]],
        "cbind(c(0, 2.5, -2.5), c(1e-20, 0.5, 0.5))",
    ),
    "small column": ([[1.5e8, 1e-5], [2e7, 0.5]], "rbind(c(1.5e8, 5e-8), c(2e7, 0.5))"),
    "small column, both signs": (
        [[1.5e8, 1e-5], [-2e7, -0.5]],
        "rbind(c(1.5e8, 5e-8), c(-2e7, -0.5))",
    ),
    "covariances named v": (
        {"v": [[0.4, -1e-9], [-1e-9, 1e-10]]},
        "list(v = rbind(c(0.4, -1e-9), c(-1e-9, 1e-14)))",
    ),
    "integer": (1500000001, "1500000000L"),
    "integer in a double": (1500000001.0, "1500000000"),
    "long integers beside NA": (
        [123456789012345.0, 223456789012346.0, np.nan],
        "c(123456789012345, 223456789012345, NA)",
    ),
    "levels": (pd.Categorical(["lo", "hi"], ["hi", "lo"]), "factor(c('lo', 'hi'), c('lo', 'hi'))"),
    "unused level": (pd.Categorical(["a"]), "factor('a', c('a', 'b'))"),
    "not ordered": (pd.Categorical(["a", "b"]), "ordered(c('a', 'b'))"),
    "text for NA": (["a", "NA"], "c('a', NA)"),
    "another zone": (
        pd.Series([pd.Timestamp("2024-01-01 10:00", tz="Europe/Paris")]),
        "as.POSIXct('2024-01-01 10:00', tz = 'UTC')",
    ),
}


def verdict(comparison):
    return str(comparison).splitlines()[0]


@pytest.mark.parametrize("case", WRONG)
def test_wrong_answer_fails(r, case):
    ours, code = WRONG[case]
    theirs = r(code)
    assert_matches_r(theirs, theirs)
    assert not compare(ours, theirs)


def test_loose_rtol_leaves_integers_exact(r):
    theirs = r("data.frame(n = 3000L, x = 3000)")
    assert_matches_r(pd.DataFrame({"n": [3000], "x": [3001.0]}), theirs, rtol=0.01)
    assert not compare(pd.DataFrame({"n": [3001], "x": [3000.0]}), theirs, rtol=0.01)


def test_integer_too_long_for_r_is_a_double(r):
    assert_matches_r(math.factorial(25), r("factorial(25)"))


@pytest.mark.parametrize("sides", [(0.0, 2e-15), (2e-15, 0.0)])
def test_report_gives_the_atol_that_passes(sides):
    assert "atol=2e-15 would allow" in str(compare(*sides))
    assert verdict(compare(*sides, atol=2e-15)) == "Matches R (rtol 1e-09, atol 2e-15)"
    assert not compare(*sides, atol=1e-15)


@pytest.mark.parametrize("function", ["princomp", "prcomp"])
def test_huge_column_does_not_make_the_other_components_tied(r, function):
    fit = r(f"{function}(cbind(mtcars['disp'] * 5e4, mtcars[c('mpg', 'wt', 'drat')]))")
    name = "loadings" if function == "princomp" else "rotation"
    vectors = np.asarray(fit[name])
    assert "not determined" not in str(compare(fit, fit))
    assert not compare({"sdev": np.asarray(fit.sdev) * [1, 0, 0, 0]}, fit)
    assert not compare({name: vectors[:, [0, 3, 2, 1]]}, fit, signs="ignore")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("svd(diag(c(2, 2, 1)))", "not determined by R: tied components 0, 1"),
        ("prcomp(cbind(1:4, 2:5, c(1, 0, 0, 3)))", "not determined by R: null component 2"),
        ("svd(diag(c(1 + 1e-8, 1, 0.5)))", "checked only to 1e-03: components 0, 1"),
        ("list(a = 1, f = function() 1)", "not compared: f"),
    ],
)
def test_what_is_not_checked_is_in_the_first_line(r, code, words):
    comparison = compare(r(code), r(code))
    assert comparison.ok
    assert words in verdict(comparison)
    assert any(words in part for part in comparison.unchecked)


def test_value_taken_as_zero_is_in_the_first_line():
    comparison = compare([1, -2, 0.0], [1, -2, 2e-16])
    assert verdict(comparison).startswith("Matches R (rtol 1e-09); taken as 0 but for rounding")


@pytest.mark.parametrize(
    ("data", "is_fragile"),
    [("expand.grid(c(0.2, 0.7), c(1, 5), c(10, 30))", True), ("USArrests[1:3]", False)],
)
def test_flip_that_rounding_decides_is_named_and_still_fails(r, data, is_fragile):
    fit = r(f"prcomp({data})")
    ours = {name: fit[name] * [-1, 1, 1] for name in ("rotation", "x")}
    comparison = compare(ours, fit)
    assert (comparison.ok, comparison.flipped) == (False, [0])
    assert ("R's own builds may disagree" in str(comparison)) is is_fragile
    assert_matches_r(ours, fit, signs="ignore")


def test_rounded_vectors_still_share_one_sign(r):
    theirs = dict(r("lapply(svd(scale(USArrests)), round, 2)"))
    flipped = {name: theirs[name] * [1, -1, 1, 1] for name in "uv"}
    assert_matches_r(theirs | flipped, theirs, signs="ignore", decimals=2)
    assert not compare(theirs | {"u": flipped["u"]}, theirs, signs="ignore", decimals=2)


def test_scaled_loadings_can_still_be_aligned():
    aligned = align_signs({"loadings": np.array([[-2.0], [-3]])}, {"loadings": [[2.1], [2.9]]})
    assert aligned["loadings"].tolist() == [[2], [3]]


def test_negated_column_of_a_correlation_matrix_is_counted_once(r):
    theirs = r("cor(USArrests)")
    comparison = compare(np.asarray(theirs) * [1, -1, 1, 1], theirs)
    assert comparison.flipped == [1]
    assert comparison.causes == ["negated: column 'Assault' is R's times -1"]
