"""The stream of random numbers that R's default generators make from the Mersenne Twister."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# Draws are made in runs that stay in the cache.
_RUN = 2**14
# Below this many, a Python loop beats the fixed cost of array operations.
_FEW = 64
# A word of zero gives this, since a uniform draw is never 0.
_SMALLEST_UNIFORM = 1.1641532185403984e-10


class Stream:
    """Each method takes exactly as many words as R does, so later draws agree too."""

    def __init__(self) -> None:
        self._twister = np.random.MT19937()

    def seed(self, seed: int) -> None:
        """Fill the state from the congruential generator 69069 x + 1, past its first 51 steps."""
        powers = np.cumprod(np.full(51 + 624, 69069, np.uint32), dtype=np.uint32)
        increments = np.cumsum(powers, dtype=np.uint32) - powers + np.uint32(1)
        key = (powers * np.uint32(seed % 2**32) + increments)[51:]
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def uniform(self, count: int) -> NDArray[np.float64]:
        return _in_runs(self._uniform, count)

    def normal(self, count: int) -> NDArray[np.float64]:
        """By inversion. One uniform is too coarse for the tails, so a second refines it."""
        from scipy.special import ndtri

        def run(count: int) -> NDArray[np.float64]:
            draws = self._uniform(2 * count)
            return ndtri((np.floor(draws[::2] * 2.0**27) + draws[1::2]) * 2.0**-27)

        return _in_runs(run, count)

    def below(self, limit: int, count: int) -> NDArray[np.int64]:
        """Integers from 0 to `limit` - 1, by rejection."""
        out = np.empty(count, np.int64)
        done = 0
        while count - done > _FEW:
            tries = self._tries(limit, min(count - done, _RUN))
            kept = tries.compress(tries < limit)
            out[done : done + len(kept)] = kept
            done += len(kept)
        out[done:] = [self._one_below(limit) for _ in range(count - done)]
        return out

    def below_falling(self, limit: int, count: int) -> NDArray[np.int64]:
        """One integer below `limit`, the next below `limit` - 1, and so on."""
        out = np.empty(count, np.int64)
        done = 0
        while done < count:
            now = limit - done
            until_fewer_bits = now - (1 << (now - 1).bit_length() >> 1)
            size = min(count - done, until_fewer_bits, _RUN)
            if size <= _FEW:
                kept: Any = [self._one_below(now - i) for i in range(size)]
            else:
                kept = _accepted(self._tries(now, size), now)
            out[done : done + len(kept)] = kept
            done += len(kept)
        return out

    def below_and_uniform(
        self, limit: int, count: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """An integer below `limit` and then a uniform, `count` times over."""
        integers, uniforms = np.empty(count, np.int64), np.empty(count)
        width, done, words = _words_for(limit), 0, np.empty(0, np.int64)
        while done < count:
            needed = min((count - done) * (width + 1), _RUN)
            words = np.concatenate([words, self._words(needed - len(words))])
            # Make a try at every word, and then follow the ones that come one after another.
            tries = _candidates(sliding_window_view(words[:-1], width), limit)
            following = np.arange(width, width + len(tries)) + (tries < limit)
            made = _path(following)
            kept = made.compress(tries.take(made) < limit)
            integers[done : done + len(kept)] = tries[kept]
            uniforms[done : done + len(kept)] = _uniforms(words[kept + width])
            done, words = done + len(kept), words[following[made[-1]] :]
        return integers, uniforms

    def _words(self, count: int) -> NDArray[np.int64]:
        return self._twister.random_raw(count).view(np.int64)

    def _uniform(self, count: int) -> NDArray[np.float64]:
        return _uniforms(self._words(count))

    def _tries(self, limit: int, count: int) -> NDArray[np.int64]:
        return _candidates(self._words(count * _words_for(limit)).reshape(count, -1), limit)

    def _one_below(self, limit: int) -> int:
        bits, word = (limit - 1).bit_length(), self._twister.random_raw
        while True:
            value = 0
            for _ in range(_words_for(limit)):
                value = value << 16 | word() >> 16
            if (value := value & (1 << bits) - 1) < limit:
                return value


def _uniforms(words: NDArray[np.int64]) -> NDArray[np.float64]:
    draws: NDArray[np.float64] = np.multiply(words, 2.0**-32)
    np.maximum(draws, _SMALLEST_UNIFORM, out=draws)
    return draws


def _words_for(limit: int) -> int:
    return (limit - 1).bit_length() // 16 + 1


def _candidates(words: NDArray[np.int64], limit: int) -> NDArray[np.int64]:
    """From the top halves of each row of words, an integer with just enough bits for `limit`."""
    tries = words[:, 0] >> 16
    for column in words.T[1:]:
        tries = tries << 16 | column >> 16
    return tries & (1 << (limit - 1).bit_length()) - 1


def _path(following: NDArray[np.int64]) -> NDArray[np.int64]:
    """0, following[0], following[following[0]], ... up to the end."""
    end = len(following)
    jumps = [np.append(np.minimum(following, end), end)]
    for _ in range(5):
        jumps.append(jumps[-1].take(jumps[-1]))
    # Walk in the longest strides, and then fill in the steps between by halving.
    stops, longest = [0], jumps.pop().item
    while stops[-1] < end:
        stops.append(longest(stops[-1]))
    path = np.array(stops)
    for jump in reversed(jumps):
        path = np.array([path, jump.take(path)]).ravel(order="F")
    return path[: path.searchsorted(end)]


def _in_runs(draw: Callable[[int], NDArray[np.float64]], count: int) -> NDArray[np.float64]:
    if count <= _RUN:
        return draw(count)
    out = np.empty(count)
    for start in range(0, count, _RUN):
        out[start : start + _RUN] = draw(min(_RUN, count - start))
    return out


def _accepted(tries: NDArray[np.int64], limit: int) -> NDArray[np.int64]:
    """The tries that are below `limit` less the number accepted before them."""
    # A try depends only on earlier ones, so each round settles a longer prefix. Few lie near
    # enough to the limit to be in doubt, and a handful of rounds settle all.
    tries = tries.compress(tries < limit)
    accepted = np.ones(len(tries), np.bool_)
    while True:
        revised = tries + (np.cumsum(accepted) - accepted) < limit
        if np.array_equal(revised, accepted):
            return tries.compress(accepted)
        accepted = revised
