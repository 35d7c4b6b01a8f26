"""Dask frames as real pipelines leave them: shuffled, regrouped, filtered, read from files."""

import pickle
from copy import copy, deepcopy
from itertools import count

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from parity import assert_orthonormal
from samples import sample_matrix

from rsvd_compat import cor, prcomp, predict, princomp, reconstruct, scale, svd

COLUMNS = ["a", "b", "c", "total"]
TABLE = pd.DataFrame(sample_matrix("plain", 120, 3), columns=COLUMNS[:3])
TABLE = TABLE.assign(total=TABLE.sum(axis=1), id=np.arange(120) * 7 % 120)
HOURS = pd.date_range("2020", periods=120, freq="h")


def parts(frame=TABLE):
    return dd.from_pandas(frame, npartitions=4)


def from_parquet(folder):
    wide = TABLE.assign(a=TABLE.a.mask(TABLE.id == 3), **{f"pad{i}": 0.0 for i in range(12)})
    dd.from_pandas(wide, npartitions=6).to_parquet(folder / "in")
    return dd.read_parquet(folder / "in")


def files_in_two_orders(_):
    halves = [TABLE[:60], TABLE[60:].iloc[:, ::-1]]
    return dd.from_map(lambda i: halves[i], [0, 1], meta=TABLE[:0], enforce_metadata=False)


