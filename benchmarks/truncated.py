"""Time the first k components beside other truncated solvers, and show how accurate each is."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import scanpy
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import StandardScaler

from rsvd_compat import RSignWarning, prcomp, svd
from rsvd_compat._numerics.sources.threads import worker_count
from rsvd_compat._numerics.svd.lanczos.products import Products


def counts(rng, n, p, density=0.05):
    """Log counts of cells of 30 types, in which a fifth of the genes differ."""
    rates = rng.lognormal(0, 1.3, p) * rng.lognormal(0, 1, (30, p)) ** (rng.random((30, p)) < 0.2)
    for _ in range(20):
        rates *= density / -np.expm1(-rates).mean()

    def cells(count):
        means = rates[rng.integers(30, size=count)] * rng.lognormal(-0.08, 0.4, (count, 1))
        return sparse.csr_array(np.log1p(rng.poisson(means)))

    return sparse.vstack([cells(min(1000, n - i)) for i in range(0, n, 1000)], "csr")


def words(rng, n, p):
    """Documents of 100 words, whose frequencies follow Zipf's law in each of 50 topics."""
    ranks = (p ** rng.random((n, 100))).astype(int) - 1
    columns = (ranks + rng.integers(p, size=50)[rng.integers(50, size=(n, 1))] * (ranks > 30)) % p
    places = np.repeat(np.arange(n), 100).astype("i4"), columns.ravel().astype("i4")
    return sparse.csr_array((np.ones(100 * n), places), (n, p))


def factors(rng, n, p):
    """Noise and 40 factors, each a tenth weaker than the last."""
    x = (rng.standard_normal((n, 40)) * 0.9 ** np.arange(40)) @ rng.standard_normal((40, p))
    for row in x:
        row += rng.standard_normal(p)
    return x


def genotypes(rng, n, p):
    """People of 26 populations, as int8."""
    drift = rng.normal(size=(26, p)) * np.geomspace(0.08, 0.02, 26)[:, None]
    frequencies = (rng.uniform(0.05, 0.5, p) + drift).clip(0.02, 0.98)[rng.integers(26, size=n)]
    return np.array(
        [(rng.random((2, p), "f4") < row).sum(axis=0, dtype="i1") for row in frequencies]
    )


DATA = {
    "counts": counts,
    "factors": factors,
    "genotypes": genotypes,
    "words": words,
    "counts, 20% filled": partial(counts, density=0.2),
    "noise": lambda rng, n, p: rng.standard_normal((n, p)),
    "sparse noise": lambda rng, n, p: sparse.random_array((n, p), density=0.01, rng=rng).tocsr(),
    "random walks": lambda rng, n, p: rng.standard_normal((n, p)).cumsum(axis=1),
}


class Case(NamedTuple):
    group: str
    data: str
    shape: tuple[int, int]
    work: str
    k: int

    def __str__(self):
        return "{}, {:,} x {:,}, {}, k = {}".format(self.data, *self.shape, self.work, self.k)


CASES = [
    Case("main", "counts", (30_000, 15_000), "centred", 10),
    Case("main", "counts", (30_000, 15_000), "centred", 50),
    Case("main", "counts", (30_000, 2_000), "centred", 50),
    Case("main", "counts", (30_000, 2_000), "scaled", 50),
    Case("main", "counts", (300_000, 2_000), "centred", 50),
    Case("main", "factors", (4_000, 4_000), "svd", 10),
    Case("main", "factors", (12_000, 3_000), "svd", 20),
    Case("main", "genotypes", (2_500, 100_000), "centred", 10),
    Case("main", "factors", (20_000, 1_000), "scaled", 10),
    Case("other", "words", (50_000, 30_000), "svd", 20),
    Case("other", "counts, 20% filled", (3_000, 12_000), "centred", 20),
    Case("other", "sparse noise", (20_000, 10_000), "centred", 10),
    Case("other", "noise", (3_000, 3_000), "centred", 10),
    Case("other", "random walks", (2_000, 10_000), "centred", 5),
    Case("large", "counts", (300_000, 15_000), "centred", 10),
    Case("large", "factors", (13_000, 13_000), "svd", 10),
]


def ours(x, work, k):
    if work == "svd":
        return svd(x, k, k, truncated=True).v
    return np.asarray(prcomp(x, scale=work == "scaled", rank=k, truncated=True).rotation)


def scaled(x, work):
    scaler = StandardScaler(with_mean=not sparse.issparse(x))
    return scaler.fit_transform(x) if work == "scaled" else x


def by_scipy(solver, x, work, k):
    a = x = scaled(x, work).astype(float, copy=False)
    if work != "svd":
        means, transpose = x.T @ np.full(x.shape[0], 1 / x.shape[0]), x.T
        a = LinearOperator(
            x.shape,
            matvec=(times := lambda v: x @ v - means @ v),
            rmatvec=(adjoint := lambda u: transpose @ u - np.multiply.outer(means, u.sum(axis=0))),
            matmat=times,
            rmatmat=adjoint,
            dtype=float,
        )
    # PROPACK does not restart, and by default gives up after 10 k steps.
    steps = {"maxiter": 300 + 10 * k} if solver == "propack" else {}
    return svds(a, k, solver=solver, rng=0, **steps)[2][::-1].T


