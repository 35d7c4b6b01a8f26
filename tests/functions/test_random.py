"""R's random stream. Each comparison ends with one more draw, to show the stream is in step."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from inputs import D, X
from numpy.testing import assert_allclose, assert_array_equal

from rsvd_compat import RError, RWarning, rnorm, runif, sample, set_seed
from rsvd_compat._model.named import named
from rsvd_compat._numerics.random.twister import _uniforms

# Long results are compared by their ends and by a checksum that depends on every value's place.
SEEDED = """set.seed(7); x <- {}
c(head(x, 20), tail(x, 5), sum(x %% 9973 * (seq_along(x) %% 1009)), runif(1))"""


def digest(x):
    x = np.asarray(x, np.float64)
    checksum = np.sum(x % 9973 * (np.arange(1, len(x) + 1) % 1009))
    return np.concatenate([x[:20], x[-5:], [checksum], runif(1)])


@pytest.fixture(autouse=True)
def seeded():
    set_seed(7)


@pytest.mark.parametrize("seed", [0, 1, 42, -5, 1.9, 2**31 - 1, 1 - 2**31])
def test_uniforms_are_exact(r, seed):
    set_seed(seed)
    assert_array_equal(runif(40_000)[::1999], r(f"set.seed({seed}); runif(4e4)[1 + 0:20 * 1999]"))


def test_normals_from_tail_to_tail(r):
    expected = r("set.seed(7); x <- rnorm(1e5); c(x[1:50], quantile(x, 0:50 / 50), runif(1))")
    x = rnorm(100_000)
    actual = np.concatenate([x[:50], np.quantile(x, np.arange(51) / 50), runif(1)])
    assert_allclose(actual, expected, rtol=1e-14, atol=1e-14)


def test_a_word_of_zero_is_not_a_uniform_of_zero(r):
    expected = r("set.seed(1); evalq(.Random.seed[2:4] <- c(1L, 0L, 0L), globalenv()); runif(1)")
    assert _uniforms(np.zeros(1, np.int64)) == expected


@pytest.mark.parametrize(
    ("function", "arguments", "in_r"),
    [
        (runif, (5, -2, 3.3), "5, -2, 3.3"),
        (runif, (5, [0, 1], [1, 1, 4]), "5, 0:1, c(1, 1, 4)"),
        (runif, (2, 3, 3), "2, 3, 3"),
        (runif, (2.9,), "2.9"),
        (runif, ([9, 9, 9],), "c(9, 9, 9)"),
        (runif, (0, [1, 2], 3), "0, 1:2, 3"),
        (rnorm, (4, 10), "4, 10"),
        (rnorm, (4, 0, 2), "4, 0, 2"),
        (rnorm, (7, X[:2, :2], [1, 0, 2]), "7, c(2, 1, 1, 4), c(1, 0, 2)"),
        (rnorm, (3, [np.inf, 0]), "3, c(Inf, 0)"),
        (rnorm, ([],), "numeric()"),
    ],
    ids=lambda value: value if isinstance(value, str) else getattr(value, "__name__", ""),
)
def test_parameters(r, function, arguments, in_r):
    expected = r(f"set.seed(7); c({function.__name__}({in_r}), runif(1))")
    assert_allclose(np.append(function(*arguments), runif(1)), expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    ("function", "arguments", "in_r"),
    [
        (runif, (3, [0, 2], 1), "3, c(0, 2), 1"),
        (runif, (2, 0, np.inf), "2, 0, Inf"),
        (runif, (2, []), "2, numeric()"),
        (rnorm, (3, 0, [1, -1]), "3, 0, c(1, -1)"),
        (rnorm, (2, np.nan), "2, NaN"),
    ],
    ids=lambda value: value if isinstance(value, str) else getattr(value, "__name__", ""),
)
def test_invalid_parameters_give_nan_and_use_no_draw(r, function, arguments, in_r):
    with pytest.warns(RWarning, match="NAs produced"):
        expected = r(f"set.seed(7); c({function.__name__}({in_r}), runif(1))")
    with pytest.warns(RWarning, match="NAs produced"):
        assert_allclose(np.append(function(*arguments), runif(1)), expected, rtol=1e-14)


@pytest.mark.parametrize("replace", [False, True], ids=["without", "with"])
@pytest.mark.parametrize(
    ("n", "size"),
    [
        *[(n, n) for n in (1, 2, 5, 129, 1000, 32_769, 100_000)],
        *[(n, 300) for n in (2**15, 2**16 + 1, 10**7, 10**7 + 1, 2**31, 2**32 + 1, 4 * 10**15)],
        *[(10, 0), (10, 1), (2.5, 2), (10**7 + 1, 200_000), (2**48 + 5, 3)],
    ],
)
def test_sample(r, n, size, replace):
    expected = r(SEEDED.format(f"sample({n}, {size}, {str(replace).upper()})"))
    assert_array_equal(digest(sample(n, size, replace)), expected)


WEIGHTS = {
    "distinct": ("(i * 7919) %% 100003", lambda i: i * 7919 % 100_003),
    "equal": ("i^0", lambda i: i**0),
    "tied": ("(i * i) %% 7 + 1", lambda i: i * i % 7 + 1),
    "zeros": ("i %% 3", lambda i: i % 3),
    "skewed": ("2^-((i * 37) %% 101)", lambda i: 2.0 ** -(i * 37 % 101)),
}


@pytest.mark.parametrize("replace", [False, True], ids=["without", "with"])
@pytest.mark.parametrize("n", [2, 9, 200, 201, 3000])
@pytest.mark.parametrize("weights", WEIGHTS)
def test_sample_with_weights(r, weights, n, replace):
    in_r, make = WEIGHTS[weights]
    prob = make(np.arange(1, n + 1))
    size = 20_000 if replace else np.count_nonzero(prob)
    call = f"{{i <- 1:{n}; sample({n}, {size}, {str(replace).upper()}, {in_r})}}"
    assert_array_equal(digest(sample(n, size, replace, prob)), r(SEEDED.format(call)))


@pytest.mark.parametrize("replace", [False, True], ids=["without", "with"])
@pytest.mark.parametrize("size", [1, 2, 4])
def test_sample_that_may_or_may_not_draw_a_tied_weight(r, size, replace):
    call = f"sample(8, {size}, {str(replace).upper()}, c(2, 9, 0, 2, 9.5, 0, 1, 2))"
    drawn = [sample(8, size, replace, [2, 9, 0, 2, 9.5, 0, 1, 2]) for _ in range(40)]
    assert_array_equal(np.concatenate(drawn), r(f"set.seed(7); c(replicate(40, {call}))"))


def test_sample_with_more_weights_than_one_word_can_index(r):
    expected = r(SEEDED.format("sample(40000, 20000, TRUE, 1:40000)"))
    assert_array_equal(digest(sample(40_000, 20_000, True, range(1, 40_001))), expected)


@pytest.mark.parametrize(
    ("x", "in_r"),
    [
        (list("abcde"), "letters[1:5]"),
        (range(3, 9), "3:8"),
        ([6], "6"),
        (0.5, "0.5"),
        ("a", "'a'"),
        (X[:2], "c(2, 1, 1, 4, 7, 1)"),
        ([True, False, False], "c(TRUE, FALSE, FALSE)"),
        ([], "numeric()"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sample_of_items(r, x, in_r):
    assert_array_equal(sample(x), r(f"set.seed(7); sample({in_r})"))


def test_sample_keeps_names(r):
    expected = r("set.seed(7); sample(c(p = 4, q = 5, r = 6))")
    drawn = sample(named([4, 5, 6], list("pqr")))
    assert (drawn.tolist(), drawn.names) == (expected.tolist(), expected.names)
    set_seed(7)
    assert sample(pd.Series([4, 5, 6], list("pqr"))).names == expected.names


@pytest.mark.parametrize("index", [None, list("pqrst")], ids=["automatic", "names"])
def test_a_shuffled_column_stays_shuffled_in_a_frame(r, index):
    frame = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [6, 7, 8, 9, 10]}, index)
    expected = r("set.seed(7); apply(x, 2, sample)", x=frame.to_numpy())
    set_seed(7)
    np.testing.assert_array_equal(frame.apply(sample), expected)
    set_seed(7)
    np.testing.assert_array_equal(frame.assign(a=sample(frame.a)).a, expected[:, 0])


@pytest.mark.parametrize(
    ("in_r", "call"),
    [
        ("set.seed(2^31)", lambda: set_seed(2**31)),
        ("set.seed('a')", lambda: set_seed("a")),
        ("runif(-1)", lambda: runif(-1)),
        ("rnorm(NaN)", lambda: rnorm(np.nan)),
        ("rnorm(2, 'a')", lambda: rnorm(2, "a")),
        ("sample(3, 4)", lambda: sample(3, 4)),
        ("sample(3, -1)", lambda: sample(3, -1)),
        ("sample(numeric(), 1, TRUE)", lambda: sample([], 1, True)),
        ("sample(1e16, 1)", lambda: sample(1e16, 1)),
        ("sample(3, 2, NA)", lambda: sample(3, 2, None)),
        ("sample(3, 2, prob = 1:2)", lambda: sample(3, 2, prob=[1, 2])),
        ("sample(3, 2, prob = c(1, 0, 0))", lambda: sample(3, 2, prob=[1, 0, 0])),
        ("sample(2, 2, TRUE, c(0, 0))", lambda: sample(2, 2, True, [0, 0])),
        ("sample(2, prob = c(1, -1))", lambda: sample(2, prob=[1, -1])),
        ("sample(2, prob = c(1, Inf))", lambda: sample(2, prob=[1, np.inf])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors(r, in_r, call):
    with pytest.raises(RError) as caught:
        call()
    assert str(caught.value).startswith(r.error(in_r))


def test_a_frame_is_refused_because_r_would_shuffle_its_columns():
    with pytest.raises(RError, match="for rows of a data frame"):
        sample(D)


@pytest.mark.parametrize("x", [None, {1, 2}, [[1], [2, 3]], 10**30], ids=str)
def test_other_things_are_not_items(x):
    with pytest.raises(RError, match="must be a vector or a number"):
        sample(x)


def test_no_seed_starts_somewhere_else():
    first = runif(4)
    set_seed(None)
    assert not np.array_equal(runif(4), first)


def test_each_thread_gets_an_unbroken_part_of_the_stream():
    expected = rnorm(8 * 50_000).reshape(8, -1)
    set_seed(7)
    with ThreadPoolExecutor(4) as pool:
        parts = np.array(list(pool.map(rnorm, [50_000] * 8)))
    assert_array_equal(parts[parts[:, 0].argsort()], expected[expected[:, 0].argsort()])
