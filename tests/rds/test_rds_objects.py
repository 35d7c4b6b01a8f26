"""A wide range of objects that R saved, against R's own plain dump of their values.

r_reference/rds/objects.R wrote the files. `dump` here writes what we read in the same form.
"""

import gzip
import json
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import squareform

from rsvd_compat import (
    RError,
    RPlaceholder,
    datasets,
    prcomp,
    predict,
    read_rdata,
    read_rds,
    save_rds,
    summary,
)
from rsvd_compat._model.formula import Omitted
from rsvd_compat._model.missing import is_na
from rsvd_compat.testing import assert_matches_r

FOLDER = Path(__file__).parents[2] / "r_reference" / "rds" / "objects"
DUMPED = json.loads(gzip.decompress((FOLDER / "dump.json.gz").read_bytes()))
ARRESTS = datasets.load("USArrests")


@cache
def saved(file="gzip.RData"):
    return (read_rds if file.endswith(".rds") else read_rdata)(FOLDER / file)


def cell(item):
    if item is None or item is pd.NA or isinstance(item, str):
        return item if isinstance(item, str) else None
    if isinstance(item, pd.Timestamp | pd.Timedelta) or item is pd.NaT:
        item = item.to_numpy()
    if isinstance(item, np.datetime64):
        return None if np.isnat(item) else str(item.astype("M8[us]"))
    if isinstance(item, np.timedelta64):
        return None if np.isnat(item) else f"{cell(item / np.timedelta64(1, 's'))} s"
    if isinstance(item, int | np.integer | np.bool_):
        return str(int(item))
    if is_na(item):
        return None
    if isinstance(item, complex):
        return f"{cell(item.real)} {cell(item.imag)}"
    return f"{item:.17g}".replace("nan", "NaN").replace("inf", "Inf")


def level(name):
    return None if pd.isna(name) else f"level {name.replace('<NA>', 'NA')}"


