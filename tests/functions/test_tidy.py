"""`tidy` and `augment` against tables that broom made: see r_reference/broom.R."""

import csv
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inputs import DN, D, M, X

from rsvd_compat import RError, Svd, augment, prcomp, princomp, svd, tidy

BROOM = Path(__file__).parents[2] / "r_reference" / "broom.txt"
NAMED = D.set_axis(list("vwxyz"))
LABELLED = D.assign(s=list("abcde"))

CASES = {
    "tidy(prcomp(D))": lambda: tidy(prcomp(D)),
    'tidy(prcomp(NAMED, rank. = 2), "scores")': lambda: tidy(prcomp(NAMED, rank=2), "scores"),
    'tidy(prcomp(D), "rotation")': lambda: tidy(prcomp(D), "rotation"),
    'tidy(prcomp(X), "v")': lambda: tidy(prcomp(X), "v"),
    'tidy(prcomp(D), "pcs")': lambda: tidy(prcomp(D), "pcs"),
    "tidy(excluded)": lambda: tidy(prcomp("~ .", DN, na_action="na.exclude")),
    "tidy(svd(X))": lambda: tidy(svd(X)),
    'tidy(svd(X), "v")': lambda: tidy(svd(X), "v"),
    'tidy(svd(X), "d")': lambda: tidy(svd(X), "d"),
    "augment(prcomp(D))": lambda: augment(prcomp(D)),
    "augment(prcomp(NAMED))": lambda: augment(prcomp(NAMED)),
    "augment(prcomp(D), NAMED)": lambda: augment(prcomp(D), NAMED),
    "augment(prcomp(NAMED), LABELLED)": lambda: augment(prcomp(NAMED), LABELLED),
    "augment(prcomp(X), X)": lambda: augment(prcomp(X), X),
    "augment(prcomp(M, rank. = 1), M)": lambda: augment(prcomp(M, rank=1), M),
    "augment(prcomp(D), D, NAMED[2:3, ])": lambda: augment(prcomp(D), D, NAMED.iloc[1:3]),
    "augment(excluded, DN)": lambda: augment(prcomp("~ .", DN, na_action="na.exclude"), DN),
}


@pytest.fixture(scope="module")
def broom():
    """Each table by its call. Text is quoted in the file, and everything else is a number."""
    tables = {}
    for section in BROOM.read_text().split("## ")[1:]:
        call, *lines = section.splitlines()
        header, *rows = csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC)
        tables[call] = pd.DataFrame(rows, columns=header)
    return tables


@pytest.mark.parametrize("call", CASES)
def test_same_table_as_broom(broom, call):
    pd.testing.assert_frame_equal(CASES[call](), broom[call], check_dtype=False, rtol=1e-12)


def test_dropped_components_keep_their_numbers():
    pd.testing.assert_frame_equal(tidy(prcomp(D, rank=1), "d"), tidy(prcomp(D), "d"))


def test_truncated_fits():
    cut, full = prcomp(D, rank=2, truncated=True), prcomp(D, rank=2)
    pd.testing.assert_frame_equal(tidy(cut, "d"), tidy(full, "d").head(2))
    for table in (tidy, augment, lambda fit: tidy(fit, "v")):
        pd.testing.assert_frame_equal(table(cut), table(full))


def test_a_truncated_svd_has_no_shares():
    expected = tidy(svd(X), "d").head(2).assign(percent=np.nan, cumulative=np.nan)
    for s in (svd(X, 0, 2, truncated=True), Svd(**svd(X, 2, 2, truncated=True))):
        pd.testing.assert_frame_equal(tidy(s, "d"), expected)


@pytest.mark.parametrize(
    "hold",
    [pl.from_pandas, lambda x: pl.from_pandas(x).lazy(), pa.table],
    ids=["polars", "lazy", "arrow"],
)
def test_other_frames(hold):
    fit = prcomp(D)
    pd.testing.assert_frame_equal(augment(fit, hold(LABELLED)), augment(fit, LABELLED))


def test_records_are_rows():
    fit = prcomp(D)
    records = LABELLED.to_dict("records")
    pd.testing.assert_frame_equal(augment(fit, newdata=records), augment(fit, LABELLED))
    pd.testing.assert_frame_equal(
        augment(fit, newdata=NAMED.loc["w"]), augment(fit, newdata=NAMED[1:2])
    )


TABLES = {
    "tidy": lambda x: tidy(prcomp(x)),
    "tidy svd": lambda x: tidy(svd(x)),
    "scores alone": lambda x: augment(prcomp(x)),
    "data": lambda x: augment(prcomp(x), x),
    "newdata": lambda x: augment(prcomp(x), newdata=x),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    ("lazy", "x"),
    [(da.from_array(X, 2), X), (dd.from_pandas(NAMED, 2), NAMED)],
    ids=["array", "frame"],
)
def test_dask_fits_give_the_same_tables(table, lazy, x):
    pd.testing.assert_frame_equal(table(lazy), table(x), rtol=1e-10)


def test_tables_share_no_memory():
    fit = prcomp(D, rank=1)
    assert not np.shares_memory(tidy(fit)["value"].to_numpy(), fit.x)
    assert not np.shares_memory(augment(fit, D)[".fittedPC1"].to_numpy(), fit.x)
    assert not np.shares_memory(augment(fit, D)["a"].to_numpy(), D["a"].to_numpy())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tidy(prcomp(D), "rot"), "`matrix` must be one of"),
        (lambda: tidy(princomp(D)), "takes a result of prcomp or svd"),
        (lambda: tidy(prcomp(D, retx=False)), "has no 'x'"),
        (lambda: tidy(svd(X, nv=0), "v"), "has no 'v'"),
        (lambda: augment(svd(X)), "takes a result of prcomp"),
        (lambda: augment(prcomp("~ .", DN), DN), "number of rows: 5, 4; fit with na_action"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors(call, words):
    with pytest.raises(RError, match=words):
        call()
