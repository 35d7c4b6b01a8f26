"""Every function gives the same values and names, whatever holds the data."""

import operator
import tracemalloc
from collections import Counter

import anndata
import dask
import dask.array as da
import dask.dataframe as dd
import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import xarray as xr
import zarr
from parity import assert_keeps_promise
from samples import sample_matrix
from threadpoolctl import threadpool_limits

import rsvd_compat as rc
from rsvd_compat import RError, prcomp, predict
from rsvd_compat._model.coerce import as_matrix
from rsvd_compat._model.inputs import in_memory
from rsvd_compat._model.named import named
from rsvd_compat._numerics.sources import base, stored
from rsvd_compat._numerics.svd import routes
from rsvd_compat.testing import assert_matches_r

VALUES = np.maximum(sample_matrix("plain", 24, 4), -0.5) + 0.5
FRAME = pd.DataFrame(VALUES, [f"r{i:02}" for i in range(24)], list("abcd"))


@pytest.fixture
def folder(tmp_path):
    """Where a holder keeps its file, with a list of what to close afterwards."""
    opened = []
    yield tmp_path, opened
    for file in opened:
        file.close()


def in_hdf5(values, folder, **options):
    path, opened = folder
    opened.append(h5py.File(path / f"{len(opened)}.h5", "w"))
    return opened[-1].create_dataset("x", data=values, **options)


def in_zarr(values, chunks):
    array = zarr.create_array({}, shape=values.shape, dtype=values.dtype, chunks=chunks)
    array[:] = values
    return array


def annotated(frame, convert=np.array):
    obs, var = (pd.DataFrame(index=axis.astype(object)) for axis in frame.axes)
    return anndata.AnnData(convert(frame.to_numpy()), obs, var)


def backed(frame, folder, convert=np.array):
    path, opened = folder
    file = path / f"{len(opened)}.h5ad"
    annotated(frame, convert).write_h5ad(file)
    data = anndata.read_h5ad(file, backed="r")
    opened.append(data.file)
    return data


def in_netcdf(frame, folder):
    path, opened = folder
    file = path / f"{len(opened)}.nc"
    xr.DataArray(frame).to_netcdf(file, engine="scipy")
    opened.append(xr.open_dataarray(file, engine="scipy"))
    return opened[-1]


CSR, CSC = scipy.sparse.csr_matrix, scipy.sparse.csc_matrix
WITH_ALL_NAMES = {
    "pandas": lambda d, _: d,
    "named array": lambda d, _: named(d.to_numpy(), *d.axes),
    "arrow, from pandas": lambda d, _: pa.Table.from_pandas(d),
    "dask frame": lambda d, _: dd.from_pandas(d, npartitions=3),
    "xarray": lambda d, _: xr.DataArray(d),
    "xarray, dask": lambda d, _: xr.DataArray(d).chunk(7),
    "xarray, in a file": in_netcdf,
    "anndata": lambda d, _: annotated(d),
    "anndata, view": lambda d, _: annotated(d.assign(extra=1.0))[:, :-1],
    "anndata, csr": lambda d, _: annotated(d, CSR),
    "anndata, csc": lambda d, _: annotated(d, CSC),
    "anndata, backed": backed,
    "anndata, backed csr": lambda d, folder: backed(d, folder, CSR),
    "anndata, backed csc": lambda d, folder: backed(d, folder, CSC),
}
WITH_COLUMN_NAMES = {
    "polars": lambda d, _: pl.from_pandas(d),
    "polars, lazy": lambda d, _: pl.from_pandas(d).lazy(),
    "arrow batch": lambda d, _: pa.RecordBatch.from_pandas(d, preserve_index=False),
    "structured array": lambda d, _: d.to_records(index=False),
    "xarray, one coordinate": lambda d, _: xr.DataArray(d).drop_vars("dim_0"),
}
WITHOUT_NAMES = {
    "numpy": lambda d, _: d.to_numpy(),
    "lists": lambda d, _: d.to_numpy().tolist(),
    "sparse": lambda d, _: CSR(d.to_numpy()),
    "dask array": lambda d, _: da.from_array(d.to_numpy(), (7, 3)),
    "dask array, sparse": lambda d, _: da.from_array(d.to_numpy(), (7, -1)).map_blocks(CSR),
    "h5py": lambda d, folder: in_hdf5(d.to_numpy(), folder),
    "h5py, compressed": lambda d, folder: in_hdf5(d, folder, chunks=(3, 3), compression="gzip"),
    "zarr": lambda d, _: in_zarr(d.to_numpy(), (5, 3)),
}
HOLDERS = WITH_ALL_NAMES | WITH_COLUMN_NAMES | WITHOUT_NAMES

