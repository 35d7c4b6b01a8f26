"""Comparing decompositions: one sign for each component, and only what R determines."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from ._findings import FLOOR, Findings, largest
from ._operands import Record, Table

# Values this close, relative to the largest, are tied: rounding decides R's vectors for them.
_TIED = 1e-11
# However small the gap, vectors that are not tied must agree to this.
_WIDEST = 1e-3
# Two vectors are the same one, flipped or not, if their cosine is above this.
PARALLEL = 0.99


class Layout(NamedTuple):
    """Which fields of a decomposition hold what."""

    values: str
    vectors: tuple[str, ...]
    scores: str | None = None
    # The vectors are eigenvectors for `values ** power`. With 0 they are singular vectors.
    power: int = 0


_LAYOUTS = (
    Layout("sdev", ("loadings",), "scores", power=2),
    Layout("sdev", ("rotation",), "x"),
    Layout("d", ("v", "u")),
    Layout("values", ("vectors",), power=1),
)


def layout_of(record: Record) -> Layout | None:
    """The layout of an svd, prcomp, princomp or eigen result, or of some of its fields."""
    for layout in _LAYOUTS:
        vectors = [record.table(name) for name in layout.vectors]
        if record.table(layout.values) and record.table(layout.scores):
            return layout
        if any(table and table.values.ndim == 2 for table in vectors):
            return layout
    return None


@dataclass(frozen=True)
class _Pair:
    """One matrix on both sides, with the natural size of each of its columns."""

    name: str
    actual: NDArray[Any]
    expected: Table
    size: NDArray[np.float64]
    is_scores: bool


class _Spectrum:
    """Which components R determines, and how closely."""

    def __init__(self, values: NDArray[Any] | None, count: int, power: int, rtol: float) -> None:
        if values is None or not values.size or not np.isfinite(values).all():
            values = np.arange(count, 0, -1.0)
        scaled = (values / (largest(values) or 1)) ** (power or 1)
        # Columns of u or v past the last singular value belong to the null space.
        scaled = np.append(scaled, np.zeros(max(count - len(scaled), 0)))
        distance = np.abs(scaled[:, None] - scaled)
        self.group = connected_components(distance <= _TIED, directed=False)[1]
        gap = np.where(self.group[:, None] == self.group, np.inf, distance).min(1, initial=np.inf)
        self.null = np.zeros(len(scaled), dtype=bool)
        if not power:
            self.null = np.isin(self.group, self.group[np.abs(scaled) <= _TIED])
            gap = np.where(self.null, gap, np.minimum(gap, np.abs(scaled)))
        self.tied = (np.bincount(self.group)[self.group] > 1) & ~self.null
        self.tolerance = np.maximum(rtol, np.minimum(rtol * FLOOR / gap, _WIDEST))

    def ties(self) -> list[NDArray[np.intp]]:
        return [np.flatnonzero(self.group == group) for group in np.unique(self.group[self.tied])]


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
    for name in filter(None, (*layout.vectors, layout.scores)):
        ours, theirs = actual.table(name), expected.table(name)
        if ours and theirs and theirs.values.ndim == 2:
            done.add(name)
            if found.check_layout(prefix + name, ours, theirs) and theirs.values.size:
                is_scores = name == layout.scores
                size = _column_sizes(theirs.values, is_scores, spread)
                pairs.append(_Pair(prefix + name, ours.values, theirs, size, is_scores))
    if pairs:
        count = max(pair.actual.shape[1] for pair in pairs)
        spectrum = _Spectrum(spread, count, layout.power, found.rtol)
        _check_vectors(found, pairs, spectrum, _centring_noise(expected))
    return done


def phases(products: NDArray[Any]) -> NDArray[Any]:
    """The sign, or for complex numbers the phase, of each inner product; 1 where it has none."""
    usable = np.isfinite(products) & (products != 0)
    products = np.where(usable, products, 1)
    unit: NDArray[Any] = products / np.abs(products)
    return unit


def cosines(matrices: list[tuple[NDArray[Any], NDArray[Any]]]) -> NDArray[Any]:
    """For each column, the mean cosine between the actual and expected matrices that have it."""
    count = max(theirs.shape[1] for _, theirs in matrices)
    total, seen = np.zeros(count, dtype=complex), np.zeros(count)
    for pair in matrices:
        ours, theirs = map(_tamed, pair)
        lengths = np.sqrt(_inner(ours, ours).real * _inner(theirs, theirs).real)
        width = len(lengths)
        total[:width] += _inner(ours, theirs) / np.where(lengths > 0, lengths, 1)
        seen[:width] += lengths > 0
    total /= np.maximum(seen, 1)
    return total if any(np.iscomplexobj(side) for pair in matrices for side in pair) else total.real


def _inner(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    products: NDArray[Any] = np.einsum("ij,ij->j", first.conj(), second)
    return products


def _tamed(matrix: NDArray[Any]) -> NDArray[Any]:
    """The matrix up to a factor in each column, made safe to square and sum."""
    with np.errstate(all="ignore"):
        squares = _inner(matrix, matrix).real
    if np.all((squares > 1e-100) & (squares < 1e100)):
        return matrix
    finite = np.where(np.isfinite(matrix), matrix, 0)
    top = largest(finite, axis=0)
    tamed: NDArray[Any] = finite / np.where(top > 0, top, 1)
    return tamed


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


def _check_vectors(found: Findings, pairs: list[_Pair], spectrum: _Spectrum, noise: float) -> None:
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
            with np.errstate(invalid="ignore"):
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
            floor[null] += 2 * pair.size[null] + _TIED * pair.size.max()
            free &= ~null
        if free.any():
            _check_free_columns(found, pair, free)
            hidden = free & np.isfinite(aligned) & np.isfinite(wanted)
            aligned = np.where(hidden, wanted, aligned)
            found.compared -= int(hidden.sum())
        found.check_values(pair.name, aligned, pair.expected, floor)

    for kind, which in ("tied", spectrum.tied[:count]), ("null", spectrum.null[:count]):
        if which.any():
            found.notes.append(
                f"not determined by R, and compared as a subspace: {kind} "
                + components(np.flatnonzero(which).tolist())
            )


def _rotation(pairs: list[_Pair], members: NDArray[np.intp]) -> NDArray[Any] | None:
    """The one change of basis that best takes a tied group to R's, in every matrix that has it."""
    whole = [pair for pair in pairs if members[-1] < pair.actual.shape[1]]
    if not whole:
        return None
    sizes = [max(pair.size.max(), np.finfo(float).tiny) if pair.is_scores else 1 for pair in whole]
    ours, theirs = (
        np.nan_to_num(
            np.vstack(
                [matrix[:, members] / size for matrix, size in zip(side, sizes, strict=True)]
            ),
            posinf=0,
            neginf=0,
        )
        for side in ([pair.actual for pair in whole], [pair.expected.values for pair in whole])
    )
    rotation: NDArray[Any]
    if len(pairs) == 1 and not whole[0].is_scores and not _orthonormal(theirs):
        # The eigenvectors of an asymmetric matrix are unit vectors at any angle to each other.
        rotation = np.linalg.lstsq(ours, theirs, rcond=None)[0]
        lengths = np.linalg.norm(ours, axis=0)
        if np.allclose(lengths, 1) or not np.allclose(np.linalg.norm(theirs, axis=0), 1):
            return rotation
    left, _, right = np.linalg.svd(ours.conj().T @ theirs)
    rotation = left @ right
    return rotation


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
