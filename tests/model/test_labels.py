"""Labels: lazy, immutable, and always strings."""

import pickle

import numpy as np
import pandas as pd
import pytest

from rsvd_compat._model.labels import Labels, numbered

SOURCES = {
    "list": (["a", "b", "a"], ["a", "b", "a"]),
    "range": (range(10, 4, -2), ["10", "8", "6"]),
    "array": (np.array([3, 1, 2]), ["3", "1", "2"]),
    "text array": (np.array(["x", "中", ""]), ["x", "中", ""]),
    "integer index": (pd.Index([7, 7, 9]), ["7", "7", "9"]),
    "missing label": (pd.Index(["a", None, "c"]), ["a", "<NA>", "c"]),
    "dates": (pd.date_range("2020-01-01", periods=3), ["2020-01-01", "2020-01-02", "2020-01-03"]),
    "multi-index": (pd.MultiIndex.from_product([["g"], [1, 2, 3]]), ["g_1", "g_2", "g_3"]),
}


@pytest.mark.parametrize(("source", "strings"), SOURCES.values(), ids=SOURCES)
def test_every_way_of_reading_gives_the_same_strings(source, strings):
    assert [Labels(source)[i] for i in (0, 1, -1)] == strings
    labels = Labels(source)
    assert labels[::-1] == strings[::-1]
    assert labels[[-1, 0]] == [strings[2], strings[0]]
    assert labels[np.array([False, True, True])] == strings[1:]
    assert labels[[]] == []
    assert list(labels) == strings == labels == tuple(strings)
    assert labels.position(strings[2]) == labels.index(strings[2]) == strings.index(strings[2])
    assert pickle.loads(pickle.dumps(labels)) == strings
    assert repr(labels) == repr(strings)
    assert labels != [*strings[:2], "other"]


@pytest.mark.parametrize("key", [3, [3], [-4], [True, False]], ids=str)
def test_out_of_bounds(key):
    with pytest.raises(IndexError):
        Labels(range(3))[key]


def test_only_what_is_read_becomes_a_string():
    read = []

    class Spy:
        def __str__(self):
            read.append(self)
            return "spy"

    labels = Labels(pd.Index([Spy() for _ in range(2000)]))
    assert labels[1:] == labels[1:]
    part = labels.take(np.arange(1000))[::2]
    assert (len(part), read) == (500, [])
    assert (part[3], len(read)) == ("spy", 1)


def test_a_list_is_not_shared():
    source = ["a"]
    labels = Labels(source)
    source[0] = "b"
    assert labels == ["a"]


def test_long_repr_is_short():
    assert repr(Labels(range(10**12))).startswith("['0', '1', '2', ..., '999999999997'")


def test_numbered():
    assert numbered("PC", 2) == ["PC1", "PC2"]


@pytest.mark.parametrize(
    "source",
    [
        range(3, 0, -1),
        np.array([7, -8]),
        ["a", None],
        [1, True, 2.5],
        [(1, "a"), (2, "b")],
        pd.Index(["a", "b"], name="id"),
        pd.Index(["a", None], dtype="string"),
        pd.Index([1, None], dtype="Int64"),
        pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]),
        pd.date_range("2020-01-01", periods=2),
    ],
    ids=lambda source: type(source).__name__,
)
def test_to_pandas(source):
    labels = Labels(source)
    pd.testing.assert_index_equal(labels.to_pandas(), pd.Index(list(labels)))
