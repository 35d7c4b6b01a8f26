"""`cov` and `cor` against R."""

import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from inputs import DF, DN, D, M, X, Z, frozen

from rsvd_compat import RDifferenceWarning, RError, RWarning, cor, cov, datasets
from rsvd_compat._model.missing import is_na
from rsvd_compat.testing import assert_matches_r

nan, inf = np.nan, np.inf
FUNCTIONS = {"cov": cov, "cor": cor}
USES = ["everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs"]
METHODS = ["pearson", "kendall", "spearman"]

each_function = pytest.mark.parametrize("name", FUNCTIONS)
each_method = pytest.mark.parametrize("method", METHODS)


def columns(*values):
    return frozen(np.array(values, float).T)


def sample(rows, width, missing=0.0, seed=0):
    """Correlated columns, every other one with ties, that are the same bits on every machine."""
    draw = np.random.default_rng(seed)
    x = (draw.integers(0, 2**20, (rows, width)) + draw.integers(0, 2**20, (rows, 1))) / 2**18
    x[:, 1::2] = x[:, 1::2].round()
    x[:, 1:][draw.random((rows, width - 1)) < missing] = nan
    return frozen(x)


def assert_same(actual, expected):
    assert_matches_r(actual, expected, rtol=1e-11)
    assert np.array_equal(is_na(actual), is_na(expected))


EDGES = {
    "plain": X,
    "ties": columns([1, 1, 2, 2, 3], [5, 4, 4, 4, 1]),
    "missing": columns([1, nan, 3, 7, 2], [1, 3, 2, 5, nan], [4, 1, 0, 2, 9]),
    "no complete row": columns([1, nan], [nan, 1]),
    "one complete row": columns([1, nan, 2], [nan, 1, 3]),
    "constant": columns([1, 2, 4], [0.1, 0.1, 0.1]),
    "constant, then missing": columns([1, 1, 1], [1, nan, 2]),
    "missing, then constant": columns([1, nan, 2], [1, 1, 1]),
    "constant where shared": columns([0.1, 0.1, 0.1, 9], [1, 2, 4, nan]),
    "infinite": columns([1, inf, inf, 3, -inf], [1, 3, 2, 0, 7]),
    "infinite beside missing": columns([1, inf, 3, 4], [1, nan, 2, 7], [nan, inf, 1, 1]),
    "infinite and constant": columns([1, 1, 1], [1, inf, 2]),
    "one row": columns([1], [2]),
    "no rows": np.empty((0, 2)),
    "no columns": np.empty((3, 0)),
}

# One line of text for each function, method, use and presence of y: the values or the error.
# Whether R's Kendall takes a column with NA for constant depends on what its memory last held, so
# there the warning is the one that R gives for Spearman's ranks.
EVERY_OPTION = """
grid <- expand.grid(y = c(FALSE, TRUE), use = uses, method = methods, f = c("cov", "cor"),
                    stringsAsFactors = FALSE)
unlist(.mapply(function(y, use, method, f) {
  warned <- ""
  tryCatch({
    value <- withCallingHandlers(get(f)(x, if (y) x, use, method), warning = function(w) {
      warned <<- conditionMessage(w)
      invokeRestart("muffleWarning")
    })
    if (method == "kendall" && use == "everything" && anyNA(x))
      warned <- tryCatch({ get(f)(x, if (y) x, use, "spearman"); "" }, warning = conditionMessage)
    trimws(paste(c(sprintf("%.8f", round(value, 9) + 0), warned), collapse = " "))
  }, error = conditionMessage)
}, grid, NULL))
"""


