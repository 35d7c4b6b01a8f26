"""The same numbers give the same result, however they are held, and are never changed."""

import io
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from inputs import DN, D, X
from IPython.lib.pretty import pretty
from parity import assert_keeps_promise
from samples import sample_matrix

from rsvd_compat import RError, cov, prcomp, predict, princomp, scale, svd
from rsvd_compat.testing import assert_matches_r

WHOLE = X.astype(int)
SPARSE_FORMATS = ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"]
ARRAYS = {
    "lists": WHOLE.tolist(),
    "tuples": tuple(map(tuple, X)),
    "list of arrays": list(X),
    "decimals and fractions": [[Decimal(a), Fraction(b), c] for a, b, c in WHOLE.tolist()],
    **{dtype: X.astype(dtype) for dtype in ["u1", "i2", "u8", "f2", "f4", ">f8", "g", "O"]},
    "column-major": np.asfortranarray(X),
    "strided": np.repeat(np.repeat(X, 2, axis=0), 3, axis=1)[::2, ::3],
    "reversed": X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": np.frombuffer(b" " + X.tobytes(), offset=1).reshape(X.shape),
    "masked nowhere": np.ma.array(X, mask=np.zeros(X.shape)),
    "sparse matrix": scipy.sparse.csr_matrix(WHOLE),
    **{name: scipy.sparse.coo_array(X).asformat(name) for name in SPARSE_FORMATS},
}
FRAMES = {
    "mixed": D.astype({"a": "i1", "b": "f4"}),
    "nullable": D.astype({"a": "Int64", "b": "Float32", "c": "UInt8"}),
    "arrow": D.astype({"a": "int64[pyarrow]", "b": "double[pyarrow]"}),
    "objects": D.astype(object),
    "sparse columns": D.astype(pd.SparseDtype(float, 0.0)),
    "records": D.to_records(index=False),
    "polars": pl.from_pandas(D),
    "polars, mixed": pl.from_pandas(D).cast({"a": pl.Int8, "b": pl.Decimal(5, 2)}),
    "polars, in chunks": pl.concat([pl.from_pandas(D[:2]), pl.from_pandas(D[2:])], rechunk=False),
    "polars, lazy": pl.from_pandas(D).lazy(),
    "arrow table": pa.Table.from_pandas(D),
}


@pytest.mark.parametrize("x", ARRAYS.values(), ids=ARRAYS)
def test_arrays(r, x):
    assert_keeps_promise(prcomp(x, scale=True), r("prcomp(x, scale. = TRUE)", x=X))
    assert_keeps_promise(svd(x), r("svd(x)", x=X))
    assert_matches_r(scale(x), r("scale(x)", x=X))
    assert_matches_r(predict(prcomp(X), x), r("prcomp(x)$x", x=X))


@pytest.mark.parametrize("x", FRAMES.values(), ids=FRAMES)
def test_frames(r, x):
    assert_keeps_promise(prcomp(x, scale=True), r("prcomp(x, scale. = TRUE)", x=D))
    assert_matches_r(scale(x), r("scale(x)", x=D))
    assert_matches_r(predict(prcomp(D[["c", "a"]]), x), r("prcomp(x[c(3, 1)])$x", x=D))


@pytest.mark.parametrize(
    "series", [D.a, D.a.astype("Int64"), pl.Series(D.a)], ids=["pandas", "nullable", "polars"]
)
def test_a_series_is_one_column(r, series):
    assert_keeps_promise(prcomp(series), r("prcomp(x[, 1])", x=X))


