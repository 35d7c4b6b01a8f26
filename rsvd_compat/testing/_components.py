"""Comparing decompositions: one sign for each component, and only what R determines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._numerics.arrays import EPS
from ._angles import PARALLEL, cosines, phases
from ._findings import Findings, components, largest
from ._layout import Layout, layout_of
from ._operands import Record, Table
from ._spectrum import TIED, Spectrum
from ._tolerances import FLOOR

_MOST_OBLIQUE = 1e3


@dataclass(frozen=True)
class _Pair:
    """One matrix on both sides, with the natural size of each of its columns."""

    name: str
    actual: NDArray[Any]
    expected: Table
    size: NDArray[np.float64]
    is_scores: bool


def check_components(found: Findings, actual: Record, expected: Record, prefix: str) -> set[str]:
    """Check the values, vectors and scores of a decomposition, and return their names."""
    layout = layout_of(expected)
    if layout is None:
        return set()
    done = set()
    ours, values = actual.table(layout.values), expected.table(layout.values)
    if ours and values and layout.power == 2:
        done.add(layout.values)
        if found.check_layout(prefix + layout.values, ours, values):
            floor = _floor_of_roots(values.values, found.rtol)
            found.check_values(prefix + layout.values, ours.values, values, floor, found.rtol)
    spread = _values_of_all(expected, layout)
    pairs = []
    for name in layout.matrices:
        ours, theirs = actual.table(name), expected.table(name)
        if ours and theirs and theirs.values.ndim == 2:
            done.add(name)
            if found.check_layout(prefix + name, ours, theirs) and theirs.values.size:
                is_scores = name == layout.scores
                size = _column_sizes(theirs.values, is_scores, spread)
                pairs.append(_Pair(prefix + name, ours.values, theirs, size, is_scores))
    if pairs:
        spectrum = Spectrum(spread, layout.power, found.rtol)
        _check_vectors(found, pairs, spectrum, _centring_noise(expected))
    return done


def _values_of_all(fit: Record, layout: Layout) -> NDArray[Any]:
    """A value for each of R's components, with NaN where R gives none."""
    table = fit.all_values or fit.table(layout.values)
    values = table.values.ravel() if table and np.isfinite(table.values).all() else np.zeros(0)
    shapes = [t.values.shape for name in layout.matrices if (t := fit.table(name))]
    *others, widest = sorted([(0, 0), *(s for s in shapes if len(s) == 2)], key=lambda s: s[1])
    # In an svd, one of u and v may go on into the null space. Otherwise the values were cut short.
    goes_on = layout.values == "d" and len(values) and all(max(s) <= len(values) for s in others)
    extra = max(widest[1] - len(values), 0)
    return np.append(values, np.full(extra, 0.0 if goes_on else np.nan))


def _floor_of_roots(sdev: NDArray[Any], rtol: float) -> NDArray[np.float64]:
    """The usual floor, applied to the variances, because those are what princomp computes."""
    slack = np.sqrt(rtol * FLOOR) * largest(sdev)
    floor: NDArray[np.float64] = np.hypot(sdev, slack) - sdev
    return floor


def _column_sizes(matrix: NDArray[Any], is_scores: bool, sdev: NDArray[Any]) -> Any:
    size = largest(matrix, axis=0)
    if is_scores:
        return np.fmax(size, np.abs(sdev[: len(size)]))
    # Unit vectors, but the entries of a very long one are all small.
    return np.maximum(size, min(1.0, 10 * size.max()))


def _centring_noise(expected: Record) -> float:
    """How far the last bit of the centre moves the scores, in R as anywhere."""
    center, scale = expected.table("center"), expected.table("scale")
    if center is None:
        return 0.0
    offset = center.values
    if scale and scale.values.shape == offset.shape and scale.values.all():
        offset = offset / scale.values
    return float(EPS * np.sqrt(offset.size) * largest(offset))