def outcome(function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            values = np.ravel(function(*arguments), order="F")
        except RError as error:
            return str(error).split(":")[0]
    cells = ["NA" if is_na(v) else "NaN" if v != v else f"{v.round(9) + 0:.8f}" for v in values]
    return " ".join(cells + [str(warning.message).split(":")[0] for warning in caught])


@pytest.mark.parametrize("x", EDGES.values(), ids=EDGES)
def test_values_errors_and_warnings_under_every_option(r, x):
    options = [(n, m, u, y) for n in FUNCTIONS for m in METHODS for u in USES for y in (0, 1)]
    ours = {
        (name, method, use, y): outcome(FUNCTIONS[name], x, x if y else None, use, method)
        for name, method, use, y in options
    }
    assert ours == dict(zip(options, r(EVERY_OPTION, x=x, uses=USES, methods=METHODS), strict=True))


SHAPES = {
    "frame": (D, None),
    "unnamed": (X, None),
    "frame and vector": (D, X[:, 0]),
    "vector and frame": (X[:, 0], D),
    "unnamed and named": (X[:, :2], M),
    "two vectors": (X[:, 0], X[:, 1]),
    "logical": ([True, False, True], [1, 2, 4]),
    "three dimensions": (np.arange(8.0).reshape(2, 2, 2), np.arange(8.0) ** 2),
}


@each_function
@pytest.mark.parametrize(("x", "y"), SHAPES.values(), ids=SHAPES)
def test_shape_and_names(r, name, x, y):
    actual, expected = FUNCTIONS[name](x, y), r(f"{name}(x, y)", x=x, y=y)
    assert_same(actual, expected)
    assert np.shape(actual) == np.shape(expected)


def test_printout(r):
    assert str(cor(DN)) == r.printed("cor(x)", x=DN)


def test_options_can_be_shortened(r):
    assert_same(cor(DN, use="p", method="s"), r("cor(x, use = 'p', method = 's')", x=DN))


LARGER = {"tall": (1500, 9), "wide": (41, 140), "even rows": (40, 70)}


@each_method
@pytest.mark.parametrize("use", ["everything", "complete.obs", "pairwise.complete.obs"])
@pytest.mark.parametrize("shape", LARGER.values(), ids=LARGER)
def test_larger_input(r, shape, use, method):
    x = sample(*shape, missing=0.2 / shape[1] if use != "pairwise.complete.obs" else 0.1)
    if use == "everything":
        x = np.column_stack([x[:, :2], sample(*shape, seed=1)])
    # R's warning is by chance here, as it is in EVERY_OPTION.
    code = "suppressWarnings(cor(x, use = use, method = method))[1:3, ncol(x) - 0:3]"
    expected = r(code, x=x, use=use, method=method)
    whole = cor(x, use=use, method=method)
    assert_same(whole[:3, :-5:-1], expected)
    assert np.array_equal(whole, whole.T, equal_nan=True)
    assert_same(cor(x[:, :3], x, use, method)[:, :-5:-1], expected)
    assert_same(cor(x, x[:, :3], use, method).T[:, :-5:-1], expected)


@each_function
@pytest.mark.parametrize("use", ["complete.obs", "pairwise.complete.obs"])
def test_threaded_passes_lose_nothing_to_an_offset(r, name, use):
    x = sample(70_000, 8, missing=0.05)
    expected = r(f"{name}(x, use = use)", x=x, use=use)
    assert_same(FUNCTIONS[name](x + 1e9, use=use), expected)
    assert_same(FUNCTIONS[name](x + 1e9, use=use, exact_signs=False), expected)
    assert_same(FUNCTIONS[name](x + 1e9, x - 1e9, use=use), expected)


def test_pair_whose_shared_rows_are_far_from_the_rest(r):
    x = sample(300, 3).copy()
    x[:50, 0] += 1e9
    x[50:, 1] = nan
    assert_same(cor(x, use="p", exact_signs=False), r("cor(x, use = 'p')", x=x))


@pytest.mark.parametrize("offset", [1e3, 1e4, 1e5, 1e6])
def test_pair_whose_variance_would_lose_some_digits(r, offset):
    x = sample(300, 3) / 3
    x[:50, 0] += offset
    x[50:, 1] = nan
    assert_same(cor(x, use="p", exact_signs=False), r("cor(x, use = 'p')", x=x))


@pytest.mark.parametrize("use", ["everything", "pairwise.complete.obs"])
def test_correlations_of_proportional_columns_stay_within_one(use):
    x = sample(37, 1) * np.arange(-15.5, 15) / 7
    for values in cor(x, use=use), cor(x, x, use):
        assert np.abs(values).max() == 1
        assert np.abs(values).min() > 1 - 1e-14


def test_pair_is_exactly_constant_on_its_shared_rows():
    x = sample(9000, 3).copy()
    x[:3000, 0], x[3000:, 1] = 1e9 + 0.1, nan
    assert cov(x, use="p")[0, 1] == 0
    with pytest.warns(RWarning, match="the standard deviation is zero: column 0 of 'x'"):
        assert is_na(cor(x, use="p")).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("rows", [7, 100_000])
def test_constant_column_is_named(rows):
    x = pd.DataFrame({"a": np.arange(rows), "k": 0.1})
    with pytest.warns(RWarning, match="column 'k' of 'x' is constant"):
        assert is_na(cor(x)["a", "k"])
    with pytest.warns(RWarning, match="column 'k' of 'y' is constant"):
        assert is_na(cor(x["a"], x)[0, "k"])


@each_method
def test_one_column_by_pairs_works_although_r_fails_for_ranks(method):
    assert cor(X[:, :1], use="p", method=method).tolist() == [[1]]


@pytest.mark.parametrize("rows", [5, 30_000])
@pytest.mark.parametrize("factor", [1e160, 1e300, 1e-170, 1e-300])
def test_extreme_magnitudes_give_the_right_correlations(r, rows, factor):
    x = sample(rows, 3)
    expected = r("cor(x)", x=x)
    for y in (None, x * factor):
        with pytest.warns(RDifferenceWarning, match="column 0 overflow or underflow in R"):
            assert_same(cor(x * factor, y), expected)
    assert_same(cor(x * factor, use="p"), expected)


@pytest.mark.parametrize("use", ["everything", "pairwise.complete.obs"])
@pytest.mark.parametrize(
    ("name", "x_factor", "y_factor"),
    [("cov", 1e160, 1e160), ("cov", 1e300, 1e-300), ("cov", 1e-150, 1e-150), ("cor", 1e-170, 1)],
)
def test_extreme_magnitudes_that_r_gets_right(r, name, x_factor, y_factor, use):
    x, y = X * x_factor, X * y_factor
    assert_same(FUNCTIONS[name](x, y, use), r(f"{name}(x, y, use)", x=x, y=y, use=use))


HOLDERS = {
    "column-major": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "float32": lambda x: x.astype(np.float32),
    "masked": lambda x: np.ma.masked_invalid(x),
    "sparse": scipy.sparse.csr_array,
    "pandas": lambda x: pd.DataFrame(x, dtype="Float64"),
    "dask": lambda x: dd.from_pandas(pd.DataFrame(x), npartitions=3),
    "polars": lambda x: pl.DataFrame(x, nan_to_null=True),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
@pytest.mark.parametrize("use", ["everything", "complete.obs", "pairwise.complete.obs"])
def test_holders(hold, use):
    x = np.column_stack([sample(2000, 6), sample(2000, 2, missing=0.1, seed=1)])
    for method in METHODS:
        expected = cor(x, use=use, method=method)
        np.testing.assert_allclose(cor(hold(x), use=use, method=method), expected, atol=1e-13)


def test_dask_frame_of_unknown_length():
    frame = dd.from_pandas(D, npartitions=2)
    assert_same(cov(frame), cov(D))
    assert_same(cov(frame, D["a"]), cov(D, D["a"]))
    assert is_na(cov(frame[frame["a"] > 100])).all()


REFUSED = {
    "one vector": ("x", {"x": X[:, 0]}, "matrix-like"),
    "nothing": ("x", {"x": None}, "matrix-like"),
    "text in x": ("x", {"x": DF}, "column 'g'"),
    "text in y": ("x, y", {"x": X, "y": list("abcde")}, "'y'"),
    "complex x": ("x", {"x": Z}, "'x' is complex"),
    "complex y": ("x, y", {"x": X, "y": Z}, "'y' is complex"),
    "lengths": ("x, y", {"x": X, "y": X[:4]}, "5 rows and 'y' has 4"),
    "use": ("x, use = use", {"x": X, "use": "x"}, "'complete.obs'"),
    "empty use": ("x, use = use", {"x": X, "use": ""}, "'complete.obs'"),
    "method": ("x, method = method", {"x": X, "method": "x"}, "'x' is not one of"),
    "missing": ("x, use = use", {"x": DN, "use": "all.obs"}, "column 'b' of 'x'"),
}


@each_function
@pytest.mark.parametrize(("code", "inputs", "cause"), REFUSED.values(), ids=REFUSED)
def test_errors(r, name, code, inputs, cause):
    with pytest.raises(RError, match=cause) as error:
        FUNCTIONS[name](**inputs)
    assert str(error.value).startswith(r.error(f"{name}({code})", **inputs))


def test_result_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="3,000,000 x 3,000,000"):
        cor(np.broadcast_to(1.0, (3, 3_000_000)))


@each_method
def test_real_data(r, method):
    x = datasets.load("mtcars")
    assert_same(cov(x, method=method), r("cov(mtcars, method = method)", method=method))
