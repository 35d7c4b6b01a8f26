"""What speed.py times: each call in R, here, and in the usual Python stand-ins."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import polars as pl
from families import FAMILIES
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import rsvd_compat as rc

HOLDERS = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    # A column at a time, as `read_csv` leaves them; a wide frame is usually a transposed one.
    "pandas": lambda x: (
        pd.DataFrame({f"V{j + 1}": column.copy() for j, column in enumerate(x.T)}, copy=False)
        if len(x) >= x.shape[1]
        else pd.DataFrame(x)
    ),
    "polars": lambda x: pl.DataFrame({f"V{j + 1}": column.copy() for j, column in enumerate(x.T)}),
}
DISCRETE = ("dummies", "totals", "ratings")


@dataclass
class Case:
    group: str
    work: str
    shape: tuple[int, int]
    ours: Callable
    r: str
    data: str = "factors"
    peers: dict[str, Callable] = field(default_factory=dict)
    holders: tuple[str, ...] = tuple(HOLDERS)
    digest: Callable = lambda result: top(result)
    r_digest: str = "top(result)"
    r_setup: str = ""
    prepare: Callable | None = None
    """Makes a first argument for `ours` and the peers, outside the timing."""
    timed_r: str = "openblas"
    floor_columns: int | None = None
    """For a floor of `syrk` plus `gemm`: the columns of the product."""


def make_data(kind, n, p):
    rng = np.random.default_rng([n, p])
    if kind in DISCRETE:
        return FAMILIES[kind](rng, n, p).astype(float)
    x = rng.standard_normal((n, p))
    if kind == "ill-conditioned":
        return (x * np.logspace(0, -5, p)) @ np.linalg.qr(rng.standard_normal((p, p)))[0]
    x += rng.standard_normal((n, 12)) @ (
        rng.standard_normal((12, p)) * np.linspace(1, 0.2, 12)[:, None]
    )
    if kind == "complex":
        return x + 1j * rng.standard_normal((n, p))
    x = x * rng.uniform(0.5, 2, p) + rng.uniform(0, 10, p)
    if kind == "collinear":
        x[:, -1] = x[:, 0] + x[:, 1]
    if kind == "missing":
        x[rng.random((n, p)) < 0.02] = np.nan
    return x


def top(values):
    values = np.asarray(values)
    return values.reshape(len(values), -1)[:40]


def pca_by_hand(x, scale, rank):
    x = x - x.mean(axis=0)
    if scale:
        x /= x.std(axis=0, ddof=1)
    u, d, _ = np.linalg.svd(x, full_matrices=False)
    return u[:, :rank] * d[:rank]


def prcomp_case(group, n, p, scale=True, rank=None, data="factors", **options):
    def by_sklearn(x):
        return PCA(rank).fit_transform(StandardScaler().fit_transform(x) if scale else x)

    # The last component of wide or collinear data is null, and R does not determine it.
    kept = rank or (5 if data in DISCRETE else min(n - 1, p - (data == "collinear")))
    work = "prcomp" + ", scaled" * scale + f", rank {rank}" * bool(rank)
    return Case(
        group,
        work + f", {data}" * (data != "factors"),
        (n, p),
        lambda x: rc.prcomp(x, scale=scale, rank=rank),
        f"prcomp(x, scale. = {str(scale).upper()}, rank. = {rank or 'NULL'})",
        data,
        {"scikit-learn": by_sklearn, "NumPy": lambda x: pca_by_hand(x, scale, rank)},
        digest=lambda fit: np.vstack(
            [fit.sdev[:kept], top(fit.rotation)[:, :kept], top(fit.x)[:, :kept]]
        ),
        r_digest=f"k <- 1:{kept}; with(result, rbind(sdev[k], top(rotation)[, k], top(x)[, k]))",
        floor_columns=rank or min(n, p),
        **options,
    )


def replay_case(n, p, data):
    """Rounding decides these signs, so the R to beat is the one whose arithmetic is followed."""
    case = prcomp_case("replay", n, p, data=data, timed_r="reference")
    case.peers["exact_signs=False"] = lambda x: rc.prcomp(x, scale=True, exact_signs=False)
    return case


def svd_case(n, p, count=None, data="factors", group="svd"):
    k = count or min(n, p)
    return Case(
        group,
        "svd" + f", nu = nv = {count}" * bool(count) + ", complex" * (data == "complex"),
        (n, p),
        lambda x: rc.svd(x, count, count),
        f"svd(x, {k}, {k})",
        data,
        {"NumPy": lambda x: np.linalg.svd(x, full_matrices=False)},
        ("C", "F") if data == "complex" else tuple(HOLDERS),
        lambda s: np.vstack([s.d[:k], top(s.u), top(s.v)]),
        f"with(result, rbind(d[1:{k}], top(u), top(v)))",
        floor_columns=k,
    )


def cor_case(n, p, method="pearson", data="factors"):
    use = "pairwise" if data == "missing" else "everything"
    peers = {"pandas": lambda x: pd.DataFrame(x, copy=False).corr(method)}
    if (method, use) == ("pearson", "everything"):
        peers = {"NumPy": lambda x: np.corrcoef(x, rowvar=False)}
    return Case(
        "around",
        f"cor, {method}, {use}",
        (n, p),
        lambda x: rc.cor(x, use=use, method=method),
        f"cor(x, use = '{use}', method = '{method}')",
        data,
        peers,
    )


def replayed_cor_case(n, p, data):
    case = replace(cor_case(n, p, data=data), group="replay", timed_r="reference")
    use = "pairwise" if data == "missing" else "everything"
    case.peers["exact_signs=False"] = lambda x: rc.cor(x, use=use, exact_signs=False)
    return case


def transform_cases(n, p):
    yield Case(
        "transform",
        "scale",
        (n, p),
        rc.scale,
        "scale(x)",
        peers={"scikit-learn": lambda x: StandardScaler().fit_transform(x)},
    )
    yield Case(
        "transform",
        "predict",
        (n, p),
        rc.predict,
        "predict(fit, x)",
        peers={
            "NumPy": lambda fit, x: (
                (x - np.asarray(fit.center)) / np.asarray(fit.scale) @ np.asarray(fit.rotation)
            )
        },
        digest=lambda scores: top(scores)[:, :5],
        r_digest="top(result)[, 1:5]",
        r_setup="fit <- prcomp(x, scale. = TRUE, retx = FALSE)",
        prepare=lambda x: rc.prcomp(x, scale=True, retx=False),
    )


def around_cases(n, p):
    yield Case("around", "cov", (n, p), rc.cov, "cov(x)", peers={"NumPy": lambda x: np.cov(x.T)})
    yield cor_case(n, p)
    yield cor_case(n, p, data="missing")
    yield cor_case(max(n // 5, 50), p, "spearman")
    yield cor_case(min(n, 3000), min(p, 10), "kendall")
    yield Case(
        "around",
        "princomp, cor",
        (n, p),
        lambda x: rc.princomp(x, cor=True),
        "princomp(x, cor = TRUE)",
        peers={"scikit-learn": lambda x: PCA().fit_transform(StandardScaler().fit_transform(x))},
        digest=lambda fit: top(fit.scores),
        r_digest="top(result$scores)",
    )
    yield Case(
        "around",
        "prcomp by formula",
        (n, p),
        lambda x: rc.prcomp("~ .", x, scale=True),
        "prcomp(~ ., x, scale. = TRUE)",
        peers={"no formula": lambda x: rc.prcomp(x, scale=True)},
        holders=("pandas", "polars"),
        digest=lambda fit: top(fit.x)[:, :4],
        r_digest="top(result$x)[, 1:4]",
        r_setup="x <- as.data.frame(x)",
    )
    yield Case(
        "around",
        "reconstruct, 2 components",
        (n, p),
        lambda fit, _: rc.reconstruct(fit, 2),
        "sweep(tcrossprod(fit$x[, 1:2], fit$rotation[, 1:2]), 2, fit$center, '+')",
        holders=("C", "F"),
        r_setup="fit <- prcomp(x)",
        prepare=rc.prcomp,
    )


def seeded_case(function, count):
    def draw(_):
        rc.set_seed(1)
        return getattr(rc, function)(count)

    call = f"{{ set.seed(1); {function}({count}) }}"
    return Case("around", f"set_seed, {function}({count:,})", (1, 1), draw, call, holders=("C",))


def eigen_case(size):
    return Case(
        "around",
        "eigen, symmetric",
        (size, size),
        lambda a, _: rc.eigen(a),
        "eigen(a)",
        peers={"NumPy": lambda a, _: np.linalg.eigh(a)},
        holders=("C",),
        digest=lambda e: top(e.values),
        r_digest="top(result$values)",
        r_setup="a <- x + t(x)",
        prepare=lambda x: x + x.T,
    )


CASES = [
    *(prcomp_case("tall", *shape) for shape in [(200_000, 10), (2_000_000, 10), (1_000_000, 20)]),
    *(prcomp_case("tall", *shape) for shape in [(500_000, 50), (200_000, 100), (2_000_000, 100)]),
    prcomp_case("tall", 1_000_000, 20, scale=False),
    prcomp_case("tall", 200_000, 100, scale=False),
    prcomp_case("tall", 500_000, 50, data="ill-conditioned"),
    prcomp_case("tall", 500_000, 50, data="collinear"),
    prcomp_case("wide", 100, 50_000),
    prcomp_case("wide", 200, 50_000),
    prcomp_case("wide", 1_000, 20_000, rank=10),
    prcomp_case("broad", 20_000, 1_000),
    prcomp_case("broad", 20_000, 1_000, rank=10),
    prcomp_case("broad", 1_600, 1_500),
    svd_case(200_000, 100),
    svd_case(1_000_000, 20),
    svd_case(100, 200_000),
    svd_case(1_500, 1_500),
    svd_case(1_500, 1_500, count=10),
    svd_case(100_000, 50, data="complex"),
    prcomp_case("small", 50, 4, r_setup="x <- as.data.frame(x)"),
    svd_case(50, 4, group="small"),
    # Either side of each switch between routes.
    *(
        prcomp_case("switch", *shape)
        for shape in [(1_000, 25), (1_000, 26), (4_999, 20), (5_000, 20)]
    ),
    *(
        prcomp_case("switch", *shape)
        for shape in [(1_199, 300), (1_200, 300), (549, 300), (550, 300)]
    ),
    replay_case(160_000, 10, "dummies"),
    replay_case(1_000_000, 20, "totals"),
    replay_case(20_000, 100, "dummies"),
    replay_case(40, 50_000, "totals"),
    replay_case(20, 20_000, "factors"),
    replayed_cor_case(100_000, 30, "factors"),
    replayed_cor_case(3_000, 25, "missing"),
    *transform_cases(1_000_000, 20),
    *transform_cases(200, 50_000),
    *around_cases(500_000, 40),
    *around_cases(50, 4),
    eigen_case(1_000),
    eigen_case(4),
    *(
        seeded_case(name, count)
        for count in (5_000_000, 10)
        for name in ("runif", "rnorm", "sample")
    ),
]