def by_sklearn(x, work, k):
    model = (TruncatedSVD if work == "svd" else PCA)(k, random_state=0)
    model.fit_transform(scaled(x, work))
    return model.components_.T


def by_scanpy(x, work, k):
    x = scaled(x, work)
    return scanpy.pp.pca(x, k, zero_center=work != "svd", return_info=True)[1].T


IN_R = ["irlba", "RSpectra"]
IN_PYTHON = {
    "ARPACK": partial(by_scipy, "arpack"),
    "PROPACK": partial(by_scipy, "propack"),
    "scikit-learn": by_sklearn,
    "scanpy": by_scanpy,
}


def timed(call, budget):
    """The best time of the calls that start within the budget, and the answer."""
    time.sleep(0.2)  # An idle OpenBLAS thread spins for a while.
    times = []
    while not times or sum(times) < budget:
        started = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - started)
    return min(times), answer


def write_for_r(x, folder):
    if sparse.issparse(x):
        x = x.tocsc()
        x.indices.astype("i4").tofile(folder / "i")
        x.indptr.astype("i4").tofile(folder / "p")
    np.ascontiguousarray(x.data if sparse.issparse(x) else x.T, float).tofile(folder / "x")


def in_r(rscript, folder, method, case, budget):
    values = [folder, method, case.work, *case.shape, case.k, budget]
    subprocess.run([rscript, Path(__file__).with_suffix(".R"), *map(str, values)], check=True)
    answer = np.fromfile(folder / "answer")
    return answer[0], answer[1:].reshape(case.k, -1).T


def read_time(x):
    """The time for all threads to read the matrix's memory once."""
    arrays = [x.data, x.indices] if sparse.issparse(x) else [x.ravel(order="K")]
    shares = zip(*(np.array_split(a.view("u1"), worker_count()) for a in arrays), strict=True)
    with ThreadPoolExecutor() as pool:
        read = partial(pool.map, lambda parts: [part.max() for part in parts], list(shares))
        return timed(lambda: list(read()), 0.2)[0]


def inspected(call):
    """The steps taken, the megabytes held at most, and how many signs a warning names."""
    steps, pair = [], Products.pair
    counted = patch.object(Products, "pair", lambda *given: steps.append(1) or pair(*given))
    with counted, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RSignWarning)
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    named = sum(len(w.message.components) for w in caught if w.category is RSignWarning)
    return len(steps), peak / 2**20, named


def error(v, expected):
    return np.abs(v * np.sign((v * expected).sum(axis=0)) - expected).max()


@lru_cache(1)
def make(data, shape):
    return DATA[data](np.random.default_rng(0), *shape)


def measure(case, arguments):
    """Print the case's row, and give whether its vectors are the reference's, if that was asked."""
    x, budget = make(case.data, case.shape), arguments.seconds
    holders = [x, x.tocsc()] if sparse.issparse(x) and case.group == "main" else [x]
    own = [timed(partial(ours, held, case.work, case.k), budget) for held in holders]
    v = own[0][1]
    steps, megabytes, named = inspected(partial(ours, x, case.work, case.k))
    others, agrees = {}, True
    with tempfile.TemporaryDirectory() as name:
        write_for_r(x, folder := Path(name))
        for peer in arguments.peers:
            if peer in IN_R:
                others[peer] = in_r(arguments.openblas, folder, peer, case, budget)
            else:
                others[peer] = timed(partial(IN_PYTHON[peer], x, case.work, case.k), budget)
        whole = ""
        if case.work == "svd" and case.group == "main":
            whole = f"{in_r(arguments.openblas, folder, 'svd', case, 0)[0]:.3g}"
            if arguments.reference:
                expected = in_r(arguments.reference, folder, "svd", case, 0)[1]
                agrees = np.abs(v - expected).max() < 1e-10
    fastest = min(seconds for seconds, _ in others.values())
    row = [
        str(case),
        " / ".join(f"{seconds:.3g}" for seconds, _ in own),
        *(f"{seconds:.3g} ({error(theirs, v):.0e})" for seconds, theirs in others.values()),
        whole,
        " / ".join(f"{fastest / seconds:.1f}x" for seconds, _ in own),
        f"{own[0][0] / (steps * read_time(x)):.2g}x, {steps} steps",
        f"{megabytes:.0f}",
        str(named),
    ]
    print("| " + " | ".join(row) + " |", flush=True)
    return agrees


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of 'group data, n x p, work, k'")
    parser.add_argument("--openblas", required=True, help="Rscript with irlba and RSpectra")
    parser.add_argument("--reference", help="Rscript on reference LAPACK, to check dense signs")
    parser.add_argument("--seconds", type=float, default=1.0, help="to spend repeating each call")
    peers = [*IN_R, *IN_PYTHON]
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RSignWarning)  # The last column counts them.
    header = ["work", "seconds: CSR / CSC", *arguments.peers, "R's svd"]
    header += ["against the fastest", "floor", "peak MB", "signs warned of"]
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    chosen = [case for case in CASES if re.search(arguments.pattern, f"{case.group} {case}")]
    wrong = [str(case) for case in chosen if not measure(case, arguments)]
    sys.exit(f"not the reference's vectors: {wrong}" if wrong else 0)


if __name__ == "__main__":
    main()
