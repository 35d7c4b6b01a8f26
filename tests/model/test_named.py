"""Named arrays: NumPy's values, and names that are right or absent."""

import copy
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsvd_compat import NamedArray, RError
from rsvd_compat._model.named import named

ROWS, COLUMNS = ["r0", "r1", "r2"], ["c0", "c1", "c2"]
VALUES = np.array([[5.0, 9, 1], [8, 2, 6], [3, 7, 4]])


def grid(order="C"):
    """Square, with all values distinct, so that a value tells which row and column it is from."""
    return named(VALUES.copy(order), ROWS, COLUMNS)


def names_of(x):
    if not isinstance(x, NamedArray):
        return (None,) * np.ndim(x)
    return (x.rownames, x.colnames) if x.ndim == 2 else (x.names,)


def assert_right_or_absent(x):
    for axis, labels in enumerate(names_of(x)):
        for i, label in enumerate(() if labels is None else labels):
            home = VALUES[int(label[1])] if label[0] == "r" else VALUES[:, int(label[1])]
            assert np.isin(np.abs(np.asarray(x).take(i, axis)), home).all(), label


def in_place(change):
    def operation(x):
        change(x)
        return x

    return operation


def assign(key, value):
    return in_place(lambda x: x.__setitem__(key, value(x)))


KEEPING = {
    "negate": lambda x: -x,
    "abs": np.abs,
    "mean of two": lambda x: (x + x) / 2,
    "broadcast": lambda x: x * np.ones(x.shape[-1]),
    "in-place product": lambda x: x.__imul__(-1),
    "copy": lambda x: x.copy(),
    "copy module": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)),
    "round": lambda x: x.round(2),
    "np.round": lambda x: np.round(x, 2),
    "built-in round": lambda x: round(x, 2),
    "astype": lambda x: x.astype(np.float32),
    "clip": lambda x: np.clip(x, -10, 10),
    "real part": lambda x: (x + 1j).real,
    "conjugate": lambda x: x.conj(),
    "transpose twice": lambda x: np.transpose(x.T),
    "flip a sign": assign(0, lambda x: -x[0]),
    "flip a sign in place": assign(slice(1), lambda x: x[:1].__imul__(-1)),
}
MOVING = {
    "T": lambda x: x.T,
    "transpose to the same": lambda x: x.transpose(tuple(range(x.ndim))),
    "swapaxes": lambda x: x.swapaxes(0, -1),
    "reverse": lambda x: x[::-1],
    "reverse last": lambda x: x[..., ::-1],
    "first": lambda x: x[0],
    "new axis": lambda x: x[None][..., 0],
    "positions": lambda x: x[[-1, 0, 0]],
    "last positions": lambda x: x[..., [-1, 0]],
    "pointwise": lambda x: x[[0, -1], [-1, 0]],
    "block": lambda x: x[np.ix_([-1, 0], [-1, 0])],
    "mask": lambda x: x[np.arange(len(x)) != 1],
    "cell mask": lambda x: x[x != 2],
    "maximum of reversed": lambda x: np.maximum(x, x[::-1]),
    "maximum of transposed": lambda x: np.maximum(x, x.T),
    "into out": lambda x: np.negative(x[::-1], out=x.copy()),
    "accumulate": np.maximum.accumulate,
    "accumulate into": lambda x: np.maximum.accumulate(x, out=x.copy()),
    "reduce": lambda x: x.max(axis=0),
    "reshape": lambda x: x.ravel("F").reshape(x.shape),
    "np.sort": np.sort,
    "roll": lambda x: np.roll(x, 1),
    "flip": np.flip,
    "rot90": np.rot90,
    "take": lambda x: x.take(np.arange(len(x))[::-1], axis=0),
    "take_along_axis": lambda x: np.take_along_axis(x, x.argsort(0), 0),
    "concatenate": lambda x: np.concatenate([x[1:], x[:1]]),
    "einsum": lambda x: np.einsum("ij->ji", x),
    "sort": in_place(lambda x: x.sort()),
    "sort down": in_place(lambda x: x.sort(axis=0)),
    "partition": in_place(lambda x: x.partition(0)),
    "sort a view": in_place(lambda x: x[:1].sort()),
    "sort a reshaped view": in_place(lambda x: x.reshape(-1).sort()),
    "shuffle": in_place(lambda x: np.random.default_rng(3).shuffle(x)),
    "assign reversed": assign(slice(None), lambda x: x[::-1]),
    "assign shape": in_place(lambda x: setattr(x, "shape", x.shape[::-1])),
    "resize": in_place(lambda x: x.resize(x.shape[::-1], refcheck=False)),
}
# Mixing with an operand that has lost its names rightly keeps the other's, so chains omit it.
OPERATIONS = {name: step for name, step in (KEEPING | MOVING).items() if "maximum of" not in name}


