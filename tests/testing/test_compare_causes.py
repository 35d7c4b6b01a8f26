"""Each usual mistake in a port is named, and is never named wrongly; `align_signs` undoes one."""

import copy

import numpy as np
import pytest
from inputs import X, Z
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rsvd_compat import RError, datasets, prcomp, predict
from rsvd_compat.testing import align_signs, assert_matches_r, compare

FRAME = datasets.load("USArrests")
RAW = FRAME.to_numpy(float)
CENTRED = RAW - RAW.mean(axis=0)
SD = RAW.std(axis=0, ddof=1)
SCALED = CENTRED / SD
SHUFFLE = np.random.default_rng(1).permutation(len(RAW))

PLAIN, STANDARD = "prcomp(USArrests)", "prcomp(USArrests, scale. = TRUE)"
DIVISOR, VARIANCES = "divisor n for n - 1", "variances for standard deviations"
COMPONENTS, ROWS = "components in another order", "rows in another order"


def by_svd(x, divisor=49):
    _, d, vh = np.linalg.svd(x, full_matrices=False)
    return {"sdev": d / np.sqrt(divisor), "rotation": vh.T, "x": x @ vh.T}


def by_eigh(x, **options):
    variances, vectors = np.linalg.eigh(np.cov(x.T, **options))
    return {"sdev": variances, "rotation": vectors}


def with_vh(x):
    return dict(zip("udv", np.linalg.svd(x, full_matrices=False), strict=True))


MISTAKES = {
    "vh for v": (with_vh(RAW), "svd(USArrests)", ["v transposed"]),
    "vh for v, wide": (with_vh(RAW.T), "svd(t(USArrests))", ["v transposed"]),
    "vh for v, complex": (with_vh(Z), "svd(Z)", ["v transposed"]),
    "components_ for rotation": (
        {"rotation": by_svd(CENTRED)["rotation"].T},
        PLAIN,
        ["rotation transposed"],
    ),
    "bare vh": (with_vh(RAW)["v"], "svd(USArrests)$v", ["value transposed"]),
    "divisor": (by_svd(CENTRED, 50), PLAIN, [DIVISOR]),
    "divisor, n unknown": (by_svd(CENTRED, 50)["sdev"], f"{PLAIN}$sdev", [DIVISOR]),
    "divisor in cov": (np.cov(RAW.T, bias=True), "cov(USArrests)", [DIVISOR]),
    "divisor in scale": (StandardScaler().fit_transform(RAW), "scale(USArrests)", [DIVISOR]),
    "StandardScaler": (make_pipeline(StandardScaler(), PCA()).fit(RAW), STANDARD, [DIVISOR]),
    "princomp's divisor": (PCA().fit(RAW), "princomp(USArrests)", ["divisor n - 1 for n"]),
    "no divisor": (by_svd(CENTRED, 1), PLAIN, ["singular values for standard deviations"]),
    "variances": ({"sdev": by_svd(SCALED)["sdev"] ** 2}, STANDARD, [VARIANCES]),
    "roots": (by_svd(SCALED)["sdev"], "eigen(cor(USArrests))$values", ["standard deviations for"]),
    "eigh": (by_eigh(RAW), PLAIN, [COMPONENTS, VARIANCES]),
    "eigh, biased": (by_eigh(RAW, bias=True), PLAIN, [COMPONENTS, VARIANCES, DIVISOR]),
    "eigvalsh": (
        {"values": np.linalg.eigvalsh(np.cov(RAW.T))},
        "eigen(cov(USArrests))",
        [COMPONENTS],
    ),
    "shuffled rows": (by_svd(CENTRED[SHUFFLE]), PLAIN, [ROWS]),
    "shuffled variables": (by_svd(CENTRED[:, ::-1]), PLAIN, [ROWS]),
    "sorted frame": (FRAME.sort_values("Murder"), "USArrests", [ROWS]),
    "not centred": (by_svd(RAW), PLAIN, ["not centred"]),
    "not centred, but scaled": (by_svd(RAW / SD), STANDARD, ["not centred"]),
    "center of False": ({"center": False}, PLAIN, ["not centred"]),
    "not scaled": (by_svd(CENTRED), STANDARD, ["not scaled"]),
    "not scaled, PCA": (PCA(2, svd_solver="full").fit(RAW), STANDARD, ["not scaled"]),
    "neither": (by_svd(RAW), STANDARD, ["not centred", "not scaled"]),
    "centred": (PCA().fit(RAW), "prcomp(USArrests, center = FALSE)", ["centred, and R's"]),
    "svd not centred": (np.linalg.svd(RAW / SD), "svd(scale(USArrests))", ["not centred"]),
    "svd not scaled": (np.linalg.svd(CENTRED), "svd(scale(USArrests))", ["not scaled"]),
    "matrix not centred": (RAW, "scale(USArrests, scale = FALSE)", ["not centred"]),
    "matrix not scaled": (CENTRED, "scale(USArrests)", ["not scaled"]),
}


