"""R's `set.seed`, `runif`, `rnorm` and `sample`, with R's default generators."""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._model.arguments import describe, flag, number
from .._model.coerce import as_real_matrix
from .._model.errors import RError, warn
from .._model.inputs.base import Column, holder_of
from .._model.missing import NA
from .._numerics.random.sampling import draw
from .._numerics.random.twister import Stream

_MAX_POPULATION = 4.5e15
_MAX_INTEGER = 2**31 - 1

# One stream for the process, as in R. A call holds the lock for all of its draws.
_stream = Stream()
_lock = threading.Lock()


def set_seed(seed: int | None) -> None:
    """Start R's stream of random numbers from `seed`.

    The stream is separate from NumPy's, and shared by all threads.

    Parameters
    ----------
    seed : int or None
        None starts from an unpredictable state.

    Examples
    --------
    >>> set_seed(1)
    >>> rnorm(2).round(7)
    array([-0.6264538,  0.1836433])
    """
    if seed is None:
        seed = int(np.random.default_rng().integers(_MAX_INTEGER))
    whole = _whole(
        seed, "supplied seed is not a valid integer", "seed", -_MAX_INTEGER, _MAX_INTEGER
    )
    with _lock:
        _stream.seed(whole)


def runif(n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> NDArray[np.float64]:
    """Uniform random numbers, the same ones that R draws.

    Parameters
    ----------
    n : int or vector
        How many; of a vector, its length.
    min, max : float or vector
        The limits, recycled to length `n`.

    Returns
    -------
    ndarray
        A vector, even of one number.

    Examples
    --------
    >>> set_seed(1)
    >>> runif(3).round(7)
    array([0.2655087, 0.3721239, 0.5728534])
    """
    count = _count(n)
    low, high = _recycled(min, "min", count), _recycled(max, "max", count)
    with np.errstate(all="ignore"):
        valid = np.isfinite(low) & np.isfinite(high) & (low <= high)
        return _affine(_stream.uniform, count, low, high - low, valid, valid & (low < high))


def rnorm(n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> NDArray[np.float64]:
    """Normal random numbers, the same ones that R draws, to 1e-14.

    Parameters
    ----------
    n : int or vector
        How many; of a vector, its length.
    mean, sd : float or vector
        The means and standard deviations, recycled to length `n`.

    Returns
    -------
    ndarray
        A vector, even of one number.

    Examples
    --------
    >>> set_seed(1)
    >>> rnorm(2, mean=[0, 100]).round(4)
    array([ -0.6265, 100.1836])
    """
    count = _count(n)
    center, spread = _recycled(mean, "mean", count), _recycled(sd, "sd", count)
    with np.errstate(all="ignore"):
        valid = ~np.isnan(center) & np.isfinite(spread) & (spread >= 0)
        varies = valid & np.isfinite(center) & (spread > 0)
        return _affine(_stream.normal, count, center, spread, valid, varies)


def sample(
    x: ArrayLike, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """A random sample or permutation, the same one that R draws.

    Parameters
    ----------
    x : int or vector
        The items. One number of at least 1 stands for 1 to that number, as in R: subtract 1 from
        the result to use it as positions.
    size : int, optional
        How many to draw; by default as many as there are items.
    replace : bool
        Whether an item can be drawn again.
    prob : vector, optional
        A weight for each item.

    Returns
    -------
    ndarray
        The drawn items. A named array keeps its names, and a series stays a series.

    Examples
    --------
    >>> set_seed(42)
    >>> sample(5)
    array([1, 5, 4, 3, 2])
    >>> sample(["heads", "tails"], 3, replace=True, prob=[9, 1]).tolist()
    ['heads', 'heads', 'heads']
    """
    items = _items(x)
    counts_up = len(items) == 1 and np.asarray(items).dtype.kind in "iuf"
    first = np.asarray(items)[0] if counts_up else 0
    counts_up = bool(1 <= first < math.inf)
    n = (
        _whole(first, "invalid first argument", "x", 1, _MAX_POPULATION)
        if counts_up
        else len(items)
    )
    count = n if size is None else _whole(size, "invalid 'size' argument", "size", 0, 2**52)
    replace = flag(replace, "replace")
    if count and not n:
        raise RError("invalid first argument: 'x' is empty")
    if count > n and not replace:
        raise RError(
            "cannot take a sample larger than the population when 'replace = FALSE': "
            f"'size' is {count:,} and there are {n:,} items"
        )
    if n > _MAX_INTEGER and count > n / 2 and not replace:
        raise RError(f"invalid 'size' argument: of over {_MAX_INTEGER:,} items, draw at most half")
    weights = None if prob is None else _weights(prob, n, 1 if replace else max(count, 1))
    with _lock:
        positions = draw(_stream, n, count, replace, weights)
    if counts_up:
        return np.add(positions, 1, out=positions)
    return items[positions]


def _items(x: Any) -> Any:
    holder = holder_of(x)
    if isinstance(holder, Column) and np.ndim(x):
        return holder.elements()
    if isinstance(x, range):
        return np.arange(x.start, x.stop, x.step)
    if holder.is_frame:
        raise RError(
            "invalid first argument: R would shuffle the columns; "
            "for rows of a data frame, write frame.iloc[sample(len(frame)) - 1]"
        )
    try:
        items = np.asanyarray(x)
    except ValueError:  # ragged
        items = np.array(None)
    if items.ndim == 0 and items.dtype.kind == "O":
        raise RError(
            f"invalid first argument: 'x' must be a vector or a number up to {_MAX_POPULATION:g}, "
            f"not {describe(x)}"
        )
    return items if items.ndim == 1 else items.ravel(order="F")


def _weights(prob: object, n: int, needed: int) -> NDArray[np.float64]:
    weights = _doubles(prob, "prob", "NA in probability vector")
    if len(weights) != n:
        raise RError(f"incorrect number of probabilities: {len(weights):,} for {n:,} items")
    bad = ~((weights >= 0) & (weights < np.inf))
    if bad.any():
        where = int(bad.argmax())
        words = (
            "negative probability" if np.isfinite(weights[where]) else "NA in probability vector"
        )
        raise RError(f"{words}: 'prob' is {weights[where]} at position {where}")
    if (positive := np.count_nonzero(weights)) < needed:
        raise RError(f"too few positive probabilities: there are {positive:,}, not {needed:,}")
    with np.errstate(over="ignore"):
        if weights.sum() == np.inf:
            raise RError("NA in probability vector: the sum of 'prob' overflows; scale it down")
    return weights


def _whole(value: object, words: str, name: str, low: float, high: float) -> int:
    try:
        whole = int(number(value, name))
        if low <= whole <= high:
            return whole
    except (RError, OverflowError):
        pass
    raise RError(
        f"{words}: '{name}' must be a number from {low:,.0f} to {high:,.0f}, not {describe(value)}"
    )


def _count(n: Any) -> int:
    length = 1 if isinstance(n, int | float) else np.size(n)
    return _whole(n, "invalid arguments", "n", 0, 2**52) if length == 1 else int(length)


def _doubles(values: object, name: str, words: str) -> NDArray[np.float64]:
    return as_real_matrix(values, name, words).dense().ravel(order="F")


def _recycled(values: object, name: str, count: int) -> Any:
    if isinstance(values, float) or (isinstance(values, int) and abs(values) < 2**63):
        return np.float64(values)
    doubles = _doubles(values, name, "invalid arguments")
    if len(doubles) < 2:
        return doubles[0] if len(doubles) else np.float64(NA)
    return np.tile(doubles, -(-count // len(doubles)))[:count]


def _affine(
    standard: Callable[[int], NDArray[np.float64]],
    count: int,
    shift: Any,
    factor: Any,
    valid: Any,
    varies: Any,
) -> NDArray[np.float64]:
    """`shift + factor * draws`. As in R, a value that cannot vary uses up no draw."""
    if varies.all():
        with _lock:
            draws = standard(count)
        if factor.ndim or (factor, shift.ndim or shift) != (1, 0):
            draws *= factor
            draws += shift
        return draws
    shift, factor, valid, varies = (
        np.broadcast_to(x, count) for x in (shift, factor, valid, varies)
    )
    values = np.where(valid, shift, np.nan)
    with _lock:
        values[varies] += factor[varies] * standard(int(varies.sum()))
    if not valid.all():
        warn("NAs produced")
    return values
