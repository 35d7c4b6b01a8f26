"""Comparing decompositions: one sign for each component, and only what R determines."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .angles import PARALLEL, cosines, largest, phases
from .cells import check_layout, check_values
from .findings import Findings
from .forms import Record, Table
from .layout import Layout, is_truncated
from .plain import TURNED_BACK
from .spectrum import Spectrum
from .tolerances import NOISE
from .words import components

# Past this condition number, R's tied eigenvectors are too near to parallel to span a subspace.
_MOST_OBLIQUE = 1e3
# A component that is allowed this many times `rtol` is named in the verdict.
_LOOSE = 100
_UNDETERMINED = "not determined by R"


@dataclass(frozen=True)
class _Pair:
    """One matrix on both sides, with the natural size of each of its columns."""

    name: str
    actual: NDArray[Any]
    expected: Table
    size: NDArray[np.float64]
    is_scores: bool
    is_loadings: bool


def check_components(
    found: Findings,
    prefix: str,
    actual: Record,
    expected: Record,
    layout: Layout,
    wanted: Collection[str],
) -> set[str]:
    """Check the `wanted` values, vectors and scores of a decomposition, and return their names."""
    whole = expected.uncut or expected
    spectrum = Spectrum(whole, layout, found.options.rtol)
    done, pairs = set(), []
    for name in (layout.values, "importance", *layout.matrices):
        ours, theirs = actual.table(name), expected.table(name)
        dimensions = 1 if name == layout.values else 2
        if name not in wanted or not (ours and theirs and theirs.values.ndim == dimensions):
            continue
        done.add(name)
        if not (check_layout(found, prefix + name, ours, theirs) and theirs.values.size):
            continue
        if name in layout.matrices:
            is_scores, is_loadings = name == layout.scores, name == layout.vectors[0]
            size = _column_sizes(theirs.values, is_scores, spectrum.values)
            pairs.append(_Pair(prefix + name, ours.values, theirs, size, is_scores, is_loadings))
        else:
            _check_spread(found, prefix + name, ours, theirs, spectrum)
    if pairs:
        _check_vectors(found, pairs, spectrum, is_truncated(whole, layout))
    return done


def _check_spread(
    found: Findings, name: str, actual: Table, expected: Table, spectrum: Spectrum
) -> None:
    """Check the values, or a summary's table, which has them in its first row."""
    floor, count = np.zeros(expected.values.shape), expected.values.shape[-1]
    if count <= len(spectrum.values):
        np.atleast_2d(floor)[0] = np.nan_to_num(spectrum.value_floor[:count])
        if len(zeros := np.flatnonzero(spectrum.is_zero[:count])) and found.options.rtol:
            found.leave(f"null {components(zeros.tolist())}", why=_UNDETERMINED)
    wrong = check_values(found, name, actual, expected, floor)
    ours, theirs = (side.values**spectrum.power for side in (actual, expected))
    if len(wrong[0]) and np.abs(ours - theirs).max() <= NOISE * largest(theirs):
        found.notes.append(
            f"{name} differs by no more than the rounding error of its largest value, so R's own "
            "small components may be the inaccurate ones. Scale the columns on both sides."
        )


def _column_sizes(matrix: NDArray[Any], is_scores: bool, sdev: NDArray[Any]) -> Any:
    size = largest(matrix, axis=0)
    if is_scores:
        return np.fmax(size, np.abs(sdev[: len(size)]))
    # Unit vectors, but the entries of a very long one are all small.
    return np.maximum(size, min(1.0, 10 * size.max()))


def _check_vectors(
    found: Findings, pairs: list[_Pair], spectrum: Spectrum, is_cut_short: bool
) -> None:
    cosine = cosines([(pair.actual, _directions(pair, spectrum)) for pair in pairs])
    count = len(cosine)
    single = ~(spectrum.tied | spectrum.null)[:count]
    turn = phases(cosine)
    # A complex phase within the tolerance is an ordinary error, and is left to count as one.
    flipped = single & (np.abs(cosine) > PARALLEL)
    flipped &= np.abs(turn - 1) > np.minimum(spectrum.tolerance[:count], 1)
    _keep_flips(found, pairs, np.flatnonzero(flipped).tolist())
    turn = np.where(flipped, turn, 1)
    ties = [(members, _rotation(pairs, members)) for members in spectrum.ties()]

    failing: set[int] = set()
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
        if pair.is_scores:
            free &= ~spectrum.null[:width]
        if free.any():
            _check_free_columns(found, pair, free, spectrum)
            hidden = free & np.isfinite(aligned) & np.isfinite(wanted)
            aligned = np.where(hidden, wanted, aligned)
            found.compared -= int(hidden.sum())
        floor = _floor(pair, spectrum, found.options.rtol)
        ours = pair.expected.holding(aligned)
        wrong = check_values(found, pair.name, ours, pair.expected, floor, relative=False)
        failing.update(np.unique(wrong[1]).tolist())
        if flipped[:width].any():
            found.items[-1] = replace(found.items[-1], text=found.items[-1].text + TURNED_BACK)

    for kind, which in ("tied", spectrum.tied[:count]), ("null", spectrum.null[:count]):
        if which.any():
            found.leave(f"{kind} {components(np.flatnonzero(which).tolist())}", why=_UNDETERMINED)
    tolerance = np.where(single, spectrum.tolerance[:count], 0)
    if len(loose := np.flatnonzero(tolerance > _LOOSE * found.options.rtol)):
        why = f"close to a tie or to 0, so checked only to {tolerance.max():.0e}"
        found.leave(components(loose.tolist()), why=why)
    if is_cut_short and count == len(spectrum.values) and count - 1 in failing:
        found.notes.append(
            "R's result is truncated, and does not show whether its last component is tied with "
            "the next. If it is, R does not determine it: ask both sides for one more."
        )


def _directions(pair: _Pair, spectrum: Spectrum) -> NDArray[Any]:
    """R's matrix, less the scores that are all rounding error and so say nothing of a sign."""
    is_noise = spectrum.is_zero[: pair.actual.shape[1]] & pair.is_scores
    return np.where(is_noise, 0, pair.expected.values) if is_noise.any() else pair.expected.values


def _keep_flips(found: Findings, pairs: list[_Pair], positions: list[int]) -> None:
    names = max((pair.expected.dimnames[1] or () for pair in pairs), key=len)
    free = [j for j in positions if found.options.frees_sign(j, *names[j : j + 1])]
    found.flipped.update(positions)
    found.wrongly_flipped.update({*positions} - {*free})
    if free:
        found.leave(f"flipped {components(free)}", why="signs ignored")


def _floor(pair: _Pair, spectrum: Spectrum, rtol: float) -> Any:
    """The error allowed in each entry of a matrix."""
    kept = slice(pair.actual.shape[1])
    if pair.is_loadings:
        return spectrum.loading_tolerance(pair.actual.shape, rtol) * pair.size
    floor = spectrum.tolerance[kept] * pair.size
    if pair.is_scores:
        floor += spectrum.score_floor[kept] * pair.size.max() + spectrum.centring[kept]
        # Null scores have no sign or direction, but they must be as small as R's.
        null = spectrum.null[kept]
        floor[null] += 2 * pair.size[null] + spectrum.noise[kept][null] * pair.size.max()
    return floor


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
    ours, theirs, allowed = pair.actual, pair.expected.values, max(found.options.rtol, 1e-12)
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