def ask(r, code):
    return r(code, Z=Z)


@pytest.mark.parametrize(("actual", "code", "causes"), MISTAKES.values(), ids=MISTAKES)
def test_mistake_is_named_and_nothing_else(r, actual, code, causes):
    comparison = compare(actual, ask(r, code), signs="ignore")
    assert not comparison.ok
    assert len(comparison.causes) == len(causes), comparison
    assert all(map(str.startswith, comparison.causes, causes)), comparison
    assert "does not explain" not in str(comparison)


def test_difference_beside_a_known_mistake_is_still_reported(r):
    actual = by_svd(CENTRED, 50)
    actual["x"][3, 1] += 1e-3
    comparison = compare(actual, r(PLAIN), signs="ignore")
    assert comparison.causes[0].startswith(DIVISOR)
    assert "That does not explain: x" in str(comparison)


def test_cause_that_cannot_be_undone_claims_nothing_more(r):
    assert "That may hide other differences" in str(compare(by_svd(RAW), r(PLAIN)))


def test_complex_fit_that_r_leaves_without_a_center_is_a_listed_difference(r):
    comparison = compare(prcomp(Z), ask(r, "prcomp(Z)"))
    assert not comparison.ok
    assert [cause.partition(":")[0] for cause in comparison.causes] == [
        "a listed difference from R in center"
    ]
    assert "Nothing else differs" in str(comparison)
    assert compare(prcomp(Z), ask(r, "prcomp(Z, center = FALSE)")).causes == []


@pytest.mark.parametrize(
    "actual",
    [
        by_svd(CENTRED * 1.01),
        by_svd(CENTRED, 48),
        by_svd(np.log(RAW) - np.log(RAW).mean(axis=0)),
        by_svd(CENTRED + np.random.default_rng(2).normal(size=RAW.shape) * 1e-4),
        by_svd(CENTRED[1:]),
    ],
    ids=["factor", "divisor n - 2", "other data", "noise", "a row short"],
)
def test_other_differences_get_no_cause(r, actual):
    comparison = compare(actual, r(PLAIN), signs="ignore")
    assert (comparison.ok, comparison.causes) == (False, [])


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("svd(X)", ["u", "v"]),
        ("svd(Z)", ["u", "v"]),
        (STANDARD, ["rotation", "x"]),
        ("princomp(USArrests)", ["loadings", "scores"]),
        ("eigen(cov(X))", ["vectors"]),
    ],
)
def test_align_signs_gives_a_copy_with_the_signs(r, code, names):
    reference = r(code, X=X, Z=Z)
    flipped = copy.deepcopy(reference)
    for name in names:
        flipped[name][:, 1] *= 1j if "Z" in code else -1
    aligned = align_signs(flipped, reference)
    assert_matches_r(aligned, reference)
    assert compare(flipped, reference).flipped == [1]
    for name in flipped.keys():  # noqa: SIM118
        assert type(aligned[name]) is type(reference[name])
        assert not np.shares_memory(np.asarray(aligned[name]), np.asarray(flipped[name]))


@pytest.mark.parametrize(
    ("result", "code"),
    [
        (np.linalg.svd(-Z), "svd(-Z)"),
        (dict(zip(["u", "d", "vt"], np.linalg.svd(Z, full_matrices=False), strict=True)), "svd(Z)"),
        (PCA().fit(RAW), PLAIN),
        (by_svd(CENTRED[::-1])["rotation"] * [1, -1, 1, -1], f"{PLAIN}$rotation"),
    ],
    ids=["numpy", "vt", "scikit-learn", "matrix"],
)
def test_align_signs_of_other_libraries(r, result, code):
    reference = ask(r, code)
    for name in ("u", "v") if "Z" in code else ():
        reference[name] *= [1j, -1, 1]
    aligned = align_signs(result, reference)
    assert type(aligned) is type(result)
    assert compare(result, reference).flipped
    assert_matches_r(aligned, reference)


def test_align_signs_to_a_published_table(r):
    fit = r(STANDARD)
    table = (fit.rotation[::-1, :2] * [1, -1]).round(2).to_pandas()
    aligned = align_signs(fit, table)
    assert compare(aligned, fit).flipped == [1]
    assert_matches_r(predict(aligned, FRAME), aligned.x)


def test_align_signs_needs_common_rows(r):
    with pytest.raises(RError, match="no matrix of components with the same rows"):
        align_signs(r(STANDARD), np.eye(3))
