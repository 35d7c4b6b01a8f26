"""The errors and warnings that users see."""

import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from types import FrameType, ModuleType

_PARITY = 'python -m pip install "rdata>=1.0,<1.2" zstandard'
INSTALL = {
    "plot": "python -m pip install matplotlib",
    "parity": _PARITY,
    "r": f"{_PARITY} rpy2",
    "sklearn": "python -m pip install scikit-learn",
}
"""The command that installs each extra, wherever this package itself came from."""


class RError(ValueError):
    """An error that R raises too. The message starts with R's words and then gives the cause."""

    __module__ = "rsvd_compat"


class RWarning(UserWarning):
    """A warning that R gives too."""

    __module__ = "rsvd_compat"


class RDifferenceWarning(UserWarning):
    """The result differs from the one R would give. The message says how and why."""

    __module__ = "rsvd_compat"


class RSignWarning(RDifferenceWarning):
    """Rounding decides some signs, and R's could not be followed. `components` count from 0."""

    __module__ = "rsvd_compat"

    def __init__(self, message: str = "", components: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.components = list(components)


def warn(message: str | Warning, category: type[Warning] = RWarning) -> None:
    """Warn at the line of the user's code that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rsvd_compat":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the '{extra}' extra of rsvd_compat: {INSTALL[extra]}",
            name=error.name,
        ) from None
