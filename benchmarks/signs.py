"""Count the components whose sign differs from the reference R's, over many random matrices."""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from rsvd_compat import prcomp, svd
from rsvd_compat._numerics.svd.bdsdc import excess_tolerance

SPECTRA = ["noise", "mean 8", "factors", "geometric", "power law", "graded", "counts"]
FIRST_NUDGES, FURTHER_NUDGES = 2, 60
TIED = 1e-9  # A gap below this share of the largest value leaves a vector undetermined.


@dataclass
class Case:
    id: str
    family: str
    spectrum: str
    call: str
    n: int
    p: int
    type: str


def shape_of(family, rng):
    short = int(
        rng.choice(
            [rng.integers(2, 25), rng.integers(24, 28), rng.integers(26, 130)], p=[0.2, 0.1, 0.7]
        )
    )
    if family.endswith("threshold"):
        ratio = rng.choice([17 / 9, 5 / 3]) if family.startswith("complex") else 11 / 6
        long = int(short * ratio) + int(rng.integers(-1, 2))
    elif family in ("oblong", "dummies"):
        long = int(short * 2 ** rng.uniform(1, 5))
    elif family == "square":
        long = short + int(rng.integers(0, 3))
    else:
        long = max(int(rng.integers(20_000, 300_000)) // short, 3 * short)
    is_wide = family == "wide" or (family != "tall" and rng.random() < 0.5)
    return (short, max(long, 2)) if is_wide else (max(long, 2), short)


def matrix_of(case, rng):
    def noise(*shape):
        real = rng.normal(size=shape)
        return real + 1j * rng.normal(size=shape) if case.type == "complex" else real

    long, short = max(case.n, case.p), min(case.n, case.p)
    x = noise(long, short)
    if case.family == "dummies":
        factors = np.array_split(np.arange(short), max(short // 4, 1))
        x = np.hstack([np.eye(len(f))[rng.permutation(long) % len(f)] for f in factors])
        return x if case.n >= case.p else x.T
    if case.spectrum == "mean 8":
        x += 8
    elif case.spectrum == "factors":
        x += noise(long, 3) @ noise(3, short) * rng.uniform(0.3, 5) + rng.uniform(0, 10, (long, 1))
    elif case.spectrum in ("geometric", "power law"):
        steps = np.arange(1.0, short + 1)
        d = (
            1 / steps
            if case.spectrum == "power law"
            else 10 ** (-rng.uniform(1, 6) * steps / short)
        )
        x = (x * d) @ np.linalg.qr(noise(short, short))[0]
    elif case.spectrum == "graded":
        x *= 10 ** rng.uniform(-1.5, 1.5, short)
    elif case.spectrum == "counts":
        x = np.round(30 * (x + 4))
    return x if case.n >= case.p else x.T


def write_cases(folder, count, seed):
    families = (
        ["tall"] * 2
        + ["wide"] * 3
        + ["oblong", "dummies", "square", "threshold", "complex", "complex threshold"]
    )
    cases = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        family = families[number % len(families)]
        n, p = shape_of(family, rng)
        call = rng.choice(["svd", "centred", "scaled"] if n > 3 else ["svd", "centred"])
        kind = "complex" if family.startswith("complex") else "double"
        cases.append(Case(str(number), family, str(rng.choice(SPECTRA)), str(call), n, p, kind))
        matrix_of(cases[-1], rng).T.tofile(folder / cases[-1].id)
    return cases


def ask_r(rscript, folder, cases, tag, nudges):
    """For each case: R's singular values, flips under nudging, and short-side vectors."""
    with (folder / "cases.csv").open("w") as file:
        writer = csv.DictWriter(file, Case.__annotations__)
        writer.writeheader()
        writer.writerows(map(vars, cases))
    script = Path(__file__).with_suffix(".R")
    subprocess.run([rscript, script, folder, tag, str(nudges)], check=True)
    answers = {}
    for case in cases:
        size = min(case.n, case.p)
        rows = np.fromfile(folder / f"{case.id}.{tag}", complex).reshape(-1, size)
        answers[case.id] = rows[0].real, rows[1].real, rows[2:].T
    return answers


def ours(x, call):
    if call == "svd":
        s = svd(x)
        return s.u if len(x) < x.shape[1] else s.v
    fit = prcomp(x, scale=call == "scaled")
    return np.asarray(fit.x if len(x) < x.shape[1] else fit.rotation)


def by_numpy(x, call):
    if call != "svd":
        x = x - x.mean(axis=0)
    if call == "scaled":
        x = x / np.sqrt((x**2).sum(axis=0) / (len(x) - 1))
    u, _, vh = np.linalg.svd(x, full_matrices=False)
    return u if len(x) < x.shape[1] else vh.conj().T


def by_sklearn(x, call):
    if call == "svd" or np.iscomplexobj(x):
        return None
    pca = PCA()
    scores = pca.fit_transform(StandardScaler().fit_transform(x) if call == "scaled" else x)
    return scores if len(x) < x.shape[1] else pca.components_.T


def flipped(vectors, reference):
    return (reference.conj() * vectors).sum(axis=0).real < 0


def is_separated(d):
    gaps = -np.diff(np.concatenate([[np.inf], d, [0]]))
    return np.minimum(gaps[:-1], gaps[1:]) > TIED * d[0]


def survey(folder, arguments):
    cases = write_cases(folder, arguments.count, arguments.seed)
    reference = ask_r(arguments.reference, folder, cases, "reference", FIRST_NUDGES)
    second = ask_r(arguments.openblas, folder, cases, "second", 0)
    flips = {}
    for case in cases:
        x = np.fromfile(folder / case.id, case.type).reshape(case.p, case.n).T
        d, _, vectors = reference[case.id]
        answers = {
            "rsvd_compat": ours(x, case.call),
            "second R": second[case.id][2],
            "NumPy": by_numpy(x, case.call),
            "scikit-learn": by_sklearn(x, case.call),
        }
        flips[case.id] = {
            name: flipped(answer, vectors) & is_separated(d)
            for name, answer in answers.items()
            if answer is not None
        }
    # A few nudges can miss a sign that R flips now and then, so disputed cases get many more.
    disputed = [c for c in cases if (flips[c.id]["rsvd_compat"] | flips[c.id]["second R"]).any()]
    further = ask_r(arguments.reference, folder, disputed, "further", FURTHER_NUDGES)

    table = defaultdict(Counter)
    for case in cases:
        d, nudged, _ = reference[case.id]
        firm = is_separated(d) & (nudged + further.get(case.id, (0, 0))[1] == 0)
        for row in (table[case.family], table["all"]):
            row.update(matrices=1, separated=is_separated(d).sum(), firm=firm.sum())
            row.update({name: wrong.sum() for name, wrong in flips[case.id].items()})
            row.update(
                {(name, "firm"): (wrong & firm).sum() for name, wrong in flips[case.id].items()}
            )
        if (wrong := flips[case.id]["rsvd_compat"] & firm).any():
            print(f"flipped although R is firm: {case}, components {np.flatnonzero(wrong)}")
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", required=True, help="Rscript on reference LAPACK")
    parser.add_argument("--openblas", required=True, help="Rscript on OpenBLAS: the second R")
    parser.add_argument("--count", type=int, default=1320)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = survey(Path(folder), arguments)
    peers = ["rsvd_compat", "second R", "NumPy", "scikit-learn"]
    print(f"This LAPACK deflates at {8 * excess_tolerance():g} roundoffs.")
    print("Flips where R's own sign is firm, and in brackets among all separated components:\n")
    print("| family | matrices | components | " + " | ".join(peers) + " |")
    print("|---" * (3 + len(peers)) + "|")
    for family, row in sorted(table.items(), key=lambda item: item[0] == "all"):
        cells = [f"{row[name, 'firm']:,} ({row[name]:,})" if name in row else "" for name in peers]
        counts = f"{row['matrices']:,} | {row['firm']:,} ({row['separated']:,})"
        print(f"| {family} | {counts} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
