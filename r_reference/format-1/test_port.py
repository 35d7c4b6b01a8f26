"""A user's tests, recorded by release 0.1.0. Every later release must replay them."""

from pathlib import Path

import numpy as np
import pytest

from rsvd_compat import NA, RWarning, datasets, prcomp, predict, princomp, read_rds, svd
from rsvd_compat.testing import assert_matches_r

ARRESTS = datasets.load("USArrests").head(6)
FORMULA = "~ log(Murder) + Rape"


def test_short_inputs(r):
    assert_matches_r(prcomp(ARRESTS), r("prcomp(x)", x=ARRESTS))
    assert r("is.nan(x)", x=np.array([NA, np.nan, np.inf, 1])).tolist() == [0, 1, 0, 0]


def test_long_inputs(r):
    x = np.sqrt(np.arange(200.0)).reshape(50, 4)
    assert_matches_r(svd(x + 1j).d, r("svd(x)$d", x=x + 1j))
    assert r("sum(i) + length(s)", i=np.arange(100), s=["é"] * 100) == 5050


def test_fit_as_input(r):
    fit = prcomp(FORMULA, data=ARRESTS)
    assert_matches_r(fit.x, r("predict(fit)", fit=fit))


def test_printout_error_and_warning(r):
    assert r.printed("1:2") == "[1] 1 2"
    assert r.error("stop('no')") == "no"
    with pytest.warns(RWarning, match="careful"):
        r("warning('careful')")


@pytest.mark.parametrize("function", [prcomp, princomp], ids=["prcomp", "princomp"])
def test_file_from_save_rds(r, function):
    fit = read_rds(Path(__file__).with_name(f"{function.__name__}.rds"))
    expected = r(f"{function.__name__}({FORMULA}, data)", data=ARRESTS)
    assert_matches_r(fit, expected)
    assert_matches_r(predict(fit, ARRESTS), predict(expected))
