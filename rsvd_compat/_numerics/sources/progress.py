"""A progress bar for long passes, where a person is watching."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

DELAY_SECONDS = 2.0


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Give a function that counts finished work. The bar appears once the pass proves long."""
    started = time.monotonic()
    done = 0
    bar: Any = None

    def advance(amount: int) -> None:
        nonlocal done, bar
        done += amount
        if bar is not None:
            bar.update(amount)
        elif time.monotonic() - started >= DELAY_SECONDS and _is_watched():
            from tqdm import tqdm

            bar = tqdm(desc="rsvd_compat", total=total, initial=done, unit=unit, leave=False)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