@pytest.mark.parametrize("shape", [(120_000, 10), (40, 4000)], ids=["tall", "wide"])
def test_large_frames(shape):
    x = np.round(sample_matrix("plain", *shape) * 100) + 0.5
    expected = prcomp(x, scale=True, rank=3)
    columns = {str(j): column.astype("f4" if j == 1 else "f8") for j, column in enumerate(x.T)}
    for frame in (
        pd.DataFrame(x),
        pd.DataFrame(columns, copy=False),
        pl.DataFrame(columns),
        pl.DataFrame(x, orient="row"),
    ):
        fit = prcomp(frame, scale=True, rank=3)
        np.testing.assert_allclose(fit.sdev[:-1], expected.sdev[:-1], rtol=1e-12)
        np.testing.assert_allclose(fit.x, expected.x, rtol=0, atol=1e-10)


MISSING = {
    "masked": np.ma.masked_equal(WHOLE, 8),
    "list of masked rows": list(np.ma.masked_equal(WHOLE, 8)),
    "None": np.where(X == 8, None, X).tolist(),
    "nullable": D.astype("Int64").mask(X == 8),
    "arrow": D.mask(X == 8).astype("double[pyarrow]"),
    "objects": D.astype(object).mask(X == 8, pd.NA),
    "polars": pl.from_pandas(D.mask(X == 8)),
    "polars, whole": pl.from_pandas(D.mask(X == 8)).cast(pl.Int32),
}


@pytest.mark.parametrize("x", MISSING.values(), ids=MISSING)
def test_missing_values_are_na(r, x):
    with pytest.raises(RError, match=r"NA in column (1|'b'), first at row 3"):
        prcomp(x)
    ours = scale(x)
    ours.colnames = None
    assert str(ours[:, 1]) == r.printed("x[4, 2] <- NA; scale(x)[, 2]", x=X)


NOT_NUMBERS = {
    "text in a list": ([[1, 2], [3, "4"]], r"column 1 of 'x' has text \('4'\) at row 1"),
    "ragged": ([[1, 2], [3]], "rows differ in length"),
    "dict": ({"a": [1, 2]}, "type dict, not a matrix"),
    "generator": ((row for row in X), "type generator, not a matrix"),
    "huge integer": ([1, 10**400], "too large for a double at row 1"),
    "dates": (np.arange(3).astype("M8[D]"), "dates"),
    "durations": (D.assign(t=pd.to_timedelta(D.a)), "column 't' of 'x' has time differences"),
    "zoned dates": (D.assign(t=pd.date_range("2020", periods=5, tz="UTC")), "column 't'"),
    "numbers as categories": (D.astype({"b": "category"}), "column 'b' of 'x' has categories"),
    "polars text": (pl.DataFrame({"a": [1, 2], "s": [None, "2"]}), "column 's' of 'x' has text"),
    "polars lists": (pl.DataFrame({"a": [[1], [2]]}), "column 'a'"),
    "polars dates": (pl.DataFrame({"a": [1, 2]}).cast(pl.Date), "column 'a' of 'x' has dates"),
}


@pytest.mark.parametrize(("x", "detail"), NOT_NUMBERS.values(), ids=NOT_NUMBERS)
def test_what_is_not_numbers_is_named(x, detail):
    with pytest.raises(RError, match=f"^'x' must be numeric or complex: .*{detail}"):
        prcomp(x)


def through_excel(text):
    file = io.BytesIO()
    pd.read_csv(io.StringIO(text)).to_excel(file, index=False)
    return pd.read_excel(file)


