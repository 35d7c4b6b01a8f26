"""The comparison passes what R determines to be equal, and nothing else."""

import copy

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.linalg
from inputs import DF, D, M, X, Z
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rsvd_compat import datasets, save_rds
from rsvd_compat._model.named import named
from rsvd_compat.testing import assert_matches_r, compare

ARRESTS = datasets.load("USArrests")
# R code, and the matrices that share each component's sign.
RESULTS = {
    "svd(X)": ("u", "v"),
    "svd(t(X), nu = 2)": ("u", "v"),
    "svd(X, nu = 5, nv = 0)": ("u",),
    "svd(X * 1e-300)": ("u", "v"),
    "svd(X * 1e300)": ("u", "v"),
    "svd(Z)": ("u", "v"),
    "prcomp(D, scale. = TRUE)": ("rotation", "x"),
    "prcomp(D, rank. = 2)": ("rotation", "x"),
    "prcomp(t(X))": ("rotation", "x"),
    "summary(prcomp(D))": ("rotation", "x"),
    "p <- prcomp(D); p$x <- p$x[1, , drop = FALSE]; p": ("rotation", "x"),
    "D[2, 1] <- NA; prcomp(~ ., D, na.action = na.exclude)": ("rotation", "x"),
    "princomp(D, cor = TRUE)": ("loadings", "scores"),
    "eigen(cov(X))": ("vectors",),
    "eigen(X[3:5, ])": ("vectors",),
}
each_result = pytest.mark.parametrize("code", RESULTS)


@pytest.fixture
def twins(r):
    def ask(code):
        expected = r(code, X=X, D=D, Z=Z)
        return copy.deepcopy(expected), expected

    return ask


def rotate(matrix, columns, angle=0.7):
    cos, sin = np.cos(angle), np.sin(angle)
    matrix[:, columns] = np.asarray(matrix)[:, columns] @ [[cos, -sin], [sin, cos]]


@each_result
def test_rounding_passes(twins, code):
    actual, expected = twins(code)
    for name in RESULTS[code]:
        actual[name][...] *= 1 + 1e-13
    assert_matches_r(actual, expected)


@each_result
def test_flipped_component_fails_unless_signs_are_ignored(twins, code):
    actual, expected = twins(code)
    for name in RESULTS[code]:
        actual[name][:, 1] *= -1
    exact, ignoring = compare(actual, expected), compare(actual, expected, signs="ignore")
    assert (exact.ok, exact.flipped) == (False, [1])
    assert (ignoring.ok, ignoring.flipped) == (True, [1])


@each_result
@pytest.mark.parametrize("signs", ["exact", "ignore"])
@pytest.mark.parametrize("factor", [1 + 1e-6, -1, np.nan, np.inf], ids=str)
def test_one_wrong_number_in_any_field_fails(twins, code, signs, factor):
    fit, expected = twins(code)
    for name in fit.keys():  # noqa: SIM118
        if isinstance(fit[name], np.ndarray) and fit[name].dtype.kind in "fc":
            actual = copy.deepcopy(fit)
            first = (0,) * fit[name].ndim
            actual[name][first] = fit[name][first].item() * factor
            comparison = compare(actual, expected, signs=signs)
            assert not comparison.ok, name
            assert f"{name}  " in str(comparison)


@pytest.mark.parametrize("code", [code for code, names in RESULTS.items() if len(names) == 2])
def test_one_sign_serves_both_matrices(twins, code):
    actual, expected = twins(code)
    actual[RESULTS[code][1]][:, 0] *= -1
    comparison = compare(actual, expected, signs="ignore")
    assert not comparison.ok
    assert "flipped in only one of" in comparison.causes[0]


@pytest.mark.parametrize("name", ["sdev", "center"])
def test_ignoring_signs_leaves_other_fields_their_own(twins, name):
    actual, expected = twins('prcomp(D)[c("sdev", "center")]')
    assert not compare({**actual, name: -actual[name]}, expected, signs="ignore").ok