@pytest.mark.parametrize("operation", KEEPING.values(), ids=KEEPING)
def test_names_are_kept(operation):
    assert names_of(operation(grid())) == (ROWS, COLUMNS)


@pytest.mark.parametrize("name", MOVING)
@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning")
def test_values_are_numpys_and_names_right_or_absent(name):
    result = MOVING[name](grid())
    np.testing.assert_array_equal(np.asarray(result), MOVING[name](VALUES.copy()), strict=True)
    assert_right_or_absent(result)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(list(OPERATIONS)), max_size=5), st.sampled_from("CF"))
@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning")
def test_any_chain_leaves_every_array_right(chain, order):
    arrays = [grid(order)]
    for name in chain:
        try:
            result = OPERATIONS[name](arrays[-1])
        except (ValueError, IndexError, AttributeError):  # it does not apply to this shape
            break
        if not isinstance(result, NamedArray) or not result.ndim:
            break
        arrays.append(result)
    for x in arrays:
        assert_right_or_absent(x)


def test_the_check_catches_stale_names():
    with pytest.raises(AssertionError):
        assert_right_or_absent(named(VALUES[::-1], ROWS, COLUMNS))


@pytest.mark.parametrize(
    ("key", "code"),
    [
        (("r1", "c2"), 'unname(x["r1", "c2"])'),
        ("r1", 'x["r1", ]'),
        ((slice(None), "c0"), 'x[, "c0"]'),
        ((..., ["c2"]), 'x[, "c2", drop = FALSE]'),
        ((["r2", "r0"], ["c1", "c0"]), 'x[c("r2", "r0"), c("c1", "c0")]'),
        ((np.array(["r2", "r0"]), [0, 1]), 'x[c("r2", "r0"), 1:2]'),
        ((pd.Index(["r1"]), slice(1, None)), 'x["r1", -1, drop = FALSE]'),
        (([True, False, True], "c1"), 'x[c(TRUE, FALSE, TRUE), "c1"]'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_indexing_by_name(r, key, code):
    part = grid()[key]
    assert (str(part) if part.ndim else f"[1] {part:g}") == r.printed(code, x=grid())


def test_assignment_by_name(r):
    x = grid()
    x[:, "c1"] *= -1
    x[["r0", "r2"], ["c0", "c2"]] = 0
    code = 'x[, "c1"] <- -x[, "c1"]; x[c("r0", "r2"), c("c0", "c2")] <- 0; x'
    assert str(x) == r.printed(code, x=grid())


def test_moving_a_row_keeps_the_column_names():
    x = grid()
    x[0] = x[1]
    assert names_of(x) == (None, COLUMNS)


def test_products(r):
    x = grid()
    assert str(x.T @ x) == r.printed("t(x) %*% x", x=x)
    assert str(VALUES @ x) == r.printed("unname(x) %*% x", x=x)
    assert (x @ np.ones(3)).names == ROWS


def test_names_never_align():
    x = grid()
    total = x + x[::-1]
    np.testing.assert_array_equal(total, VALUES + VALUES[::-1])
    assert names_of(total) == (None, COLUMNS)


def test_a_duplicate_name_selects_the_first():
    assert named([1, 2, 3], ["a", "b", "b"])["b"] == 2


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("c1", r"subscript out of bounds: no row is named 'c1'; for the column, write \[:, 'c1'\]"),
        ((0, "cc1"), "no column is named 'cc1'; did you mean 'c1'"),
        (["r0", 1], "invalid subscript: 1"),
        (("r0", 0, 0), "incorrect number of dimensions"),
    ],
    ids=["column for row", "misspelt", "mixed", "too many"],
)
def test_bad_names(key, message):
    with pytest.raises(RError, match=message) as caught:
        grid()[key]
    assert isinstance(caught.value, KeyError)


def test_setting_names():
    x, labels = grid(), np.array([1, 2, 3])
    x.rownames, x.colnames = labels, None
    labels[0] = 9
    assert names_of(x) == (["1", "2", "3"], None)
    with pytest.raises(RError, match=r"length of 'dimnames' \[2\] not equal to array extent"):
        x.colnames = ["a"]
    with pytest.raises(RError, match="attempt to set 'names'"):
        x.names = ROWS


def scaled():
    x = grid()
    x.scaled_center, x.scaled_scale = named([1.0, 2, 3], COLUMNS), named([4.0, 5, 6], COLUMNS)
    return x


@pytest.mark.parametrize("name", ["copy", "deepcopy", "pickle", "round", "built-in round"])
def test_scaling_is_kept_by_copies(name):
    x = scaled()
    result = KEEPING[name](x)
    assert str(result) == str(x)
    assert not np.shares_memory(result.scaled_center, x.scaled_center)


CHANGES = {
    "arithmetic": lambda x: 2 * x,
    "part": lambda x: x[:2],
    "transpose": lambda x: x.T,
    "cast": lambda x: x.astype(int),
    "in place": lambda x: x.__iadd__(1),
    "assignment": assign((0, 0), lambda x: 1),
    "through a view": in_place(lambda x: x.T[0].fill(0)),
    "copyto": in_place(lambda x: np.copyto(x, 0)),
    "ufunc.at": in_place(lambda x: np.add.at(x, 0, 1)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_scaling_is_dropped_when_values_change(change):
    result = change(scaled())
    assert (result.scaled_center, result.scaled_scale) == (None, None)


def test_to_pandas():
    x = grid()
    frame = x.to_pandas()
    pd.testing.assert_frame_equal(frame, pd.DataFrame(VALUES, ROWS, COLUMNS))
    pd.testing.assert_series_equal(x[0].to_pandas(), pd.Series(VALUES[0], COLUMNS))
    assert not np.shares_memory(frame.to_numpy(), x)
    assert isinstance(named(VALUES, None, COLUMNS).to_pandas().index, pd.RangeIndex)


def test_other_libraries_keep_their_own_types():
    x = grid()
    assert isinstance(x + pd.DataFrame(VALUES), pd.DataFrame)
    assert (x + np.ma.masked_equal(VALUES, 5)).mask.sum() == 1
    assert type(x.sum()) is type(x[0, 0]) is np.float64
    assert np.linalg.norm(x) == np.linalg.norm(VALUES)


@pytest.mark.parametrize(
    "shuffle",
    [np.random.RandomState(1).shuffle, np.random.default_rng(1).shuffle, random.Random(1).shuffle],
    ids=["legacy", "generator", "standard library"],
)
def test_shuffling_a_vector_drops_its_names(shuffle):
    x = named([np.nan, 1, 2, 3, 4, 5], list("abcdef"))
    view = x[:3]
    shuffle(x)
    assert not np.array_equal(x[1:], range(1, 6))
    assert (x.names, view.names) == (None, None)


def test_assigning_elements_of_a_vector_keeps_its_names():
    x = named([1.0, 2, 2], ROWS)
    for position, value in [(0, 9), (0, 1), (1, 2), (2, 2), (-1, 1)]:
        x[position] = value
    assert (x.tolist(), x.names) == ([1, 2, 1], ROWS)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, -1, "r1"]), st.integers(0, 1)), max_size=8))
def test_values_that_trade_places_by_chance_keep_their_names(assignments):
    x = named(np.zeros(3), ROWS)
    for key, value in [(0, 1), (1, 1), (0, 0), *assignments]:
        if x[key] != value:
            x[key] = value
    assert x.names == ROWS


def test_only_a_swap_of_elements_drops_a_vectors_names():
    x = named([1.0, 0, 3], ROWS)
    x[1] = x[0]
    x[0] = 0
    x[0] = max(x[0], x[2])
    x[2] = x[0]
    assert (x.tolist(), x.names) == ([3, 1, 3], ROWS)
    x["r1"], x[-1] = x[2], x[1]
    assert (x.tolist(), x.names) == ([3, 3, 1], None)
