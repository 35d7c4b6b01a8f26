"""Time rsvd_compat beside R and the usual Python stand-ins, and check that the answers agree."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from cases import CASES, HOLDERS, make_data
from scipy.linalg import blas

from rsvd_compat import RSignWarning
from rsvd_compat._model.coerce import as_matrix
from rsvd_compat._numerics.svd.decompose import decompose

# An idle OpenBLAS thread spins for a while, and would slow whoever is timed next.
SETTLE_SECONDS = 0.2


def best_time(call, budget):
    """The best of repeated calls within the budget, the same way that speed.R does it."""
    time.sleep(SETTLE_SECONDS)
    started = time.perf_counter()
    call()
    best = time.perf_counter() - started
    while time.perf_counter() - started < budget:
        calls = max(1, int(0.02 / best))
        round_started = time.perf_counter()
        for _ in range(calls):
            call()
        best = min(best, (time.perf_counter() - round_started) / calls)
    return best


def with_extra_memory(call):
    """The result, and the most megabytes that the call held beyond it."""
    tracemalloc.start()
    result = call()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return result, (peak - kept) / 2**20


def run_r(rscript, case, x, budget):
    """R's best time, its peak megabytes, and the part of its answer that is compared."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.asfortranarray(x).T.tofile(folder / "x")
        for part, code in (("setup", case.r_setup), ("call", case.r), ("digest", case.r_digest)):
            (folder / f"{part}.R").write_text(code + "\n")
        kind = "complex" if np.iscomplexobj(x) else "double"
        script = Path(__file__).with_suffix(".R")
        subprocess.run([rscript, script, folder, kind, *map(str, (*x.shape, budget))], check=True)
        seconds, peak, width, *digest = np.fromfile(folder / "answer", complex)
    return seconds.real, peak.real, np.reshape(digest, (-1, int(width.real)))


def agrees(digest, expected):
    """Signs count. The tolerance allows for the nearly tied components of noisy data."""
    return bool((np.abs(digest - expected) <= 1e-7 * np.abs(expected).max(axis=0)).all())


def floor_time(x, columns, budget):
    """One bare `syrk` and one `gemm` of this shape, into memory that is already there."""
    long = np.asfortranarray(x if len(x) >= x.shape[1] else x.T)
    weights = np.ones((long.shape[1], columns), x.dtype, order="F")
    out = np.zeros((len(long), columns), x.dtype, order="F")
    syrk, gemm = (blas.zherk, blas.zgemm) if np.iscomplexobj(x) else (blas.dsyrk, blas.dgemm)
    return best_time(
        lambda: (syrk(1.0, long, trans=2), gemm(1.0, long, weights, c=out, overwrite_c=True)),
        budget,
    )


def route(case, x):
    is_svd = case.work.startswith("svd")
    source = as_matrix(x).source
    with np.errstate(all="ignore"):
        found = decompose(source, not is_svd, "scaled" in case.work, nv=case.floor_columns)
    return found.route.name


def milliseconds(seconds):
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def measure(case, arguments):
    x = make_data(case.data, *case.shape)
    budget = arguments.seconds
    r_seconds, r_peak, expected = run_r(getattr(arguments, case.timed_r), case, x, 3 * budget)

    def bound(function, holder):
        return partial(function, *([case.prepare(holder)] if case.prepare else []), holder)

    seconds, extra, verdict = {}, 0.0, "yes"
    for name in case.holders:
        call = bound(case.ours, HOLDERS[name](x))
        seconds[name] = best_time(call, budget)
        result, megabytes = with_extra_memory(call)
        digest, extra = case.digest(result), max(extra, megabytes)
        del result, call
        if not agrees(digest, expected) and verdict == "yes":
            # The timed R has signs of its own, so the reference has the last word.
            expected, verdict = run_r(arguments.reference, case, x, 0)[2], "with the reference"
        verdict = verdict if agrees(digest, expected) else "NO"

    def ratios(other):
        low, high = other / max(seconds.values()), other / min(seconds.values())
        texts = [f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}" for ratio in (low, high)]
        return "-".join(dict.fromkeys(texts)) + "x"

    first = HOLDERS[case.holders[0]](x)
    peers = [
        f"{name} {ratios(best_time(bound(peer, first), budget))}"
        for name, peer in case.peers.items()
    ]
    floor = ""
    if case.floor_columns:
        multiple = min(seconds.values()) / floor_time(x, case.floor_columns, budget)
        floor = f"{multiple:.1f}x, {route(case, x)}"
    return [
        case.work,
        "{:,} x {:,}".format(*case.shape) if x.size > 1 else "",
        " / ".join(milliseconds(seconds[name]) if name in seconds else "-" for name in HOLDERS),
        milliseconds(r_seconds),
        ratios(r_seconds),
        ", ".join(peers),
        floor,
        f"{extra:.0f} ({r_peak:.0f})",
        verdict,
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of 'group work n x p'")
    parser.add_argument("--openblas", required=True, help="Rscript on OpenBLAS, which is timed")
    parser.add_argument("--reference", required=True, help="Rscript on reference LAPACK")
    parser.add_argument("--seconds", type=float, default=1.0, help="to spend repeating each call")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", RSignWarning)  # The last column says whether signs agree.
    header = ["work", "shape", "ms: " + " / ".join(HOLDERS), "R, ms", "against R", "against others"]
    header += ["floor, route", "extra MB (R's peak)", "agrees"]
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    disagreements = 0
    for case in CASES:
        if re.search(arguments.pattern, "{} {} {} x {}".format(case.group, case.work, *case.shape)):
            row = measure(case, arguments)
            disagreements += row[-1].startswith("NO")
            print("| " + " | ".join(row) + " |", flush=True)
    sys.exit(f"{disagreements} answers disagree with R" if disagreements else 0)


if __name__ == "__main__":
    main()
