"""Another algorithm's correct answer passes, and every single corruption of it fails.

R draws the data from a seed. The tolerances here are those of docs/parity.md, worked out afresh.
"""

import copy

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.stats

from rsvd_compat.testing import align_signs, assert_matches_r, compare

RTOL, WIDEST = 1e-9, 1e-3
# Corruptions are this many times the stated tolerance.
ABOVE = 2
SEEDS = [1]

DRAW = "n <- 12; z <- matrix(rnorm(n * 4), n) %*% (diag(4) + matrix(runif(16), 4) / 2)"
DATA = {
    "normal": "z",
    "tiny": "z * 1e-100",
    "huge": "z * 1e100",
    "units falling": "z %*% diag(10^c(6, 3, 0, -3))",
    "units rising": "z %*% diag(10^c(-3, 0, 3, 6))",
    "one huge unit": "z %*% diag(sample(c(1e9, 1, 1, 1)))",
    "far from zero": "z + 1e4",
    "counts": "matrix(rpois(n * 4, 3 * exp(z / 2)) + 0, n)",
    "ratings": "pmin(pmax(round(z + 3), 1), 5)",
    "dummies": "cbind(z[, 1], diag(3)[sample(rep(1:3, c(2, 4, 6))), ])",
    "total": "cbind(z[, 1:3], rowSums(z[, 1:3]))",
    "wide": "t(z[1:6, ])",
}
# R code, its values, the power of them that it computes, and its matrices with loadings first.
FITS = {
    "svd(x)": ("d", 1, "v", "u"),
    "prcomp(x)": ("sdev", 1, "rotation", "x"),
    "prcomp(x, scale. = TRUE)": ("sdev", 1, "rotation", "x"),
    "princomp(x)": ("sdev", 2, "loadings", "scores"),
    "eigen(cov(x))": ("values", 1, "vectors"),
}


def jacobi_svd(x):
    """One-sided Jacobi rotations, which share no step with R's method."""
    if len(x) < x.shape[1]:
        v, d, u = jacobi_svd(x.T)
        return u, d, v
    d, u, v, work, _, info = scipy.linalg.lapack.dgejsv(x, joba=0, jobr=0, jobp=0)
    assert info == 0
    return u, d * (work[0] / work[1]), v


def port(code, x):
    if code == "svd(x)":
        return dict(zip("udv", jacobi_svd(x), strict=True))
    n, center, fit = len(x), x.mean(axis=0), {}
    z = x - center
    if "scale" in code:
        fit["scale"] = x.std(axis=0, ddof=1)
        z /= fit["scale"]
    _, d, v = jacobi_svd(z)
    if code.startswith("eigen"):
        return {"values": d**2 / (n - 1), "vectors": v}
    if code.startswith("princomp"):
        return {"sdev": d / np.sqrt(n), "loadings": v, "scores": z @ v, "center": center}
    return fit | {"sdev": d / np.sqrt(n - 1), "rotation": v, "x": z @ v, "center": center}


def moved(result, name, place, step):
    wrong = copy.deepcopy(result)
    wrong[name][place] += ABOVE * step
    return wrong