def test_complex_component_has_a_phase(twins):
    actual, expected = twins("La.svd(Z)")
    actual.u[:, 2] *= np.exp(0.01j)
    actual.vt[2] *= np.exp(-0.01j)
    assert compare(actual, expected).flipped == [2]
    assert_matches_r(actual, expected, signs="ignore")


def test_misplaced_nan_is_located(r):
    expected = r("scale(cbind(a = c(1, NA, 3, 7), b = 1:4))")
    actual = expected.copy()
    actual[[1, 2], 0] = actual[[2, 1], 0]
    assert "NaN or Inf differs at [1, 'a']" in str(compare(actual, expected))


def test_report_gives_the_largest_error_and_its_place(r):
    expected = r("prcomp(USArrests)")
    actual = copy.deepcopy(expected)
    actual.x["Ohio", "PC3"] += 0.25
    actual.x["Utah", "PC1"] += 0.125
    comparison = compare(actual, expected)
    assert "largest error 0.25 at ['Ohio', 'PC3']" in str(comparison)
    assert "(2 of 200 differ)" in str(comparison)
    assert (bool(comparison), comparison.causes) == (False, [])
    with pytest.raises(AssertionError, match="'Ohio', 'PC3'"):
        assert_matches_r(actual, expected)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("center", lambda old: named(old, ["a", "b", "z"]), "names differ at 2: 'z', R has 'c'"),
        ("rotation", np.asarray, "lacks R's row names"),
        ("x", lambda old: named(old, list("vwxyz"), old.colnames), "has row names"),
        ("x", lambda old: old[:4], "4 x 3, and R's is numeric, 5 x 3"),
        ("x", lambda old: None, "is missing"),
        ("scale", lambda old: np.zeros(1), "and R's is False"),
        ("na_action", lambda old: np.ones(1), "not among R's fields"),
    ],
    ids=["name", "no names", "more names", "shape", "no field", "flag", "more fields"],
)
def test_structure_is_compared(twins, name, value, words):
    actual, expected = twins("prcomp(D)")
    actual[name] = value(actual[name])
    comparison = compare(actual, expected)
    assert not comparison.ok
    assert words in str(comparison)


def test_call_is_not_compared(twins):
    actual, expected = twins("princomp(D)")
    actual.call = "princomp(x = x)"
    assert_matches_r(actual, expected)


@pytest.mark.parametrize(("part", "ok"), [(0.9, True), (1.1, False)])
def test_values_are_held_to_the_promise(part, ok):
    d = np.array([1, 1e-2, 1e-6])
    off = d + part * (1e-10 * d + 1e-12) * [0, 0, 1]
    v = scipy.linalg.helmert(3, full=True).T
    assert compare({"d": off, "v": v}, {"d": d, "v": v}, rtol=1e-10).ok is ok


@pytest.mark.parametrize(
    ("gap", "angle", "ok"),
    [(0.5, 9e-11, True), (0.5, 2e-10, False), (1e-6, 9e-7, True), (1e-6, 2e-6, False)],
)
def test_vector_tolerance_widens_as_the_gap_closes(gap, angle, ok):
    expected = {"d": np.array([1, 1 - gap]), "v": np.eye(2)}
    actual = copy.deepcopy(expected)
    rotate(actual["v"], [0, 1], angle)
    assert compare(actual, expected, rtol=1e-10).ok is ok


@pytest.mark.parametrize("rtol", [1e-9, 1e-2])
def test_no_tolerance_hides_a_flip_of_close_components(rtol):
    expected = {"d": np.array([1, 1 - 1e-9]), "v": np.eye(2)}
    assert compare({**expected, "v": np.diag([1, -1])}, expected, rtol=rtol).flipped == [1]


@pytest.mark.parametrize(("shift", "ok"), [(1e-15, True), (1e-8, False)])
def test_center_near_zero_is_judged_against_the_spread(twins, shift, ok):
    actual, expected = twins("prcomp(sweep(X, 2, colMeans(X)))")
    actual.center += shift
    assert compare(actual, expected).ok is ok


