"""Time `compare` on two large tables: in memory, and from files against reading those files."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars

from rsvd_compat import read_rds, save_rds
from rsvd_compat.testing import compare

COLUMNS = 20


def tables(rows, kind):
    """Ours and R's, whose doubles differ in their last bits."""
    rng = np.random.default_rng(0)
    theirs = pd.DataFrame({f"x{j}": rng.normal(size=rows) for j in range(COLUMNS)})
    ours = theirs * (1 + 1e-15 * rng.normal(size=theirs.shape))
    if kind == "scores":
        # An error that does not shrink with the value, as after cancellation.
        ours = theirs + 1e-14 * rng.normal(size=theirs.shape)
    if kind == "mixed":
        for table in ours, theirs:
            table["x0"] = [f"gene{i}" for i in range(rows)]
            table["x1"] = np.array(["low", "middle", "high"])[np.arange(rows) % 3]
            table["x2"] = np.arange(rows) % 1000
            table.loc[::10, "x3"] = np.nan
    return ours, theirs


def seconds(calls, repeats):
    """The best time of each call. They take turns, so that a slow spell falls on all."""
    times = np.empty((repeats, len(calls)))
    for repeat, call in np.ndindex(times.shape):
        start = time.perf_counter()
        calls[call]()
        times[repeat, call] = time.perf_counter() - start
    return times.min(axis=0)


def expect(ok, *sides, **options):
    assert compare(*sides, **options).ok is ok


def in_memory(rows, repeats):
    def show(name, *arguments, **options):
        (taken,) = seconds([partial(expect, *arguments, **options)], repeats)
        print(f"{name:44} {taken:6.2f} s", flush=True)

    for kind in "doubles", "scores", "mixed":
        ours, theirs = tables(rows, kind)
        show(kind, True, ours, theirs)
        if kind == "doubles":
            show("doubles, as arrays", True, *map(np.ascontiguousarray, (ours, theirs)))
    shuffled = ours.sample(frac=1, random_state=0)
    show("mixed, shuffled, by a key of text", True, shuffled, theirs, key="x0")
    show("mixed, one column wrong", False, ours.assign(x5=ours.x5 + 1), theirs)
    show("mixed, one row missing", False, ours.drop(index=rows // 2), theirs)
    show("mixed, shuffled, with no key", False, shuffled, theirs)


def from_files(rows, repeats, suffix, kind):
    def write_csv(table, path):
        polars.from_pandas(table).write_csv(path)

    write, read = {"csv": (write_csv, pd.read_csv), "rds": (save_rds, read_rds)}[suffix]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{side}.{suffix}") for side in ("ours", "theirs")]
        for table, path in zip(tables(rows, kind), paths, strict=True):
            write(table, path)
        calls = [lambda: [*map(read, paths)], partial(expect, True, *paths)]
        reading, comparing = seconds(calls, repeats)
    print(
        f"{f'{kind}, two .{suffix} files':44} {comparing:6.2f} s, "
        f"{comparing / reading:.2f} times the {reading:.2f} s of {read.__name__}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["memory", "csv", "rds"])
    given = parser.parse_args()
    for source in [given.only] if given.only else ["memory", "csv", "rds"]:
        if source == "memory":
            in_memory(given.rows, given.repeats)
        else:
            for kind in "doubles", "mixed":
                from_files(given.rows, given.repeats, source, kind)


if __name__ == "__main__":
    main()
