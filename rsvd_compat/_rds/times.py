"""R's dates, times and durations, which are counts of days, seconds or some other unit."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._model.errors import RError

SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 7 * 86400}
_TICKS_PER_SECOND = {"ns": 10**9, "us": 10**6, "ms": 10**3, "s": 1}
# NumPy counts ticks in 64 bits. This is just under 2^63, to leave room for rounding.
_MOST_TICKS = 9.22e18


def as_times(counts: NDArray[Any], unit: str, kind: Literal["M", "m"]) -> NDArray[Any]:
    """`datetime64` ("M") or `timedelta64` ("m"), at the finest resolution that spans the values.

    Neither has an infinity, and NaT would pass for NA. So an infinity makes an array of objects.
    """
    finite = np.isfinite(counts)
    ticks, resolution = _ticks(np.where(finite, counts, 0.0), SECONDS[unit])
    times: NDArray[Any] = ticks.view(f"{kind}8[{resolution}]")
    times[~finite] = "NaT"
    if (infinite := np.isinf(counts)).any():
        times = np.asarray(pd.array(times).astype(object))
        times[infinite] = counts[infinite]
    return times


def _ticks(counts: NDArray[np.float64], unit: int) -> tuple[NDArray[np.int64], str]:
    longest = float(np.abs(counts).max(initial=0)) * unit
    fitting = [name for name, rate in _TICKS_PER_SECOND.items() if longest * rate < _MOST_TICKS]
    if not fitting:
        raise RError(f"holds {longest:g} seconds, which is past the range of NumPy's times")
    rate, seconds = _TICKS_PER_SECOND[fitting[0]], counts * unit
    whole = np.floor(seconds)
    ticks = whole.astype(np.int64) * rate
    if (whole == seconds).all():
        return ticks, fitting[0]
    ticks += np.rint((seconds - whole) * rate).astype(np.int64)
    if fitting[0] == "ns":
        # Today's date plus 0.1 s is 0.099999905 s as a double. Where whole microseconds give the
        # same double, they are the time that was meant.
        micro = np.rint(seconds * 1e6)
        ticks = np.where(micro / 1e6 == seconds, micro.astype(np.int64) * 1000, ticks)
    return ticks, fitting[0]