# Each call of `x`, the data, or of `s`, a symmetric matrix, beside R's.
CALLS = {
    "svd(x)": lambda x, s: rc.svd(x),
    "La.svd(x)": lambda x, s: rc.La_svd(x),
    "prcomp(x, scale. = TRUE)": lambda x, s: prcomp(x, scale=True),
    "princomp(x)$scores": lambda x, s: rc.princomp(x).scores,
    "princomp(x, subset = 3:20)$scores": lambda x, s: rc.princomp(x, subset=range(2, 20)).scores,
    "scale(x)": lambda x, s: rc.scale(x),
    "cov(x)": lambda x, s: rc.cov(x),
    "cor(x, x)": lambda x, s: rc.cor(x, x),
    "cor(x, method = 'spearman')": lambda x, s: rc.cor(x, method="spearman"),
    "cov(x, use = 'complete.obs')": lambda x, s: rc.cov(x, use="complete.obs"),
    "eigen(s)": lambda x, s: rc.eigen(s),
    "predict(prcomp(x, rank. = 2), x)": lambda x, s: predict(prcomp(x, rank=2), x),
    "x + 0": lambda x, s: rc.reconstruct(prcomp(x), 4),
}


def as_r_has_it(frame, kind):
    rownames = frame.index if kind in WITH_ALL_NAMES else None
    return named(frame.to_numpy(), rownames, None if kind in WITHOUT_NAMES else frame.columns)


def computed(result, like):
    """`result` with its lazy parts in memory. A Dask array cannot have names, so it gets R's."""
    if hasattr(result, "_fields"):
        for name in result.keys():  # noqa: SIM118 - results cannot be iterated
            result[name] = computed(result[name], like[name])
        return result
    values = in_memory(result)
    if isinstance(result, da.Array):
        return named(values, None, getattr(like, "colnames", None))
    return named(values, *values.axes) if isinstance(values, pd.DataFrame) else values


@pytest.mark.parametrize("kind", HOLDERS)
def test_every_function(r, folder, kind):
    square = FRAME[:4] + VALUES[:4].T
    held = [HOLDERS[kind](frame, folder) for frame in (FRAME, square)]
    for code, call in CALLS.items():
        expected = r(code, x=as_r_has_it(FRAME, kind), s=square.to_numpy())
        ours = computed(call(*held), expected)
        # The data has exact zeros, which a reconstruction gives back only to rounding.
        assert_matches_r(ours, expected, rtol=1e-10, atol=1e-14 if code == "x + 0" else 0)
        for axis in ("rownames", "colnames"):
            assert getattr(ours, axis, None) == getattr(expected, axis, None), code


@pytest.mark.parametrize("kind", WITH_ALL_NAMES | WITH_COLUMN_NAMES)
def test_predict_finds_its_columns(r, folder, kind):
    new = HOLDERS[kind](FRAME, folder)
    for code, fit in {
        "prcomp(d[c('d', 'a')])": prcomp(FRAME[["d", "a"]]),
        "prcomp(~ d + a, d)": prcomp("~ d + a", FRAME),
    }.items():
        expected = r(f"predict({code}, x)", d=FRAME, x=as_r_has_it(FRAME, kind))
        assert_matches_r(computed(predict(fit, new), expected), expected)
    with pytest.raises(RError, match="it lacks 'e'"):
        predict(prcomp(FRAME.assign(e=1.0)), new)


def test_a_formula_computes_its_terms_from_a_backed_file(folder):
    fit = prcomp("~ log1p(a) + b:c", FRAME)
    assert_matches_r(predict(fit, backed(FRAME, folder, CSR)), fit.x)


STORED = {
    "contiguous": lambda x, folder: in_hdf5(x, folder),
    "tiles": lambda x, folder: in_hdf5(x, folder, chunks=(7, 4)),
    "whole columns": lambda x, folder: in_hdf5(x, folder, chunks=(len(x), 1)),
    "whole rows": lambda x, _: in_zarr(x, (1, x.shape[1])),
    "csr": lambda x, folder: backed(pd.DataFrame(x).rename(str).add_prefix("v"), folder, CSR).X,
    "csc": lambda x, folder: backed(pd.DataFrame(x).rename(str).add_prefix("v"), folder, CSC).X,
}


