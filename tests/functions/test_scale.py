import numpy as np
import pandas as pd
import pytest
from inputs import DF, DN, D, M, X, Z
from parity import assert_same_error
from samples import sample_matrix

from rsvd_compat import NA, RDifferenceWarning, RError, RWarning, scale
from rsvd_compat.testing import assert_matches_r

CASES = {
    "vector": ([1, 2, 3], True, True),
    "one value": (5, True, True),
    "constant": ([2, 2, 2], True, True),
    "NA": ([1, NA, 3], True, True),
    "NaN": ([1, np.nan, 3], True, True),
    "infinity": ([1, np.inf, 3], True, True),
    "all NA": ([NA, NA], True, True),
    "root mean square": ([1, 2, 3], False, True),
    "given centre": ([1, 2, 3], 1, True),
    "neither": ([1.0, 2, 3], False, False),
    "zero scale": ([1, 2, 3], True, 0),
    "negative scale": ([1, 2, 3], True, -1),
    "names do not align": (M, pd.Series({"c": 1.0, "b": 2, "a": 3}), False),
    "centre from a row": (M, D[:1], False),
    "frame": (D, True, True),
    "row names": (D.set_axis(list("vwxyz")), True, [1, 2, 3]),
    "frame with NA": (DN, True, True),
    "flags in vectors": (D, [True], np.array(False)),
    "imaginary": (X * -1j, False, True),
    "complex": (Z, True, True),
    "complex, centred": (Z, True, False),
}


@pytest.mark.parametrize(("x", "center", "scaling"), CASES.values(), ids=CASES)
def test_values_and_printing(r, x, center, scaling):
    ours, inputs = scale(x, center, scaling), {"x": x, "m": center, "s": scaling}
    assert_matches_r(ours, r("scale(x, m, s)", **inputs), rtol=1e-13)
    assert str(ours) == r.printed("scale(x, m, s)", **inputs)


def test_no_rows_or_no_columns(r):
    assert str(scale(D[:0])) == r.printed("scale(x)", x=D[:0])
    assert scale(np.zeros((2, 0))).scaled_scale.shape == (0,)


def test_an_earlier_scale_is_remembered(r):
    assert str(scale(scale(X), False, [1, 2, 4])) == r.printed(
        "scale(scale(x), FALSE, c(1, 2, 4))", x=X
    )


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(70_000, 9), (9, 70_000)], ids=["tall", "wide"])
@pytest.mark.parametrize("kind", ["plain", "badly scaled", "complex", "missing"])
def test_large_data(r, kind, shape, order):
    x = np.asarray(sample_matrix(kind, *shape), order=order)
    if kind == "missing":
        x[::7, ::2], x[5, -2] = np.nan, np.inf
    corner = "scale(x)[nrow(x) - 8:0, ncol(x) - 8:0]"
    np.testing.assert_allclose(scale(x)[-9:, -9:], r(corner, x=x), rtol=1e-11)


def test_means_are_r_to_the_last_bit(r):
    x = sample_matrix("plain", 64, 300) + 8
    np.testing.assert_array_equal(scale(x).scaled_center, r("colMeans(x)", x=x))


def test_means_that_cancel_or_overflow(r):
    x = np.array([[0.1, 0.7, -0.1, 0.3, -0.7, -0.3], [1.7e308, 1.6e308, 1.5e308] * 2]).T
    np.testing.assert_allclose(
        scale(x, scale=False).scaled_center, r("colMeans(x)", x=x), rtol=1e-15
    )


@pytest.mark.parametrize("factor", [1e160, 1e-160, 1e-300])
def test_extreme_magnitudes_are_right_where_r_is_not(r, factor):
    with pytest.warns(RDifferenceWarning, match="column 0"):
        ours = scale(X * factor)
    right = r("scale(x)", x=X)
    np.testing.assert_allclose(ours, right, rtol=1e-14)
    assert not np.allclose(r("scale(x)", x=X * factor), right, rtol=1e-9)


def test_a_long_constant_column_is_nan_where_r_invents_values(r):
    assert r("is.finite(scale(rep(0.1, 10000))[1])")
    with pytest.warns(RDifferenceWarning, match="is constant"):
        assert np.isnan(scale(np.full(10_000, 0.1))).all()
    assert np.isnan(scale(np.full(10_000, 5.0))).all()


@pytest.mark.parametrize("name", ["center", "scale"])
@pytest.mark.parametrize("value", [0, [1, 2], None], ids=repr)
def test_wrong_length(r, name, value):
    message = r.error(f"scale(x, {name} = value)", x=X, value=value)
    assert_same_error(lambda: scale(X, **{name: value}), message, "3")


def test_text_column(r):
    frame = DF[["a", "s"]]
    assert_same_error(lambda: scale(frame), r.error("scale(x)", x=frame), "column 's'")


@pytest.mark.parametrize("center", [[True, False, True], ["1", "2", "3"], "yes"], ids=repr)
def test_a_bad_centre_is_named(center):
    with pytest.raises(RError, match="'center'"):
        scale(X, center)


def test_a_complex_centre_loses_its_imaginary_part(r):
    with pytest.warns(RWarning, match="imaginary parts discarded"):
        expected = r("scale(x, c(1i, 2, 3), FALSE)", x=Z)
    with pytest.warns(RWarning, match="imaginary parts discarded"):
        assert_matches_r(scale(Z, [1j, 2, 3], False), expected)