def corruptions_of_fit(fit, x, code, rank, rng):
    field, power, *matrices = FITS[code]
    values = fit[field] ** power
    top = values[0]
    for j, value in enumerate(values):
        step = RTOL * value + min(RTOL / 100 * top, WIDEST * value if j < rank else np.inf)
        yield f"{field}[{j}]", moved(fit, field, j, (value + step) ** (1 / power) - fit[field][j])
    for j in range(rank):
        gap = np.abs(np.append(np.delete(values, j), 0) - values[j]).min()
        turn = np.clip(RTOL / 100 * top / gap, RTOL, WIDEST)
        for name in matrices:
            step, column = turn, fit[name][:, j]
            if name in ("x", "scores"):
                size = np.abs(column).max()
                step = turn * size + min(RTOL / 100 * np.abs(fit[name]).max(), WIDEST * size)
                step += np.spacing(np.abs(fit["center"] / fit.get("scale", 1))).sum()
            i = rng.integers(len(column))
            yield f"{name}[{i}, {j}]", moved(fit, name, (i, j), step * rng.choice([-1, 1]))
        flipped = {
            name: fit[name] * np.where(np.arange(len(values)) == j, -1, 1) for name in matrices
        }
        yield f"sign {j}", fit | flipped
    for name in {"center", "scale"} & fit.keys():
        j = rng.integers(x.shape[1]) if name == "center" else 0
        spread = x[:, j].std() * (name == "center")
        yield f"{name}[{j}]", moved(fit, name, j, RTOL * abs(fit[name][j]) + RTOL / 100 * spread)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (code, kind)
        for code in FITS
        for kind in DATA
        if kind != "wide" or not code.startswith(("princomp", "eigen"))
    ],
)
def test_decomposition(r, code, kind, seed):
    drawn = r(f"set.seed({seed}); {DRAW}; x <- {DATA[kind]}; list(x = x, fit = {code})")
    x, expected = np.asarray(drawn["x"]), drawn["fit"]
    right = port(code, x)
    field, power, *_ = FITS[code]
    if "unit" in kind and (power == 2 or field == "values"):
        # Squaring can cost R its small components. The right answer then is not R's, and must fail.
        lost = np.abs(np.asarray(expected[field]) / right[field] - 1).max()
        comparison = compare(right, expected, signs="ignore")
        if lost > ABOVE * RTOL and not comparison.ok:
            assert "R's own small components may be the inaccurate ones" in str(comparison)
            return
    assert_matches_r(right, expected, signs="ignore")

    count = min(x.shape)
    is_deficient = kind == "total" or (kind in ("dummies", "wide") and code != "svd(x)")
    rank = count - is_deficient
    right = align_signs(right, expected)
    comparison = compare(right, expected, signs=range(rank, count))
    assert comparison.ok, comparison
    undetermined = [part for part in comparison.unchecked if "not determined" in part]
    null = f"not determined by R: null component {rank} (counting from 0)"
    assert undetermined == [null] * is_deficient

    corrupted = corruptions_of_fit(right, x, code, rank, np.random.default_rng(seed))
    free = range(rank, count)
    assert [what for what, wrong in corrupted if compare(wrong, expected, signs=free).ok] == []


TABLE = """
set.seed({seed}); n <- 30
d <- data.frame(id = sprintf("g%02d", sample(n)), w = rnorm(n), count = rpois(n, 2e9) + 0)
d$group <- factor(sample(rep(c("lo", "mid", "hi"), n / 3)), c("lo", "mid", "hi"))
d$y <- (3 + 2 * d$w + rnorm(n)) * {scale}
d$z <- runif(n, 0, 35)
# A row with a term of its own has a residual that is all rounding error.
d$own <- seq_len(n) == 1
fit <- lm(y ~ w + own, d)
list(data = d, table = data.frame(
  d[c("id", "group", "count")], rank = as.integer(rank(d$y)), high = d$y > mean(d$y),
  day = as.Date("2024-01-01") + seq_len(n), p = 2 * pnorm(-d$z), share = d$z / sum(d$z),
  residual = unname(resid(fit)), standard = as.vector(scale(d$y)), change = d$y - d$y[2],
  amount = ifelse(d$w > 1, NA, exp(5 * d$w) * {scale})
))
"""


def ported_table(d, scale):
    design = np.column_stack([np.ones(len(d)), d.w, d.own])
    return d[["id", "group"]].assign(
        count=d["count"].astype("int64"),
        rank=d.y.rank().astype(int),
        high=d.y > d.y.mean(),
        day=pd.date_range("2024-01-02", periods=len(d)),
        p=scipy.stats.chi2.sf(d.z**2, 1),
        share=d.z / d.z.sum(),
        residual=d.y - design @ np.linalg.solve(design.T @ design, design.T @ d.y),
        standard=scipy.stats.zscore(d.y, ddof=1),
        change=d.y - d.y[1],
        amount=(np.exp(d.w) ** 5 * scale).where(d.w <= 1),
    )