@pytest.mark.parametrize("fit", ["prcomp(y)", "prcomp(y, rank. = 3)", "princomp(y)"])
def test_small_center_is_not_excused_by_a_huge_column(twins, fit):
    actual, expected = twins(f"y <- X %*% diag(c(1e6, 1, 1e-6)); {fit}")
    actual.center[2] *= 1.001
    assert not compare(actual, expected).ok


@pytest.mark.parametrize("cell", [(2, 2), (1, 2)], ids=["variance", "covariance"])
def test_small_covariance_is_not_excused_by_a_huge_one(r, cell):
    x = np.column_stack([X * [1e6, 1, 1e-6], np.full(5, 0.1)])
    actual, expected = np.cov(x.T), r("cov(x)", x=x)
    actual[3, 3] = 1e-34
    assert_matches_r(actual, expected)
    actual[cell] *= 1 + 1e-6
    assert not compare(actual, expected).ok


@pytest.mark.parametrize("scale", [np.nan, np.inf])
def test_nan_or_inf_in_one_field_does_not_excuse_another(scale):
    expected = {"sdev": [1.0], "rotation": [[1.0]], "center": [1.0], "scale": [scale]}
    assert not compare({**expected, "center": [2.0]}, expected).ok


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("p <- prcomp(X); p$sdev <- p$sdev[1]; p", ["rotation", "x"]),
        ("p <- prcomp(X); list(sdev = p$sdev[1], rotation = p$rotation[1:2, ])", ["rotation"]),
        ("s <- svd(X); s$d <- s$d[1]; s", ["u", "v"]),
    ],
    ids=["prcomp", "some rows", "svd"],
)
def test_components_past_the_values_given_are_still_compared(twins, code, names):
    actual, expected = twins(code)
    for name in names:
        rotate(actual[name], [1, 2], 1e-6)
    assert not compare(actual, expected).ok


def test_vectors_with_no_values_get_no_wider_tolerance():
    actual = np.eye(500)
    rotate(actual, [0, 1], 2e-9)
    assert not compare({"v": actual}, {"v": np.eye(500)}).ok


def test_field_named_like_a_component_may_hold_any_matrix():
    assert_matches_r({"v": X * 1e9 * (1 + 1e-13)}, {"v": X * 1e9})


def test_field_added_to_a_fit_is_judged_by_its_own_columns():
    expected = {"v": np.eye(2), "means": np.array([[1e6, 1e-5]])}
    assert not compare({**expected, "means": [[1e6, 1.1e-5]]}, expected).ok


def test_our_result_is_complex_only_where_rs_is(twins):
    actual, expected = twins("eigen(cov(X))")
    actual.values = actual.values + 0j
    assert "is complex of length 3, and R's is numeric" in str(compare(actual, expected))
    assert_matches_r(dict(actual), expected)


TIED = "q <- qr.Q(qr(cbind(X, 1:5))); svd(q %*% diag(c(3, 2, 2, 1)) %*% qr.Q(qr(q[-1, ])))"


def test_tied_components_are_compared_as_a_subspace(twins):
    actual, expected = twins(TIED)
    assert_matches_r(actual, expected, rtol=0)
    rotate(actual.u, [1, 2])
    assert not compare(actual, expected).ok
    rotate(actual.v, [1, 2])
    comparison = compare(actual, expected)
    assert (comparison.ok, comparison.flipped) == (True, [])
    assert "not determined by R: tied components 1, 2" in str(comparison)


def test_tied_components_must_stay_in_their_subspace(twins):
    actual, expected = twins(TIED)
    for matrix in actual.u, actual.v:
        rotate(matrix, [2, 3], 1e-6)
    assert not compare(actual, expected).ok


CROSS = np.kron([[1.0], [-1.0]], np.diag([3, 2, 2, 1]))


@pytest.mark.parametrize(
    ("direction", "ok"),
    [([0, 0.6, 0.8, 0], True), ([0, 0, 0, 1], False), ([0, 2, 0, 0], False)],
    ids=["in the tie", "another component", "too long"],
)
def test_scores_of_a_tie_that_rank_cuts_must_have_its_variance(r, direction, ok):
    expected = r("prcomp(x, rank. = 2)", x=CROSS)
    scores = np.column_stack([expected.x[:, 0], CROSS @ direction])
    assert compare({"x": scores}, expected).ok is ok


