"""Comparing decompositions: one sign for each component, and only what R determines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._angles import PARALLEL, cosines, phases
from ._findings import FLOOR, Findings, largest
from ._layout import layout_of
from ._operands import Record, Table
from ._spectrum import TIED, Spectrum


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
    spread = None if values is None else values.values.ravel()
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
        count = max(pair.actual.shape[1] for pair in pairs)
        spectrum = Spectrum(spread, count, layout.power, found.rtol)
        _check_vectors(found, pairs, spectrum, _centring_noise(expected))
    return done


def _floor_of_roots(sdev: NDArray[Any], rtol: float) -> NDArray[np.float64]:
    """The usual floor, applied to the variances, because those are what princomp computes."""
    slack = np.sqrt(rtol * FLOOR) * largest(sdev)
    floor: NDArray[np.float64] = np.hypot(sdev, slack) - sdev
    return floor


def _column_sizes(matrix: NDArray[Any], is_scores: bool, sdev: NDArray[Any] | None) -> Any:
    count = matrix.shape[1]
    if not is_scores:
        # Unit vectors, but the entries of a very long one are all small.
        return np.full(count, min(1.0, 10 * largest(matrix)))
    size = largest(matrix, axis=0)
    return size if sdev is None or len(sdev) < count else np.fmax(size, np.abs(sdev[:count]))


def _centring_noise(expected: Record) -> float:
    """How far the last bit of the centre moves the scores, in R as anywhere."""
    center, scale = expected.table("center"), expected.table("scale")
    if center is None:
        return 0.0
    offset = center.values
    if scale and scale.values.shape == offset.shape and scale.values.all():
        offset = offset / scale.values
    return float(np.finfo(float).eps * np.sqrt(offset.size) * largest(offset))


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
            _check_free_columns(found, pair, free)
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
    if len(pairs) == 1 and are_units and not _orthonormal(theirs):
        return np.asarray(np.linalg.lstsq(ours, theirs, rcond=None)[0])
    left, _, right = np.linalg.svd(ours.conj().T @ theirs)
    return np.asarray(left @ right)


def _orthonormal(matrix: NDArray[Any]) -> bool:
    return bool(np.allclose(matrix.conj().T @ matrix, np.eye(matrix.shape[1]), rtol=0, atol=1e-8))


def _check_free_columns(found: Findings, pair: _Pair, free: NDArray[np.bool_]) -> None:
    """Columns that R picks from a larger space must still be orthonormal, if R's are."""
    if (
        pair.is_scores
        or not np.isfinite(pair.actual).all()
        or not _orthonormal(pair.expected.values)
    ):
        return
    gram = pair.actual.conj().T @ pair.actual[:, free]
    error = np.abs(gram - np.eye(len(free))[:, free]).max()
    if error > max(found.rtol, 1e-12):
        found.fail(pair.name, f"tied or null columns are not orthonormal: error {error:.2g}")


def components(positions: list[int]) -> str:
    """0-based positions in words."""
    shown = ", ".join(map(str, positions[:12])) + ", ..." * (len(positions) > 12)
    return f"component{'s' * (len(positions) > 1)} {shown} (counting from 0)"
