"""`get_eig`, `get_pca_var` and `get_pca_ind` against factoextra: see r_reference/factoextra.R."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from inputs import X, Z

from rsvd_compat import (
    RDifferenceWarning,
    RError,
    datasets,
    get_eig,
    get_pca_ind,
    get_pca_var,
    prcomp,
    princomp,
    read_rds,
    svd,
)

FEW = datasets.load("USArrests").head(8)
HOLES = FEW.assign(Rape=FEW["Rape"].mask(FEW.index == "Alaska"))
SCALED, TWO = "prcomp(x, scale. = TRUE)", "prcomp(x, scale. = TRUE, rank. = 2)"
FITS = {
    "prcomp(x)": lambda: prcomp(FEW),
    SCALED: lambda: prcomp(FEW, scale=True),
    "prcomp(unname(as.matrix(x)), center = FALSE)": lambda: prcomp(FEW.to_numpy(), center=False),
    "prcomp(~., holes, na.action = na.exclude)": lambda: prcomp(
        "~ .", HOLES, na_action="na.exclude"
    ),
    "princomp(x)": lambda: princomp(FEW),
    "princomp(x, cor = TRUE)": lambda: princomp(FEW, cor=True),
}


@pytest.fixture(scope="module")
def tables():
    return read_rds(Path(__file__).parents[2] / "r_reference" / "factoextra.rds")["tables"]


def assert_same_tables(result, expected, columns=slice(None)):
    assert result.keys() == list(expected)
    for name, table in expected.items():
        np.testing.assert_allclose(result[name], table[:, columns], rtol=1e-10)
        assert (result[name].rownames, result[name].colnames) == (
            table.rownames,
            table.colnames[columns],
        )


@pytest.mark.parametrize("call", FITS)
def test_same_tables_as_factoextra(tables, call):
    fit, expected = FITS[call](), tables[call]
    pd.testing.assert_frame_equal(get_eig(fit), expected["eig"], rtol=1e-10)
    assert_same_tables(get_pca_var(fit), expected["var"])
    assert_same_tables(get_pca_ind(fit), expected["ind"])
    assert type(get_pca_var(fit).contrib) is type(expected["var"]["contrib"])


def test_a_fit_of_lower_rank(tables):
    fit = prcomp(FEW, scale=True, rank=2)
    pd.testing.assert_frame_equal(get_eig(fit), tables[TWO]["eig"], rtol=1e-10)
    assert_same_tables(get_pca_ind(fit), tables[TWO]["ind"])
    with pytest.warns(RDifferenceWarning, match="wrong 'sdev'"):
        variables = get_pca_var(fit)
    assert_same_tables(variables, tables[SCALED]["var"], slice(2))
    assert not np.allclose(variables.coord, tables[TWO]["var"]["coord"])


def test_a_truncated_fit(tables):
    fit = prcomp(FEW, scale=True, rank=2, truncated=True)
    pd.testing.assert_frame_equal(get_eig(fit), tables[SCALED]["eig"].head(2), rtol=1e-10)
    assert_same_tables(get_pca_var(fit), tables[SCALED]["var"], slice(2))
    assert_same_tables(get_pca_ind(fit), tables[TWO]["ind"])


def test_lazy_scores_are_computed():
    frame = FEW.sort_index()
    assert_same_tables(
        get_pca_ind(prcomp(dd.from_pandas(frame, 2))), dict(get_pca_ind(prcomp(frame)))
    )


def test_tables_share_no_memory_and_join_to_the_data():
    fit = prcomp(X)
    variables, individuals = get_pca_var(fit), get_pca_ind(fit)
    assert not np.shares_memory(individuals.coord, fit.x)
    assert not np.shares_memory(variables.coord, variables.cor)
    assert individuals.cos2.to_pandas().index.tolist() == [0, 1, 2, 3, 4]


def test_zero_over_zero_is_nan_with_no_warning():
    fit = prcomp([[-1, 0], [0, 0], [1, 0]])
    assert np.isnan(get_pca_ind(fit).cos2).all(axis=1).tolist() == [False, True, False]
    assert np.isnan(get_pca_var(fit).contrib).all(axis=0).tolist() == [False, True]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: get_eig(svd(X)), "takes a fit from prcomp or princomp"),
        (lambda: get_pca_var(prcomp(Z)), "not defined for complex"),
        (lambda: get_pca_ind(prcomp(X, retx=False)), "refit with retx=True"),
    ],
    ids=["not a fit", "complex", "no scores"],
)
def test_errors(call, words):
    with pytest.raises(RError, match=words):
        call()
