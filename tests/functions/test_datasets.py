"""The bundled data sets are R's."""

import numpy as np
import pytest

from rsvd_compat import RError, datasets


@pytest.mark.parametrize("name", ["iris", "USArrests", "mtcars"])
def test_same_as_r(r, name):
    frame = datasets.load(name)
    kinds = {"float64": "numeric", "int64": "integer", "category": "factor"}
    assert list(frame) == r(f"names({name})")
    assert [kinds[str(dtype)] for dtype in frame.dtypes] == r(f"unname(sapply({name}, class))")
    values = r(f"unname(as.matrix(Filter(is.numeric, {name})))")
    np.testing.assert_array_equal(frame.select_dtypes("number"), values)
    if name == "iris":
        assert frame.index.tolist() == list(range(150))
        assert frame["Species"].tolist() == r("as.character(iris$Species)")
    else:
        assert frame.index.tolist() == r(f"rownames({name})")


def test_each_call_gives_a_fresh_copy():
    changed = datasets.load("iris")
    changed.iloc[0, 0] = -1
    assert datasets.load("iris").iloc[0, 0] == 5.1


def test_unknown_name():
    with pytest.raises(RError, match="data set 'cars' not found: choose from iris, USArrests"):
        datasets.load("cars")