def corruptions_of_table(table, rng):
    for name, column in table.items():
        rows = [rng.choice(np.flatnonzero(column.notna()))]
        if column.dtype == float:
            rows += [column.abs().idxmin(), column.abs().idxmax()]
            floor = column.abs().max() / 100 * (column.min() < 0 < column.max())
            changed = column + ABOVE * RTOL * (column.abs() + floor + 1e-300)
            yield f"{name} negated", table.assign(**{name: -column})
        elif name == "group":
            changed = column.map({"lo": "mid", "mid": "hi", "hi": "lo"}).astype(column.dtype)
        elif name == "id":
            changed = column.str.upper()
        elif name == "high":
            changed = ~column
        else:
            changed = column + (pd.Timedelta(seconds=1) if name == "day" else 1)
        for row in rows:
            yield f"{name}[{row}]", table.assign(**{name: column.mask(table.index == row, changed)})
        yield f"{name} NA", table.assign(**{name: column.mask(table.index == rows[0])})
        if name != "id":
            yield f"{name} dropped", table.drop(columns=name)
    row = rng.integers(len(table))
    yield "row dropped", table.drop(index=row)
    yield "row repeated", pd.concat([table, table.iloc[[row]]])
    yield "row for another", table.iloc[[1, *range(1, len(table))]]
    yield "NA filled", table.fillna({"amount": 0})
    yield "levels", table.assign(group=table.group.cat.reorder_categories(["hi", "mid", "lo"]))
    yield "column added", table.assign(more=1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("key", [None, "id"])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
def test_table(r, scale, key, seed):
    drawn = r(TABLE.format(seed=seed, scale=scale))
    right, expected = ported_table(drawn["data"], scale), drawn["table"]
    assert_matches_r(right, expected, key=key)
    assert compare(right[::-1], expected, key=key).ok is bool(key)
    corrupted = corruptions_of_table(right, np.random.default_rng(seed))
    assert [what for what, wrong in corrupted if compare(wrong, expected, key=key).ok] == []


def residuals(x):
    design = np.column_stack([np.ones(len(x)), x[:, 0]])
    design /= np.abs(design).max(axis=0)
    return x[:, 1:] - design @ np.linalg.lstsq(design, x[:, 1:], rcond=None)[0]


PLAIN = {
    "cov(x)": lambda x: np.cov(x.T),
    "cor(x)": lambda x: np.corrcoef(x.T),
    "sweep(x, 2, colMeans(x))": lambda x: x - x.mean(axis=0),
    "prcomp(x)$x": lambda x: port("prcomp(x)", x)["x"],
    "prcomp(x, scale. = TRUE)$rotation": lambda x: port("prcomp(x, scale)", x)["rotation"],
    "resid(lm(x[, -1] ~ x[, 1]))": residuals,
    "apply(x, 2, var)": lambda x: x.var(axis=0, ddof=1),
    "as.matrix(dist(x))": lambda x: np.linalg.norm(x[:, None] - x, axis=2),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["normal", "tiny", "units falling", "counts", "total"])
@pytest.mark.parametrize("code", PLAIN)
def test_vector_or_matrix(r, code, kind, seed):
    drawn = r(f"set.seed({seed}); {DRAW}; x <- {DATA[kind]}; list(x = x, value = {code})")
    right, expected = PLAIN[code](np.asarray(drawn["x"])), drawn["value"]
    if "prcomp" in code:
        right = align_signs(right, expected)
    assert_matches_r(right, expected)

    sizes = np.abs(right)
    floor = sizes.max(axis=0) / 100 * (right < 0).any()
    if code.startswith("co"):
        floor = np.sqrt(np.outer(*[np.sqrt(right.diagonal())] * 2)) ** 2 / 100
    elif code == "prcomp(x)$x" and kind == "total":
        floor[-1] = sizes.max() / 1e4
    steps = np.maximum(RTOL * (sizes + floor), np.finfo(float).tiny)
    rng = np.random.default_rng(seed)
    for cell in sizes.argmin(), sizes.argmax(), *rng.integers(right.size, size=4):
        wrong = right.copy()
        wrong.flat[cell] += ABOVE * steps.flat[cell]
        assert not compare(wrong, expected).ok, np.unravel_index(cell, right.shape)