READERS = {
    "csv": lambda text: pd.read_csv(io.StringIO(text)),
    "csv, arrow": lambda text: pd.read_csv(io.StringIO(text), dtype_backend="pyarrow"),
    "excel": through_excel,
    "parquet": lambda text: pd.read_parquet(
        io.BytesIO(pd.read_csv(io.StringIO(text)).to_parquet())
    ),
    "polars": lambda text: pl.read_csv(text.encode()),
}
FILES = {
    "id column": ("id,a,b\nx,1,2\ny,3,5\nz,4,4\n", "column 'id' of 'x' has text"),
    "empty column": ("a,e,b\n1,,2\n3,,5\n4,,4\n", "no values in column 'e'; drop it"),
    "empty row": ("a,b\n1,2\n,\n3,5\n4,4\n", "in column 'a', first at row 1"),
    "one stray cell": (
        "a,b\n1,2\n3,n.d.\n4,4\n",
        r"column 'b' of 'x' has text \('n.d.'\) at row 1",
    ),
    "two text columns": ("id,a,s\nx,1,u\ny,3,v\n", "column 'id' .* and so with column 's'"),
    "decimal comma": ('a,b\n1,"2,5"\n3,"5,1"\n4,"4,0"\n', r"column 'b' of 'x' has text \('2,5'\)"),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_files_as_people_save_them(r, read):
    for text, detail in FILES.values():
        with pytest.raises(RError, match=detail):
            prcomp(read(text))
    text = "身長,größe,a b\n1,2,0.5\n3,5,1\n4,4,7\n9,1,2\n"
    expected = r.printed("prcomp(read.csv(text = text, check.names = FALSE))", text=text)
    assert str(prcomp(read(text))) == expected


def test_labels_become_strings():
    rows = pd.MultiIndex.from_product([["x"], range(5)])
    fit = prcomp(pd.DataFrame(X, index=rows, columns=[2020, 2021, 2022]))
    assert fit.rotation.rownames == ["2020", "2021", "2022"]
    assert fit.x.rownames[:2] == ["x_0", "x_1"]
    assert prcomp(D.set_axis(pd.RangeIndex(1, 6))).x.rownames == list("12345")


INDEXES = {
    "automatic": pd.RangeIndex(5),
    "integers": pd.Index([7, 3, 9, 4, 1]),
    "dates": pd.date_range("2020", periods=5),
    "levels": pd.MultiIndex.from_product([["x"], range(5)]),
}


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_scores_join_back_to_their_rows(index):
    frame = DN.set_axis(index)
    expected = np.insert(np.asarray(prcomp(frame.dropna()).x[:, 0]), 1, np.nan)
    for fit in (
        prcomp(frame.dropna()),
        prcomp("~ .", frame),
        prcomp("~ .", frame, na_action="na.exclude"),
    ):
        for scores in (fit.x, pickle.loads(pickle.dumps(fit)).x):
            np.testing.assert_allclose(frame.join(scores[:, :2].to_pandas()).PC1, expected)


def test_an_empty_column_is_named_as_such():
    frame = D.assign(e=np.nan)
    for call in (svd, princomp, lambda x: prcomp(x, scale=True), lambda x: cov(x, use="complete")):
        with pytest.raises(RError, match="there are no values in column 'e'"):
            call(frame)


def test_a_notebook_cell_is_not_flooded():
    fit = prcomp(sample_matrix("plain", 3, 1000), rank=2)
    for result in (fit, fit.rotation):
        assert pretty(result).count("\n") == 100
    assert pretty(fit.x) == str(fit.x)


def arrays_in(result):
    values = [result] if isinstance(result, np.ndarray) else dict(result).values()
    extras = [getattr(result, f"scaled_{name}", None) for name in ("center", "scale")]
    return [value for value in (*values, *extras) if isinstance(value, np.ndarray)]


@pytest.mark.parametrize(
    "shape", [(5, 1), (1, 5), (40, 30), (300, 20), (20, 300), (30_000, 4), (4, 30_000)]
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_input_is_untouched_and_unshared(shape, order):
    x = np.asarray(sample_matrix("plain", *shape), order=order)
    vector = np.ones(shape[1])
    before = x.copy()
    results = [
        svd(x),
        scale(x, False, False),
        scale(x, vector, vector),
        prcomp(x, center=False),
        prcomp(x, True, vector, vector),
    ]
    if shape[0] > shape[1]:
        results += [cov(x), princomp(x)]
    np.testing.assert_array_equal(x, before)
    for array in (array for result in results for array in arrays_in(result)):
        assert not np.may_share_memory(array, x)
        assert not np.may_share_memory(array, vector)