def test_library_with_fewer_components_is_judged_by_the_whole_spectrum(r):
    pca = PCA(2, svd_solver="full").fit(CROSS)
    pca.components_[1] = [0, 0.6, 0.8, 0]
    comparison = compare(pca, r("prcomp(x)", x=CROSS), signs="ignore")
    assert comparison.ok
    assert "rotation past the first 2 of 4" in str(comparison).splitlines()[0]


def test_repeated_eigenvector_is_not_a_subspace(twins):
    actual, expected = twins("eigen(rbind(c(1, 1), c(0, 1)))")
    assert_matches_r(actual, expected)
    actual.vectors[:, 1] = [0, 1]
    assert not compare(actual, expected).ok


def test_tied_eigenvectors_need_not_be_orthogonal(twins):
    actual, expected = twins("eigen(rbind(c(2, 0, 1), c(0, 2, 1), c(0, 0, 1))[3:1, 3:1] + 0)")
    expected.vectors[:, 1] = expected.vectors[:, :2] @ [0.6, 0.8]
    assert_matches_r(actual, expected)
    actual.vectors[:, 1] = actual.vectors[:, 0]
    assert not compare(actual, expected).ok


def test_null_components_need_only_be_orthonormal(twins):
    actual, expected = twins("svd(X, nu = 5)")
    rotate(actual.u, [3, 4])
    comparison = compare(actual, expected)
    assert comparison.ok
    assert "not determined by R: null components 3, 4" in str(comparison)
    actual.u[:, 4] = actual.u[:, 0]
    assert "not orthonormal" in str(compare(actual, expected))


def test_null_scores_must_be_small(twins):
    actual, expected = twins("prcomp(t(X))")
    actual.x[:, 2] = 1e-15
    assert_matches_r(actual, expected)
    actual.x[:, 2] = 1e-6
    assert not compare(actual, expected).ok


@pytest.mark.parametrize("nothing", [None, {}, [], np.zeros((0, 3)), {"a": []}], ids=repr)
def test_comparing_nothing_fails(nothing):
    comparison = compare(nothing, nothing)
    assert not comparison.ok
    assert "Nothing was compared" in str(comparison)


@pytest.mark.parametrize("fields", [{}, {"loadings": X}], ids=["no field", "wrong field"])
def test_dict_with_none_of_the_fields_fails(twins, fields):
    assert not compare(fields, twins("prcomp(D)")[1]).ok


def test_dict_may_hold_some_fields(twins):
    actual, expected = twins("prcomp(D)")
    comparison = compare({"sdev": list(actual.sdev), "x": actual.x.to_pandas()}, expected)
    assert comparison.ok
    assert "not compared: rotation, center, scale" in str(comparison)


def test_none_stands_for_a_field_that_r_lacks(twins):
    actual, expected = twins("svd(X, nu = 0)")
    assert_matches_r({**actual, "u": None}, expected)
    assert "is None, and R's is numeric" in str(compare({**actual, "v": None}, expected))


def test_misspelt_field_in_the_r_code_fails(twins):
    actual, picked = twins("prcomp(D)")[0], "p <- prcomp(D); list(sdev = p$sdev, x = p$scores)"
    assert "and R's is None" in str(compare(actual, twins(picked)[1]))


def test_list_made_in_the_r_code_is_compared_whole(twins):
    actual, expected = twins("list(v = svd(X)$v, total = sum(X))")
    assert "is missing" in str(compare({"v": actual["v"]}, expected))


@pytest.mark.parametrize("svd", [np.linalg.svd, scipy.linalg.svd], ids=["numpy", "scipy"])
@pytest.mark.parametrize("full", [False, True], ids=["thin", "full"])
@pytest.mark.parametrize("x", [X, X.T, Z], ids=["tall", "wide", "complex"])
def test_library_svd(r, svd, full, x):
    assert_matches_r(svd(x, full_matrices=full), r("svd(x)", x=x), signs="ignore")
    assert not compare(svd(x + 1, full_matrices=full), r("svd(x)", x=x), signs="ignore").ok