@pytest.fixture
def small_slabs(monkeypatch):
    """A few hundred numbers are then cut as gigabytes would be."""
    monkeypatch.setattr(stored, "SLAB_BYTES", 600)
    monkeypatch.setattr(stored, "_MAX_SLAB_BYTES", 1500)
    monkeypatch.setattr(base, "BLOCK_ELEMENTS", 40)
    monkeypatch.setattr(base.LocalSource, "min_block_rows", 1)
    monkeypatch.setattr(base, "_PIECE_ELEMENTS", 0)
    monkeypatch.setattr(base, "_THREADED_ELEMENTS", 0)


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize("shape", [(101, 6), (8, 70)], ids=["tall", "wide"])
@pytest.mark.parametrize("store", STORED.values(), ids=STORED)
def test_a_file_is_read_whole_in_any_parts(folder, store, shape):
    x = np.maximum(sample_matrix("plain", *shape), 0)
    source = as_matrix(store(x, folder)).source
    for held, expected in ((source, x), (source.transposed(), x.T)):
        shift = np.arange(len(expected), dtype=float)[:, None]
        np.testing.assert_array_equal(held.copy(shift), expected - shift)
        np.testing.assert_array_equal(held.fold_blocks(np.copy, stack), expected)
        head, rest = held.fold_after(5, lambda piece, _: piece.copy(), stack)
        np.testing.assert_array_equal(head, expected[:5])
        np.testing.assert_array_equal(rest, expected[5:])


@pytest.mark.usefixtures("small_slabs")
@pytest.mark.parametrize("is_wide", [False, True], ids=["tall", "wide"])
def test_threads_share_a_slab_that_is_too_large_for_each_to_have_one(monkeypatch, is_wide):
    monkeypatch.setattr(stored, "WORKER_BYTES", 1000)
    x, chunks = sample_matrix("plain", 203, 4), (45, 2)
    x, chunks = (x.T, chunks[::-1]) if is_wide else (x, chunks)
    held = in_zarr(x, chunks)
    monkeypatch.setattr(routes, "GATHER_LIMIT", 0)  # So that it is not simply copied.
    assert_keeps_promise(rc.svd(held), rc.svd(x))
    source = as_matrix(held).source
    tall = source.transposed() if is_wide else source
    runs = tall.fold_after(3, lambda piece, at: [(at, piece.copy())], operator.add)[1]
    assert len(runs) > 203 / 45 * 3
    assert [at for at, _ in runs[1:]] + [203] == [at + len(rows) for at, rows in runs]
    np.testing.assert_array_equal(
        np.vstack([rows for _, rows in runs]), (x.T if is_wide else x)[3:]
    )


def stack(a, b):
    return np.vstack([a, b])


@pytest.mark.parametrize("dtype", [">f4", "i2", "?", "c16"])
def test_any_numbers_in_a_file(r, folder, dtype):
    x = (VALUES * 3 + (1 + 1j * VALUES[::-1] if dtype == "c16" else 0)).astype(dtype)
    expected = r("svd(x)", x=x + np.float64(0))
    assert_keeps_promise(rc.svd(in_hdf5(x, folder)), expected)


@pytest.mark.parametrize("dtype", ["<f8", ">i2", "c8"])
def test_a_plain_dataset_is_mapped_only_where_that_gives_its_values(tmp_path, dtype):
    path, x = tmp_path / "x.h5", (VALUES * 9).astype(dtype)
    narrow = h5py.h5t.STD_I16LE.copy()  # A type whose bits are not NumPy's.
    narrow.set_precision(12)
    narrow.set_offset(4)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["plain"] = x
        file.create_dataset("unwritten", x.shape, float, fillvalue=7)
        h5py.h5d.create(file.id, b"narrow", narrow, h5py.h5s.create_simple(x.shape))
        file["narrow"][:] = x.real.astype("i2")
    with h5py.File(path) as file:
        assert isinstance(as_matrix(file["plain"]).source, base.ArraySource)
        for name in file:
            np.testing.assert_array_equal(as_matrix(file[name]).dense(), file[name][()])
        path.rename(tmp_path / "old.h5")
        path.write_bytes(bytes(10_000))
        np.testing.assert_array_equal(as_matrix(file["plain"]).dense(), x)


@pytest.fixture(scope="module")
def large():
    return np.random.default_rng(0).random((2_200_000, 8), np.float32)  # 141 MB as doubles


@pytest.mark.parametrize("chunks", [None, (50_000, 2)], ids=["contiguous", "chunked"])
def test_a_large_file_is_read_once_and_never_whole(folder, monkeypatch, large, chunks):
    dataset, reads = in_hdf5(large, folder, chunks=chunks), Counter()
    read = h5py.Dataset.__getitem__

    def counted(self, key):
        reads[key[0].start, key[1].start] += 1
        assert key[0].start % (chunks or [1])[0] == 0
        return read(self, key)

    monkeypatch.setattr(h5py.Dataset, "__getitem__", counted)
    with threadpool_limits(2):
        tracemalloc.start()
        fit = prcomp(dataset, retx=False)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < large.nbytes / 2
    assert {count for (row, _), count in reads.items() if row} == {1}
    assert_matches_r(fit, prcomp(large, retx=False), rtol=1e-10)


