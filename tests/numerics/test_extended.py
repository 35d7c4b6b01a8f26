"""R's long sums, in the native type and emulated."""

import numpy as np
import pytest

from rsvd_compat._numerics.reference import extended

COLUMNS = {
    "continuous": lambda draw, shape: draw.uniform(-1, 1, shape) / 3,
    "offset": lambda draw, shape: draw.uniform(-1, 1, shape) + 1e6,
    "sorted tenths": lambda draw, shape: np.sort(draw.integers(1, 4, shape), axis=0) / 10,
    "all sizes": lambda draw, shape: np.ldexp(
        draw.uniform(-1, 1, shape), draw.integers(-40, 40, shape)
    ),
    "zeros": lambda draw, shape: np.zeros(shape),
}


@pytest.mark.parametrize("shape", [(1, 3), (7, 40), (600, 40), (50_000, 3)], ids=str)
@pytest.mark.parametrize("kind", COLUMNS)
def test_sums_and_means_have_every_bit_of_rs(r, monkeypatch, kind, shape):
    x = COLUMNS[kind](np.random.default_rng(0), shape)
    expected = r("c(colSums(x), colMeans(x))", x=x).tolist()
    for is_native in {extended.IS_NATIVE, False}:
        monkeypatch.setattr(extended, "IS_NATIVE", is_native)
        for values in x, np.asfortranarray(x):
            assert [*extended.column_totals(values), *extended.column_means(values)] == expected