@pytest.mark.parametrize("count", [None, 2])
def test_scikit_learn_pca(r, count):
    pca = PCA(count, svd_solver="full")
    assert_matches_r(pca.fit(ARRESTS), r("prcomp(USArrests)"), signs="ignore")
    by_hand = (ARRESTS - ARRESTS.mean()) / ARRESTS.std()
    assert_matches_r(pca.fit(by_hand), r("prcomp(USArrests, scale. = TRUE)"), signs="ignore")
    centring = make_pipeline(StandardScaler(with_std=False), pca).fit(ARRESTS)
    assert_matches_r(centring, r("prcomp(USArrests)"), signs="ignore")


@pytest.mark.parametrize(
    ("code", "right", "wrong"),
    [
        ("0.5", 0.5, 0.6),
        ("TRUE", True, False),
        ('"a"', "a", "b"),
        ('c("a", NA)', ["a", None], ["a", "None"]),
        ("c(1, NA, Inf)", [1, None, np.inf], [1, None, -np.inf]),
        ("c(1, NA)", np.ma.array([1, 2], mask=[0, 1]), [1, 2]),
        ("c(2, NA)", np.array([2, None]), np.array([None, 2])),
        ("c(a = 1, b = 2)", pd.Series({"a": 1, "b": 2}), pd.Series({"a": 1, "c": 2})),
        ("c(1e6, 1e-3)", [1e6, 1e-3], [1e6, 2e-3]),
        ("cbind(1e6, 1e-5)", [[1e6, 1e-5]], [[1e6, 1.1e-5]]),
        ("1:2", np.array([1, 2], object), [[1], [2]]),
        ("factor(c('u', 'v'))", ["u", "v"], ["v", "u"]),
        ("as.matrix(D)", D, D.rename(columns=str.upper)),
        ("D", X, M[::-1]),
        ("D", pl.from_pandas(D), pl.from_pandas(D + 1)),
        ("DF", DF, DF.assign(s=list("abcdx"))),
        ("DF", DF, DF.iloc[:, ::-1]),
        ("list(1, 'a')", [1, "a"], [1]),
        ("list(a = 1, b = list(c = 2:3))", {"a": 1, "b": {"c": [2, 3]}}, {"a": 1}),
        ("list(a.b = 1, a_b = 2)", {"a.b": 1, "a_b": 2}, {"a.b": 3, "a_b": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_plain_values(r, code, right, wrong):
    expected = r(code, D=D, DF=DF)
    assert_matches_r(right, expected)
    assert not compare(wrong, expected).ok


def test_scaling_attributes_are_compared(twins):
    actual, expected = twins("scale(D)")
    actual.scaled_scale = actual.scaled_scale * 2
    assert "scaled_scale   DIFFERS" in str(compare(actual, expected))


@pytest.mark.parametrize("as_path", [str, lambda path: path], ids=["str", "Path"])
def test_expected_may_be_a_file(twins, tmp_path, as_path):
    actual, expected = twins("svd(X)")
    save_rds(expected, tmp_path / "s.rds")
    assert_matches_r(actual, as_path(tmp_path / "s.rds"))


@pytest.mark.parametrize(
    ("actual", "options", "error", "words"),
    [
        (1, {"signs": "abs"}, ValueError, "signs must be"),
        (1, {"rtol": np.nan}, ValueError, "rtol must be"),
        (PCA(), {}, TypeError, "not been fitted"),
        (TruncatedSVD(1).fit(X), {}, TypeError, "no counterpart for a TruncatedSVD"),
        (object(), {}, TypeError, "no counterpart"),
    ],
    ids=["signs", "rtol", "unfitted", "not a PCA", "object"],
)
def test_bad_arguments(actual, options, error, words):
    with pytest.raises(error, match=words):
        compare(actual, 1, **options)
