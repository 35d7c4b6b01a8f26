"""One test for each kind of fault that people have reported against R or its Python stand-ins."""

import numpy as np
import pandas as pd
import pytest
from inputs import A

from rsvd_compat import RError, prcomp, predict, scale, summary, svd, tidy
from rsvd_compat.testing import assert_matches_r

FRAME = A.to_pandas()


def assert_fails_like_r(call, in_r, detail):
    with pytest.raises(RError, match=detail) as caught:
        call()
    assert str(caught.value).startswith(in_r)


def test_the_plot_is_not_mirrored(r):
    x = np.array([[7.0, 3], [4, 1], [2, 5], [1, 6]])
    assert_matches_r(prcomp(x), r("prcomp(x)", x=x))


@pytest.mark.parametrize("scaled", [False, True], ids=["unscaled", "scaled"])
def test_centring_can_be_turned_off(r, scaled):
    expected = r("prcomp(A, center = FALSE, scale. = scaled)", A=A, scaled=scaled)
    assert_matches_r(prcomp(A, center=False, scale=scaled), expected)


def test_scaled_variances_are_the_eigenvalues_of_the_correlations(r):
    assert_matches_r(prcomp(A, scale=True).sdev ** 2, r("eigen(cor(A))$values", A=A))


def test_a_large_offset_does_no_harm(r):
    x = np.tile(A, (10, 1)) + 1e9
    assert_matches_r(prcomp(x), r("prcomp(x)", x=x))


@pytest.mark.parametrize("x", [FRAME.assign(k=5.0), FRAME[:3].assign(k=0.1)], ids=["5", "0.1"])
def test_a_constant_column_is_found_and_named(r, x):
    in_r = r.error("prcomp(x, scale. = TRUE)", x=x)
    assert_fails_like_r(lambda: prcomp(x, scale=True), in_r, "column 'k'")


def test_a_constant_column_that_scale_turned_into_nan_is_named(r):
    x = FRAME.assign(k=5.0)
    assert_fails_like_r(lambda: svd(scale(x)), r.error("svd(scale(x))", x=x), "column 'k'")


def test_na_action_is_never_ignored(r):
    x = FRAME.assign(a=[1, np.nan, 4, 7])
    assert_fails_like_r(lambda: prcomp(x), r.error("prcomp(x)", x=x), r'prcomp\("~ \."')
    with pytest.raises(TypeError, match="need a formula"):
        prcomp(x, na_action="na.omit")
    assert_matches_r(prcomp("~ .", x), r("prcomp(~ ., data = data)", data=x))


def test_predict_takes_columns_by_name(r):
    new = pd.DataFrame({"b": [1.0], "z": [9.0], "a": [2.0]})
    assert_matches_r(predict(prcomp(A), new), r("predict(prcomp(A), new)", A=A, new=new))


def test_one_component_keeps_two_dimensions(r):
    fit = prcomp(A, rank=1)
    assert fit.x.shape == predict(fit, A).shape == (4, 1)
    assert_matches_r(summary(fit), r("summary(prcomp(A, rank. = 1))", A=A))


def test_loadings_keep_their_labels_in_long_form(r):
    rotation = r("prcomp(A)$rotation", A=A)
    table = tidy(prcomp(A), "rotation")
    assert len(table) == rotation.size
    for column, component, value in table.itertuples(index=False):
        assert value == pytest.approx(rotation[column, f"PC{component}"], rel=1e-12)
