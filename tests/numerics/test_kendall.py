"""Both routes to Kendall's covariance, held to its definition."""

import numpy as np
import pytest
from scipy import stats

from rsvd_compat import cor
from rsvd_compat._numerics.stats.kendall import by_signs, by_sorting
from rsvd_compat._numerics.stats.ranks import lowest_ranks


def by_definition(x, y):
    shared = ~np.isnan(x + y)
    a, b = (np.sign(np.subtract.outer(v[shared], v[shared])) for v in (x, y))
    return (a * b).sum(), (a * a).sum(), (b * b).sum(), shared.sum()


@pytest.mark.parametrize("route", [by_signs, by_sorting])
@pytest.mark.parametrize("missing", [0, 0.3])
@pytest.mark.parametrize("rows", [2, 3, 63, 64, 65, 129, 400])
@pytest.mark.parametrize("with_y", [False, True], ids=["x", "x and y"])
def test_counts_are_exact(route, missing, rows, with_y):
    draw = np.random.default_rng(rows)
    x = np.column_stack([draw.integers(0, top, rows) for top in (1, 3, 40, 2**40, 2**40)]) * 1.0
    x[draw.random(x.shape) < missing] = np.nan
    y = x[:, 1:4] if with_y else x
    found = route(lowest_ranks(x), lowest_ranks(y) if with_y else None)
    fields = np.broadcast_arrays(found.values, found.x_variance, found.y_variance, found.count)
    expected = [[by_definition(a, b) for b in y.T] for a in x.T]
    assert np.array_equal(np.stack(fields, axis=-1), expected)


@pytest.mark.parametrize("rows", [2**15 - 1, 2**15, 150_001])
def test_long_columns_agree_with_scipy(rows):
    draw = np.random.default_rng(0)
    x = draw.normal(size=rows)
    y = (x + draw.normal(size=rows)).round(2)
    assert cor(x, y, method="kendall") == pytest.approx(stats.kendalltau(x, y)[0], rel=1e-13)
    assert cor(x, -x, method="kendall") == pytest.approx(-1, rel=1e-15)
