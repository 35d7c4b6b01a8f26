"""Finding the signs that rounding decides, from a result alone.

LAPACK takes each sign from an entry of a partly reduced matrix. If that entry is zero but for
rounding, builds of R disagree. A whole result multiplies out to its data, so we can see which signs
change when the last bits of that data do.
"""

from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from ..._numerics.arrays import EPS
from .._verdict.angles import largest
from .._verdict.forms import Record
from .._verdict.layout import Layout, is_truncated, layout_of
from .._verdict.tolerances import NOISE

# The fewest miss in 3 cases of 100 a sign that rounding turns one time in five. Eigenvectors turn
# more rarely: on R's data sets, 16 trials missed five flips between its builds, and 64 missed none.
_FEWEST_TRIALS, _MOST_TRIALS = 16, 128
# The fewest trials take about a second for this many components.
_MOST_COMPONENTS = 200


def fragile_signs(*fits: Record) -> set[int]:
    """The components whose sign rounding decides, by the first of `fits` that is whole."""
    for fit in fits:
        layout = layout_of(fit)
        vectors = fit.table(layout.vectors[0]) if layout else None
        if layout is None or vectors is None or vectors.values.ndim != 2:
            continue
        if layout.power == 2:
            # princomp makes the first loading of each component positive.
            return set(np.flatnonzero(np.abs(vectors.values[0]) < 100 * NOISE).tolist())
        if (data := _data(fit, layout, vectors.values)) is not None:
            return _changing_signs(data, is_symmetric=layout.power == 1)
    return set()


def _data(fit: Record, layout: Layout, vectors: NDArray[Any]) -> NDArray[Any] | None:
    """The matrix that was decomposed, up to a factor."""
    values, left = fit.table(layout.values), fit.table(layout.matrices[-1])
    if not (values and left and left.values.ndim == 2) or is_truncated(fit, layout):
        return None
    count = values.values.size
    if not count <= min(left.values.shape[1], vectors.shape[1], _MOST_COMPONENTS):
        return None
    vectors, weighted = vectors[:, :count], left.values[:, :count]
    if not np.allclose(vectors.conj().T @ vectors, np.eye(count)):
        return None
    if not layout.scores:
        weighted = weighted * values.values.ravel()
    weighted = weighted[np.isfinite(weighted).all(axis=1)]
    data: NDArray[Any] = (weighted / (largest(weighted) or 1)) @ vectors.conj().T
    # A zero in the data is exact in every build, and must not come back as noise.
    data[np.abs(data) < 8 * EPS * largest(data, axis=0)] = 0
    return data if data.size else None


def _changing_signs(data: NDArray[Any], is_symmetric: bool) -> set[int]:
    data = _shortened(data) if len(data) >= data.shape[1] else _shortened(data.T).T
    generator = np.random.default_rng(0)
    trials = []
    affordable = int(_FEWEST_TRIALS * (_MOST_COMPONENTS / min(data.shape)) ** 2)
    for _ in range(min(affordable, _MOST_TRIALS)):
        nudged = data * (1 + 4 * EPS * generator.standard_normal(data.shape))
        if is_symmetric:
            trials.append(scipy.linalg.eigh(nudged, driver="evr")[1][:, ::-1])
        else:
            trials.append(scipy.linalg.svd(nudged, full_matrices=False)[2].T)
    cosines = np.einsum("ij,tij->tj", trials[0].conj(), np.array(trials))
    return set(np.flatnonzero((cosines.real < 0).any(axis=0)).tolist())


def _shortened(tall: NDArray[Any]) -> NDArray[Any]:
    """A matrix with the same signs: a QR sees the rows past the first p only in their triangle."""
    width = tall.shape[1]
    if len(tall) <= 2 * width:
        return tall
    return np.vstack([tall[:width], np.linalg.qr(tall[width:], mode="r")])