class Container:
    """Something that NumPy would read one item at a time."""

    def __len__(self):
        return 10**6

    def __getitem__(self, key):
        pytest.fail("an item was read")


class OtherFrame:
    columns = ("a", "b")

    def __array__(self, *args, **options):
        pytest.fail("its names would be lost")


REFUSED = {
    "container": (lambda _: Container(), "type Container, .* pass a NumPy array"),
    "other frame": (lambda _: OtherFrame(), "type OtherFrame, .* pass it as a pandas"),
    "dataset": (lambda _: FRAME.to_xarray(), "type Dataset, .* pass one of the arrays in it"),
    "file": (lambda folder: in_hdf5(VALUES, folder).file, "type File, .* one of the arrays in it"),
    "cube": (lambda _: xr.DataArray(np.ones((2, 3, 4))), r"3 dimensions; use \.stack\(\)"),
    "stored cube": (lambda folder: in_hdf5(np.ones((2, 3, 4)), folder), "3 dimensions"),
    "stored text": (lambda folder: in_hdf5(np.full((2, 2), b"1"), folder), "an array of text"),
    "no X": (lambda _: anndata.AnnData(obs=FRAME), "no X; pass one of its layers"),
}


@pytest.mark.parametrize(("make", "detail"), REFUSED.values(), ids=REFUSED)
def test_other_objects_are_refused_unread(folder, make, detail):
    with pytest.raises(RError, match=detail):
        prcomp(make(folder))


@pytest.mark.parametrize("new", [Container(), dask.delayed(FRAME)], ids=["container", "delayed"])
def test_new_data_of_an_unknown_type_is_refused_by_its_type(new):
    with pytest.raises(RError, match=f"type {type(new).__name__}, not a matrix"):
        predict(prcomp(FRAME), new)


@pytest.mark.parametrize("kind", ["dask frame", "xarray, dask"])
@pytest.mark.parametrize("function", [prcomp, rc.princomp])
def test_lazy_scores_reach_r_as_a_named_matrix(folder, kind, function):
    path = folder[0] / "fit.rds"
    rc.save_rds(function(HOLDERS[kind](FRAME, folder)), path)
    field = "x" if function is prcomp else "scores"
    scores = rc.read_rds(path)[field]
    assert (scores.rownames, scores.ndim) == (list(FRAME.index), 2)
    assert_matches_r(scores, function(FRAME)[field])


def test_lazy_xarray_scores_keep_their_coordinate_and_take_no_name():
    x = xr.DataArray(VALUES, {"time": pd.date_range("2020", periods=24)}, ("time", "place"))
    scores = prcomp(x.chunk(7)).x
    assert scores.time.equals(x.time)
    assert scores.name is None


def test_a_closed_file_is_named_as_the_cause(folder):
    dataset = in_hdf5(VALUES, folder)
    dataset.file.close()
    with pytest.raises(RError, match="file is closed"):
        prcomp(dataset)


@pytest.mark.parametrize("cells", [[1.5, 2], [1.5, None], [np.nan, 2**60], [True, 0.5]])
def test_one_polars_row_is_read_as_it_is_among_others(cells):
    frame = pl.DataFrame({name: [cell, cell] for name, cell in zip("ab", cells, strict=True)})
    assert as_matrix(frame[:1]).dense().tobytes() == as_matrix(frame).dense()[:1].tobytes()


def test_a_sparse_matrix_from_r_keeps_its_names():
    x = scipy.sparse.csc_array(VALUES)
    x.rownames, x.colnames = named(VALUES, *FRAME.axes)._dimnames
    fit = prcomp(x)
    assert (fit.x.rownames, fit.rotation.rownames) == (list(FRAME.index), list("abcd"))
    assert_matches_r(predict(prcomp(FRAME[["c", "a"]]), x), prcomp(FRAME[["c", "a"]]).x)


def test_polars_types_are_kept_in_pandas():
    frame = pl.DataFrame(
        {
            "n": [1, None],
            "level": pl.Series(["lo", "hi"], dtype=pl.Enum(["lo", "hi"])),
            "at": pl.Series([0, 10**6]).cast(pl.Datetime("us", "Asia/Tokyo")),
        }
    )
    pd.testing.assert_frame_equal(in_memory(frame), frame.to_pandas())