PIPELINES = {
    "merge": lambda _: parts(TABLE[["id", "a"]]).merge(parts(TABLE.drop(columns="a")), on="id"),
    "repartition": lambda _: parts().repartition(npartitions=7),
    "set_index": lambda _: parts().set_index("id"),
    "sort_values": lambda _: parts().sort_values("b"),
    "shuffle": lambda _: parts().shuffle("id"),
    "concat": lambda _: dd.concat([parts(TABLE[:50]), parts(TABLE[50:])]),
    "groupby": lambda _: parts().assign(g=parts().id // 3).groupby("g").mean(split_out=3),
    "drop_duplicates": lambda _: dd.concat([parts(), parts()]).drop_duplicates(),
    "resample": lambda _: parts(TABLE.set_axis(HOURS)).resample("3h").mean().dropna(),
    "filter": lambda _: parts().query("index > 70"),
    "parquet": lambda folder: from_parquet(folder).fillna(0.0),
    "parquet, dropna": lambda folder: from_parquet(folder)[COLUMNS].dropna(),
    "columns in two orders": files_in_two_orders,
}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local


def by_index(frame):
    """In an order that does not depend on the shuffle, even if labels repeat."""
    return frame.iloc[np.lexsort([frame.iloc[:, 0].round(8), frame.index])]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("name", PIPELINES)
def test_on_threads(name, tmp_path):
    fit_score_predict_and_write(name, tmp_path)


@pytest.mark.parametrize("name", ["merge", "parquet, dropna"])
def test_on_a_cluster(name, tmp_path, cluster):
    with Client(cluster):
        fit_score_predict_and_write(name, tmp_path)


def fit_score_predict_and_write(name, tmp_path):
    frame = PIPELINES[name](tmp_path)[COLUMNS]
    in_pandas = frame.compute()
    fit = prcomp(frame, rank=3)
    assert_close(fit.sdev, prcomp(in_pandas).sdev)
    # Signs follow the order of the rows, so the scores are checked against the fit's own rotation.
    together = frame.assign(PC1=fit.x.PC1).compute()
    assert_close(together.PC1, predict(fit, together)[:, 0])
    expected = predict(fit, in_pandas).to_pandas()
    assert_close(expected.std(), fit.sdev[:3])
    predict(fit, frame[COLUMNS[::-1]]).to_parquet(tmp_path / "out")
    for scores in (fit.x.compute(), pd.read_parquet(tmp_path / "out")):
        assert list(scores) == ["PC1", "PC2", "PC3"]
        assert_close(np.sort(scores, axis=0), np.sort(expected, axis=0))
        if name not in ("merge", "drop_duplicates"):  # These number the rows anew.
            assert list(by_index(scores).index) == list(by_index(expected).index)
            assert_close(by_index(scores), by_index(expected))
    u = svd(frame).u
    assert u.shape == in_pandas.shape
    assert_orthonormal(u.compute())


def reshuffled(frame):
    """A frame whose partitions have their rows in a new order every time that they are read."""
    return dd.from_pandas(frame, npartitions=3).map_partitions(shuffled, meta=frame[:0])


def shuffled(partition):
    return partition.sample(frac=1, random_state=next(SEEDS))


SEEDS = count()
NAMED = TABLE[COLUMNS].set_axis([f"r{i:03}" for i in range(120)])
SHAPES = {
    "tall": NAMED[COLUMNS[:3]],
    "collinear": NAMED,
    "dummies": pd.get_dummies(TABLE.id % 4, dtype=float).add_prefix("g").set_axis(NAMED.index),
    "near square": NAMED[:6],
    "wide": pd.DataFrame(sample_matrix("plain", 5, 30), NAMED.index[:5]).add_prefix("v"),
}


@pytest.mark.parametrize("frame", SHAPES.values(), ids=SHAPES)
@pytest.mark.filterwarnings("ignore::rsvd_compat.RDifferenceWarning")
def test_nothing_depends_on_two_passes_seeing_one_order(frame):
    lazy = reshuffled(frame)
    fit = prcomp(lazy)
    assert_close(fit.sdev, prcomp(frame).sdev)
    assert_close(fit.x.compute().loc[frame.index], predict(fit, frame))
    assert_close(reconstruct(fit, len(fit.sdev)).compute().loc[frame.index], frame)
    assert_close(scale(lazy).to_pandas().loc[frame.index], scale(frame))
    assert_close(cor(lazy.iloc[:, :2], lazy.iloc[:, 2:]), cor(frame.iloc[:, :2], frame.iloc[:, 2:]))
    assert_close(cor(lazy, use="complete.obs"), cor(frame))
    s = svd(lazy)
    u = s.u.compute()
    assert_orthonormal(u)
    assert_close(np.sort(u * s.d @ s.v.T, axis=0), np.sort(frame, axis=0))


def test_two_parts_of_a_merged_frame_stay_paired():
    merged = PIPELINES["merge"](None)
    assert_close(cor(merged.a, merged.total), cor(TABLE.a, TABLE.total))


def test_rows_are_chosen_by_name():
    frame, rows = SHAPES["tall"], ["r007", "r100", "r003", "r050", "r051"]
    ours, expected = (princomp(x, subset=rows).scores for x in (reshuffled(frame), frame))
    assert ours.rownames == rows
    assert_close(ours, expected)


@pytest.mark.parametrize("lazy", [parts, lambda d: da.from_array(d.to_numpy(), (30, 4))])
def test_results_computed_together_keep_apart(lazy):
    first, second = TABLE[COLUMNS], TABLE[COLUMNS] * 2
    fit = prcomp(first.to_numpy(), rank=3)
    with dask.config.set(delayed_pure=True):
        scores = dask.compute(predict(fit, lazy(first)), predict(fit, lazy(second)))
        assert_close(prcomp(lazy(second)).sdev, 2 * fit.sdev)
    assert_close(scores[0], fit.x)
    assert_close(scores[1], predict(fit, second))


@pytest.mark.parametrize("function", [prcomp, princomp, svd])
@pytest.mark.parametrize("kind", ["array", "frame"])
def test_results_pickle(function, kind):
    frame = TABLE[COLUMNS]
    if kind == "frame":
        result = function(parts(frame).map_partitions(lambda part: part + 1))
    else:
        result = function(da.from_array(frame.to_numpy(), 30).map_blocks(lambda block: block + 1))
    field = {prcomp: "x", princomp: "scores", svd: "u"}[function]
    for again in (pickle.loads(pickle.dumps(result)), copy(result), deepcopy(result)):
        np.testing.assert_array_equal(again[field].compute(), result[field].compute())
