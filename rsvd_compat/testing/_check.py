"""Comparing this machine with answers from the reference R that ship with the package."""

import json
import platform
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import scipy
import scipy.linalg
from numpy.typing import NDArray
from threadpoolctl import threadpool_info

from .._functions.cov import cor
from .._functions.eigen import eigen
from .._functions.prcomp import prcomp
from .._functions.princomp import princomp
from .._functions.svd import svd
from .._model.rlist import RList
from .._numerics.svd.bdsdc import rounds_like_reference
from ._compare import Comparison, compare

ANSWERS = files(__package__) / "check_answers.json"
# A few rows of each matrix show its values and signs.
_ROWS_KEPT = 5
_OTHER_ROUNDING = """\
Values agree with R in all {} cases, and so do the signs of svd, prcomp and princomp.
* This machine's LAPACK rounds otherwise than the reference's, as it does with the fused
  multiply-adds of ARM. That flips about one eigenvector in ten of a symmetric matrix, in R too.
  It is no fault. To match another result, use rsvd_compat.testing.align_signs."""


class Case(NamedTuple):
    """One computation on a matrix `x`, in R and in Python."""

    code: str
    function: Callable[[NDArray[Any]], RList]
    shape: tuple[int, int]
    is_complex: bool = False
    # The ratio of the largest column's spread to the smallest's.
    steepness: float = 10
    mean: float = 0
    # Whether some signs follow the last bits of LAPACK's own arithmetic, which is not replayed.
    follows_rounding: bool = False

    @property
    def name(self) -> str:
        return "{}, {} x {}{}".format(self.code, *self.shape, " complex" * self.is_complex)

    def matrix(self) -> NDArray[Any]:
        """The input, the same everywhere: NumPy never changes this stream, and no BLAS is used."""
        parts = np.random.RandomState(0).uniform(-1, 1, (2, *self.shape))
        x = parts[0] + 1j * parts[1] if self.is_complex else parts[0]
        spread = np.geomspace(1, self.steepness, self.shape[1]).astype(np.float32)
        return np.asarray(x * spread + self.mean)


CASES = (
    Case("svd(x)", svd, (6, 4)),
    Case("svd(x)", svd, (3000, 8)),
    Case("svd(x)", svd, (8, 3000)),
    Case("svd(x)", svd, (30, 30)),
    # The LAPACK in OpenBLAS 0.3.34 flips a component of this one, unless that is undone.
    Case("svd(x)", svd, (2000, 50), steepness=1e4),
    Case("svd(x)", svd, (200, 6), is_complex=True),
    Case("svd(x)", svd, (6, 200), is_complex=True),
    Case("svd(x)", svd, (40, 30), is_complex=True),
    Case("prcomp(x)", prcomp, (20000, 10), mean=1000),
    Case("prcomp(x)", prcomp, (40, 3000), steepness=1, mean=8),
    Case("prcomp(x, scale. = TRUE)", lambda x: prcomp(x, scale=True), (5000, 30)),
    Case("princomp(x)", princomp, (100, 5)),
    Case("eigen(x + t(x))", lambda x: eigen(x + x.T), (6, 6), follows_rounding=True),
    Case("eigen(cor(x))", lambda x: eigen(cor(x)), (1000, 10), follows_rounding=True),
)


def excerpt(result: RList) -> dict[str, NDArray[Any]]:
    """The part of a result that is shipped and compared."""
    fields = {name: np.asarray(value) for name, value in dict(result).items()}
    return {
        name: value[:_ROWS_KEPT] if value.ndim == 2 else value
        for name, value in fields.items()
        if value.ndim and name not in ("center", "scale")
    }


def shipped() -> tuple[str, dict[str, dict[str, NDArray[Any]]]]:
    """Which R the answers are from, and the excerpt for each case."""
    document = json.loads(ANSWERS.read_text("utf-8"))
    answers = {
        case: {
            name: np.array(v["re"]) + (1j * np.array(v["im"]) if "im" in v else 0)
            for name, v in fields.items()
        }
        for case, fields in document["answers"].items()
    }
    return document["reference"], answers


def check() -> bool:
    """Print the libraries in use and the verdict on each case. True if nothing is at fault."""
    reference, answers = shipped()
    print(*_libraries(), f"Compared with {reference}:", "", sep="\n")
    width = max(len(case.name) for case in CASES)
    print(f"{'':{width}}  values  signs")
    failures: dict[str, Comparison] = {}
    rounds_otherwise = False
    for case in CASES:
        result = excerpt(case.function(case.matrix()))
        comparison = compare(result, answers[case.name], signs="ignore")
        values = "agree" if comparison.ok else "DIFFER"
        signs = "DIFFER" if comparison.flipped else "agree" if comparison.ok else "-"
        may_flip = case.follows_rounding and not rounds_like_reference()
        if comparison.ok and comparison.flipped and may_flip:
            signs, rounds_otherwise = "differ*", True
        elif comparison.flipped or not comparison.ok:
            failures[case.name] = compare(result, answers[case.name])
        print(f"{case.name:{width}}  {values:6}  {signs}")
    for name, comparison in failures.items():
        print(f"\n{name}\n{comparison}")
    if failures:
        print(f"\n{len(failures)} of {len(CASES)} cases differ from R on this machine.")
    elif rounds_otherwise:
        print("\n" + _OTHER_ROUNDING.format(len(CASES)))
    else:
        print(f"\nValues and signs agree with R in all {len(CASES)} cases.")
    return not failures


def _libraries() -> Iterator[str]:
    yield f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    for name, package in ("NumPy", np), ("SciPy", scipy):
        built = package.show_config(mode="dicts")["Build Dependencies"]
        parts = (f"{kind.upper()} {built[kind]['name']}" for kind in ("blas", "lapack"))
        yield f"{name} {package.__version__}, built with {' and '.join(parts)}"
    for pool in threadpool_info():
        if pool["user_api"] == "blas":
            yield f"Loaded: {pool['internal_api']} {pool['version']}, {pool['filepath']}"
    yield "SciPy's LAPACK is version {}.{}.{}".format(*scipy.linalg.lapack.ilaver())