def items(values, like):
    """Cells as text, but as dumps of their own where R's are: that is, in a list."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return [level(name) for name in values]
    if getattr(values, "dtype", None) == "str":
        values = values.to_numpy(object, na_value=None)
    pairs = zip(values, like, strict=True)
    return [dump(item, its) if isinstance(its, dict) else cell(item) for item, its in pairs]


def dump(value, like):
    if isinstance(value, RPlaceholder):
        return {"refused": value.classes[0] if value.classes else value.type}
    if value is None:
        return None
    if isinstance(value, pd.DataFrame):
        pairs = zip(value.items(), like["columns"], strict=True)
        return {
            "rows": None if isinstance(value.index, pd.RangeIndex) else list(value.index),
            "columns": [items(column, its) for (_, column), its in pairs],
            "names": list(value.columns),
        }
    if isinstance(value, Omitted):  # As in our own fits, these positions count from 0.
        value = value + 1
    levels = None
    if scipy.sparse.issparse(value):
        shape, names = value.shape, [value.rownames, value.colnames]
        flat = value.toarray().ravel("F")
    elif isinstance(value, np.ndarray):
        shape, flat = value.shape, np.asarray(value).ravel("F")
        names = getattr(value, "_dimnames", [None] * value.ndim)
    elif isinstance(value, pd.Categorical | pd.Series):
        shape, flat, names = value.shape, value, [list(getattr(value, "index", []))]
        levels = [str(value.dtype.ordered).upper(), *map(level, value.dtype.categories)]
    elif isinstance(value, dict):
        shape, flat, names = [len(value)], value.values(), [list(value)]
    else:
        flat = value if isinstance(value, list) else [value]
        shape, names = [len(flat)], [getattr(value, "names", None)]
    return {
        "shape": list(shape),
        "values": items(flat, like["values"]),
        "names": [list(axis) if axis else None for axis in names],
        "levels": levels,
    }


@pytest.mark.parametrize("name", DUMPED)
def test_object_is_as_r_has_it(name):
    assert dump(saved()[name], DUMPED[name]) == DUMPED[name]


# How many of the objects each file holds.
FORMATS = {
    **dict.fromkeys(["bzip2.RData", "xz.RData", "zstd.RData", "version-2.rda"], len(DUMPED)),
    "little-endian.rds": len(DUMPED),
    "hexadecimal.rds": len(DUMPED) - 4,
    "text.RData": 6,
    "plain.RData": 6,
}


@pytest.mark.parametrize(("file", "count"), FORMATS.items(), ids=list(FORMATS))
def test_every_format_holds_the_same(file, count):
    objects = saved(file)
    assert len(objects) == count
    assert [name for name, x in objects.items() if dump(x, DUMPED[name]) != DUMPED[name]] == []


def test_empty_workspace():
    assert saved("empty.RData") == {}


@pytest.mark.parametrize(
    ("name", "kind"),
    [("dgC", "csc"), ("dgR", "csr"), ("dgT", "coo"), ("dsC", "csc"), ("dsT", "coo")],
)
def test_sparse_matrix_keeps_its_storage(name, kind):
    assert type(saved()[name]) is getattr(scipy.sparse, f"{kind}_array")


def test_types_that_the_dump_does_not_show():
    objects = saved()
    dtypes = {"falling": "int64", "raw": "uint8", "integer64": "int64", "lgC": "bool"}
    assert {name: objects[name].dtype for name in dtypes} == dtypes
    assert objects["large_integer64_with_na"]["x"].dtype == "Int64"
    assert objects["times"][0] == np.datetime64("2020-09-13T12:26:40.1")
    assert (type(objects["lm"]), type(objects["t_test"])) == (dict, dict)


def test_other_attributes_are_kept():
    objects = saved()
    assert objects["series"].attributes["tsp"].tolist() == [1871, 1875, 1]
    assert objects["table"].attributes["names(dimnames)"] == ["Class", "Sex", "Age", "Survived"]
    assert objects["t_test"]["conf.int"].attributes == {"conf.level": 0.95}
    assert objects["zoned_times"].attrs == {"tzone": {"x": "Asia/Tokyo"}}
    distances = pickle.loads(pickle.dumps(objects["dist"]))
    assert distances.attributes["Labels"] == ["a", "b", "c"]
    assert squareform(distances)[0, 2] == np.linalg.norm(objects["dge"]["a"] - objects["dge"]["c"])


def test_names_of_a_list_go_when_its_items_move():
    texts = pickle.loads(pickle.dumps(saved()["named_text"]))
    assert (texts, texts.names) == (["x", None], ["a", "b"])
    assert pickle.loads(pickle.dumps(saved()["partly_named"])).names == ["a", "", "a"]
    texts.reverse()
    assert texts.names is None


def test_placeholder_says_what_it_is_and_is_not_a_number(tmp_path):
    assert repr(saved()["closure"]) == "<R object of type 'closure' has no counterpart in Python>"
    assert "class 'POSIXlt'" in str(saved()["broken_down_time"])
    with pytest.raises(RError, match="column 'x'"):
        prcomp(saved()["unknown_column"])
    with pytest.raises(TypeError, match="class 'zoo'"):
        save_rds({"a": saved()["zoo"]}, tmp_path / "x.rds")


@pytest.mark.parametrize(
    "name",
    [
        *("named_text", "partly_named", "named_factor", "array", "list_matrix", "dgC", "head"),
        *("distant_dates", "infinite_dates", "infinite_times", "distant_times", "durations"),
        *("infinite_duration", "list_column"),
    ],
)
def test_saving_again_loses_nothing(name, tmp_path):
    save_rds(saved()[name], tmp_path / "x.rds")
    assert dump(read_rds(tmp_path / "x.rds"), DUMPED[name]) == DUMPED[name]


@pytest.mark.parametrize("name", ["scaled", "centred", "divided", "uncentred"])
def test_irlba_fit_has_r_summary(name):
    from_r = saved("irlba.RData")
    ours = summary(from_r["fits"][name])
    assert_matches_r(ours.importance, from_r["summaries"][name].importance)
    assert str(ours) == str(from_r["summaries"][name]) == from_r["printed"][name]


@pytest.mark.parametrize("name", ["centred", "divided", "uncentred"])
def test_irlba_fit_predicts(name):
    from_r = saved("irlba.RData")
    fit = from_r["fits"][name]
    # R's predict fails on an uncentred fit, so there the fit's own scores are the answer.
    expected = from_r["predicted"].get(name, fit.x)
    np.testing.assert_allclose(predict(fit, ARRESTS), expected, rtol=1e-10)


def test_fit_to_a_sparse_matrix_has_its_names():
    assert_matches_r(prcomp(saved()["dgC"], rank=2), prcomp(saved()["dge"], rank=2))
    assert prcomp(saved()["dgC"]).x.rownames == ["a", "b", "c"]


def test_irlba_fit_that_lost_its_scale_says_so():
    from_r = read_rdata(FOLDER / "irlba.RData")
    fit = from_r["fits"]["scaled"]
    with pytest.raises(RError, match="'scale' is TRUE"):
        predict(fit, ARRESTS)
    fit.scale = ARRESTS.std()
    assert_matches_r(predict(fit, ARRESTS), from_r["predicted"]["scaled"])