def _check_vectors(found: Findings, pairs: list[_Pair], spectrum: Spectrum, noise: float) -> None:
    cosine = cosines([(pair.actual, pair.expected.values) for pair in pairs])
    count = len(cosine)
    single = ~(spectrum.tied | spectrum.null)[:count]
    turn = phases(cosine)
    # A complex phase within the tolerance is an ordinary error, and is left to count as one.
    flipped = single & (np.abs(cosine) > PARALLEL)
    flipped &= np.abs(turn - 1) > np.minimum(spectrum.tolerance[:count], 1)
    found.flipped.update(np.flatnonzero(flipped).tolist())
    turn = np.where(flipped, turn, 1)
    ties = [(members, _rotation(pairs, members)) for members in spectrum.ties()]

    for pair in pairs:
        wanted, width = pair.expected.values, pair.actual.shape[1]
        aligned = pair.actual.astype(np.result_type(pair.actual, turn), copy=False)
        if flipped.any() or not single.all():
            aligned = aligned * turn[:width]
        free = spectrum.null[:width].copy()
        for members, rotation in ties:
            if rotation is not None and members[-1] < width:
                aligned[:, members] = aligned[:, members] @ rotation
            else:
                free[members[members < width]] = True
        floor = spectrum.tolerance[:width] * pair.size
        if pair.is_scores:
            floor += found.rtol * FLOOR * pair.size.max() + noise
            # Null scores have no sign or direction, but they must be as small as R's.
            null = spectrum.null[:width]
            floor[null] += 2 * pair.size[null] + TIED * pair.size.max()
            free &= ~null
        if free.any():
            _check_free_columns(found, pair, free, spectrum)
            hidden = free & np.isfinite(aligned) & np.isfinite(wanted)
            aligned = np.where(hidden, wanted, aligned)
            found.compared -= int(hidden.sum())
        found.check_values(pair.name, aligned, pair.expected, floor)

    for kind, which in ("tied", spectrum.tied[:count]), ("null", spectrum.null[:count]):
        if which.any():
            positions = np.flatnonzero(which).tolist()
            found.notes.append(f"not determined by R: {kind} {components(positions)}")


def _rotation(pairs: list[_Pair], members: NDArray[np.intp]) -> NDArray[Any] | None:
    """The one change of basis that best takes a tied group to R's, in every matrix that has it."""
    whole = [pair for pair in pairs if members[-1] < pair.actual.shape[1]]
    if not whole:
        return None
    blocks = [
        np.hstack([pair.actual[:, members], pair.expected.values[:, members]])
        / ((pair.size.max() or 1) if pair.is_scores else 1)
        for pair in whole
    ]
    ours, theirs = np.hsplit(np.nan_to_num(np.vstack(blocks), posinf=0, neginf=0), 2)
    if np.array_equal(ours, theirs):
        return np.eye(len(members))
    # The eigenvectors of an asymmetric matrix are unit vectors at any angle to each other.
    are_units = np.allclose(np.linalg.norm([ours, theirs], axis=1), 1, rtol=1e-9, atol=0)
    # If R's are all but parallel, any vectors that include that one would combine to give them.
    if len(pairs) == 1 and are_units and 1 + 1e-8 < np.linalg.cond(theirs) < _MOST_OBLIQUE:
        return np.asarray(np.linalg.lstsq(ours, theirs, rcond=None)[0])
    left, _, right = np.linalg.svd(ours.conj().T @ theirs)
    return np.asarray(left @ right)


def _check_free_columns(
    found: Findings, pair: _Pair, free: NDArray[np.bool_], spectrum: Spectrum
) -> None:
    """Columns that R picks from a larger space must be orthogonal and as long, if R's are."""
    ours, theirs, allowed = pair.actual, pair.expected.values, max(found.rtol, 1e-12)
    if pair.is_scores:
        complete = np.isfinite(theirs).all(axis=1)
        ours, theirs = ours[complete] / pair.size, theirs[complete] / pair.size
        lengths = np.linalg.norm(theirs, axis=0)
        ours, theirs = ours / lengths, theirs / lengths
        allowed = max(allowed, spectrum.tolerance[: len(free)].max())
    identity = np.eye(len(free))
    if not np.allclose(theirs.conj().T @ theirs, identity, rtol=0, atol=1e-8):
        return
    error = np.abs(ours.conj().T @ ours[:, free] - identity[:, free]).max()
    # NaN and Inf in the input are reported by their places, but an overflow here is not.
    if np.isfinite(ours).all() and not error <= allowed:
        what = "orthogonal and as long as R's" if pair.is_scores else "orthonormal"
        found.fail(pair.name, f"tied or null columns are not {what}: error {error:.2g}")
