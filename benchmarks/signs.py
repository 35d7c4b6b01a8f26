"""Count the matrices with any sign that is not the reference R's, here and in other builds of R."""

import argparse
import csv
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path

import numpy as np
from families import FAMILIES

from rsvd_compat import RSignWarning, cor, cov, eigen, prcomp, svd
from rsvd_compat._model.coerce import as_matrix
from rsvd_compat._numerics.svd.decompose import decompose
from rsvd_compat._numerics.svd.routes import Route

HERE = Path(__file__).parent
CALLS = ["svd", "centred", "scaled"]
TIED = 1e-9  # A gap below this share of the largest value leaves a vector undetermined.
TRUNCATED_RANK = 5

# Each gives a shorter and a longer side. The last four straddle a switch of LAPACK's or of ours.
# Their number has no factor in common with that of the calls, so that each meets each.
SIZES = [
    lambda rng: (k := rng.integers(3, 26), k * 2 ** rng.uniform(0, 6)),
    lambda rng: (k := rng.integers(26, 129), k * 2 ** rng.uniform(0, 3)),
    lambda rng: (k := rng.integers(4, 26), rng.integers(100_000, 1_000_000) / k),
    lambda rng: (k := rng.integers(26, 129), rng.integers(100_000, 500_000) / k),
    lambda rng: (k := rng.integers(130, 370), k * 2 ** rng.uniform(0, 2.3)),
    lambda rng: (k := rng.integers(130, 200), k * 2 ** rng.uniform(2, 4.5)),
    lambda rng: (k := rng.integers(4, 129), 11 * k // 6 + rng.integers(-1, 1)),
    lambda rng: (k := rng.integers(4, 129), -(-100_000 // k) + rng.integers(-1, 1)),
    lambda rng: (k := rng.choice([25, 26, 51, 52]), k * 2 ** rng.uniform(0, 5)),
    lambda rng: (k := rng.choice([128, 129, 129, 160]), k * 2 ** rng.uniform(0, 4)),
]


@dataclass
class Case:
    id: int
    family: str
    name: str
    call: str
    n: int
    p: int
    type: str

    @property
    def row(self):
        if self.call in ("cov", "cor"):
            return "eigen of cov and cor" + (", above 32 columns" if self.p > 32 else "")
        if self.type == "double" and min(self.n, self.p) > 128:
            return "more than 128 on the shorter side"
        return self.family


def matrices(arguments, folder):
    """Each family, name, call and matrix."""
    for (number, family), repeat in product(enumerate(FAMILIES), range(arguments.count)):
        rng = np.random.default_rng([arguments.seed, number, repeat])
        shape = [*map(int, SIZES[repeat % len(SIZES)](rng))][:: rng.choice([1, -1])]
        yield family, repeat, CALLS[repeat % len(CALLS)], FAMILIES[family](rng, *shape)
        if family != "complex" and repeat % 4 == 0:
            p = rng.integers(4, 33) if repeat % 16 else rng.integers(33, 129)
            n = int(3 * p * (100_000 / (3 * p * (1 + p // 33))) ** rng.random())
            yield family, repeat, rng.choice(["cov", "cor"]), FAMILIES[family](rng, n, p)
    (folder / "tables").mkdir()
    subprocess.run([arguments.tables, HERE / "tables.R", folder / "tables"], check=True)
    for path in sorted((folder / "tables").iterdir()):
        values = np.fromfile(path)
        x = values[1:].reshape(-1, int(values[0])).T
        for call in CALLS + ["cov", "cor"] * (x.shape[1] <= 128):
            yield "tables of datasets, MASS and ISLR", path.name, call, x


def write_cases(arguments, folder):
    cases = []
    for number, (family, name, call, x) in zip(count(), matrices(arguments, folder)):
        kind = "complex" if np.iscomplexobj(x) else "double"
        x = x[:, (x != x[0]).any(axis=0)] if call in ("scaled", "cor") else x
        if min(x.shape) > 1:
            cases.append(Case(number, family, name, call, *x.shape, kind))
            x.astype(kind).T.tofile(folder / str(number))
    with (folder / "cases.csv").open("w") as file:
        writer = csv.DictWriter(file, Case.__annotations__)
        writer.writeheader()
        writer.writerows(map(vars, cases))
    return cases


def answer_of_r(folder, case, build):
    size = case.p if case.call in ("cov", "cor") else min(case.n, case.p)
    rows = np.fromfile(folder / f"{case.id}.{build}", complex).reshape(-1, size)
    return rows[0].real, rows[1:].T


def ours(x, call):
    """The short side's vectors, and the components that a warning names."""
    is_wide = len(x) < x.shape[1]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if call in ("cov", "cor"):
            vectors = eigen(cov(x) if call == "cov" else cor(x)).vectors
        elif call == "svd":
            vectors = svd(x)["u" if is_wide else "v"]
        else:
            fit = prcomp(x, is_wide, scale=call == "scaled")
            vectors = fit.x if is_wide else fit.rotation
    named = [i for w in caught if w.category is RSignWarning for i in w.message.components]
    return np.asarray(vectors), set(named)


def by_lanczos(x, call):
    """The same for the first few. At these sizes `truncated=True` would cut the full answer."""
    k, source = TRUNCATED_RANK, as_matrix(x).source
    with np.errstate(all="ignore"):
        s = decompose(
            source, call != "svd", call == "scaled", nv=k, truncated=True, route=Route.LANCZOS
        )
    named = [] if s.at_risk is None else np.flatnonzero(s.at_risk).tolist()
    return s.left(k) if len(x) < x.shape[1] else s.right(k), set(named)


def flipped(vectors, d, reference):
    """The components that are neither tied nor null, and have the other sign."""
    gaps = -np.diff(d, prepend=np.inf, append=0)
    kept = vectors.shape[1]
    is_separated = (np.minimum(gaps[:-1], gaps[1:]) > TIED * d[0])[:kept]
    products = (reference[:, :kept].conj() * vectors).sum(axis=0).real
    return set(np.flatnonzero(is_separated & (products < 0)).tolist())


def survey(arguments, folder):
    cases = write_cases(arguments, folder)

    def ask(build):
        subprocess.run([getattr(arguments, build), HERE / "signs.R", folder, build], check=True)

    ask("openblas")
    ask("mkl")
    with ThreadPoolExecutor() as pool:  # These two use one core each.
        list(pool.map(ask, ["reference", "older"]))
    table = defaultdict(Counter)
    for case in cases:
        x = np.fromfile(folder / str(case.id), case.type).reshape(case.p, case.n).T
        reference = answer_of_r(folder, case, "reference")
        methods = {case.row: ours}
        if case.call in CALLS and case.type == "double" and min(x.shape) > 128:
            methods[f"the same, truncated to {TRUNCATED_RANK} components"] = by_lanczos
        for row, method in methods.items():
            vectors, named = method(x, case.call)
            wrong = flipped(vectors, *reference)
            if wrong - named:
                print(f"flipped with no warning: {row}, {case}, {sorted(wrong - named)}")
            table[row].update(matrices=1, silent=int(bool(wrong - named)))
            table[row].update(flipped=int(bool(wrong)), warned=int(bool(named)))
            for build in ("older", "openblas", "mkl"):
                theirs = answer_of_r(folder, case, build)[1][:, : vectors.shape[1]]
                table[row][build] += bool(flipped(theirs, *reference))
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", required=True, help="Rscript on LAPACK 3.12.1")
    parser.add_argument("--older", required=True, help="Rscript on LAPACK 3.11")
    parser.add_argument("--openblas", required=True, help="Rscript on OpenBLAS")
    parser.add_argument("--mkl", required=True, help="Rscript on MKL")
    parser.add_argument("--tables", required=True, help="an Rscript that has MASS and ISLR")
    parser.add_argument("--count", type=int, default=90, help="matrices of each family")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = survey(arguments, Path(folder))
    columns = {
        "matrices": "matrices",
        "flipped": "flipped here",
        "warned": "warned",
        "silent": "flipped and not named",
        "older": "R on LAPACK 3.11",
        "openblas": "R on OpenBLAS",
        "mkl": "R on MKL",
    }
    print("\n| data | " + " | ".join(columns.values()) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name in sorted(table, key=lambda name: name not in FAMILIES):
        print(f"| {name} | " + " | ".join(f"{table[name][key]:,}" for key in columns) + " |")
    sys.exit(any(row["silent"] for row in table.values()))


if __name__ == "__main__":
    main()
