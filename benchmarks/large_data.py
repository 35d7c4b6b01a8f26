"""Fit data that is larger than the memory the process may have. Linux only.

Each measurement is a process of its own under RLIMIT_DATA, which caps what it allocates. Files that
it maps do not count, since the system can drop their pages at any time.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import h5py
import numpy as np
import pandas as pd
import scipy.sparse
import zarr
from sklearn.decomposition import IncrementalPCA

from rsvd_compat import prcomp

WIDTHS, CHUNK_CELLS, CAP = (32, 500), 4_000_000, 2**30
SPARSE_SHARE = 0.01


def write_data(folder, rows, width):
    rng, step = np.random.default_rng(0), CHUNK_CELLS // width
    mixing = np.eye(width) + 0.5 * rng.standard_normal((width, width)) / np.sqrt(width)
    array = np.lib.format.open_memmap(folder / "x.npy", "w+", float, (rows, width))
    (folder / "parquet").mkdir()
    hdf5, shape = h5py.File(folder / "x.h5", "w"), array.shape
    stored = [
        hdf5.create_dataset("contiguous", shape, float),
        hdf5.create_dataset("chunked", shape, float, chunks=True),
    ]
    thinned = []
    for start in range(0, rows, step):
        chunk = array[start : start + step]
        chunk[:] = rng.standard_normal(chunk.shape) @ mixing + 10
        for dataset in stored:
            dataset[start : start + step] = chunk
        frame = pd.DataFrame(chunk).add_prefix("v")
        frame.to_parquet(folder / "parquet" / f"{start:010}.parquet", use_dictionary=False)
        thinned.append(scipy.sparse.csr_array(chunk * (rng.random(chunk.shape) < SPARSE_SHARE)))
    array.flush()
    hdf5.close()
    zarr.create_array(folder / "x.zarr", data=array)
    scipy.sparse.save_npz(folder / "x.npz", scipy.sparse.vstack(thinned, "csr"), compressed=False)


def mapped(folder):
    return np.load(folder / "x.npy", mmap_mode="r")


def contiguous(folder):
    return h5py.File(folder / "x.h5")["contiguous"]


def chunked(folder):
    return h5py.File(folder / "x.h5")["chunked"]


def zarr_array(folder):
    return zarr.open_array(folder / "x.zarr", mode="r")


def slabs(x, rows):
    """At least `rows` rows at a time, in whole chunks so that none is decoded twice."""
    chunk = (getattr(x, "chunks", None) or [1])[0]
    step = chunk * -(-rows // chunk)
    return (x[start : start + step] for start in range(0, x.shape[0], step))


def read(x):
    for _ in slabs(x, 500_000 // x.shape[1]):
        pass


def dask_array(folder):
    x = mapped(folder)
    # from_array would copy the whole file into memory.
    rows = da.arange(len(x), chunks=CHUNK_CELLS // x.shape[1])
    chunks = (rows.chunks[0], (x.shape[1],))
    return rows.map_blocks(
        lambda at: x[at[0] : at[-1] + 1], new_axis=1, chunks=chunks, meta=np.empty((0, 0))
    )


def fit(x):
    return prcomp(x, retx=False).sdev


def incremental_pca(x):
    pca = IncrementalPCA()
    for slab in slabs(x, 5000):  # On narrow data, much quicker than its default batch of 5p.
        for batch in np.array_split(slab, max(len(slab) // 5000, 1)):
            pca.partial_fit(batch)
    return np.sqrt(pca.explained_variance_)


def dask_svd(x):
    _, d, vt = da.linalg.svd(x - x.mean(axis=0).compute(), coerce_signs=False)
    return da.compute(d, vt)[0] / np.sqrt(len(x) - 1)


JOBS = {
    "prcomp, memory map": (mapped, fit),
    "prcomp, Dask array": (dask_array, fit),
    "prcomp, Parquet through Dask": (lambda folder: dd.read_parquet(folder / "parquet"), fit),
    "prcomp, CSR with 1% filled": (lambda folder: scipy.sparse.load_npz(folder / "x.npz"), fit),
    "prcomp, HDF5": (contiguous, fit),
    "one read, HDF5": (contiguous, read),
    "prcomp, HDF5 in chunks": (chunked, fit),
    "one read, HDF5 in chunks": (chunked, read),
    "prcomp, zarr": (zarr_array, fit),
    "one read, zarr": (zarr_array, read),
    "IncrementalPCA, HDF5": (contiguous, incremental_pca),
    "IncrementalPCA, zarr": (zarr_array, incremental_pca),
    "dask.array.linalg.svd": (dask_array, dask_svd),
}


def allocated_megabytes():
    return int(re.search(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(job, folder):
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    load, work = JOBS[job]
    x = load(folder)
    samples = [allocated_megabytes()]

    def watch():
        while True:
            samples.append(allocated_megabytes())
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    times = []
    while len(times) < 3 and sum(times) < 6:
        started = time.perf_counter()
        sdev = work(x)
        times.append(time.perf_counter() - started)
    print(json.dumps([min(times), max(samples) - samples[0], np.asarray(sdev).tolist()]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=2, help="the size of each matrix")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return measure(arguments.measure[0], Path(arguments.measure[1]))
    # Arrow's own allocator reserves a gigabyte up front, which the cap would count.
    environment = {**os.environ, "ARROW_DEFAULT_MEMORY_POOL": "system"}
    cells, heading = {job: [] for job in JOBS}, []
    for width in WIDTHS:
        rows = int(arguments.gigabytes * 1e9 / 8 / width)
        heading.append(f"{rows:,} x {width}")
        with tempfile.TemporaryDirectory() as folder:
            write_data(Path(folder), rows, width)
            expected = None
            for job in JOBS:
                command = [sys.executable, __file__, "--measure", job, folder]
                done = subprocess.run(command, env=environment, capture_output=True, text=True)
                if done.returncode:
                    cells[job].append("failed: " + done.stderr.strip().splitlines()[-1][:60])
                    continue
                seconds, megabytes, sdev = json.loads(done.stdout)
                expected = expected or sdev
                if sdev and "CSR" not in job:
                    np.testing.assert_allclose(sdev, expected, rtol=1e-9)
                cells[job].append(f"{seconds:.2f} s, {megabytes:.0f} MB")
    print("| " + " | ".join(["fit", *heading]) + " |\n|---|---|---|")
    for job, row in cells.items():
        print("| " + " | ".join([job, *row]) + " |")
    return None


if __name__ == "__main__":
    main()
