"""Prove that a port agrees with R, and if it does not, learn why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._asking.fixture import RFixture as RFixture
    from ._asking.live import run_r as run_r
    from ._compare import Comparison as Comparison
    from ._compare import assert_matches_r as assert_matches_r
    from ._compare import compare as compare
    from ._signs import align_signs as align_signs
else:
    # Loaded on first use, because pytest imports this package to reach the plugin.
    _HOMES = {
        "Comparison": "_compare",
        "RFixture": "_asking.fixture",
        "align_signs": "_signs",
        "assert_matches_r": "_compare",
        "compare": "_compare",
        "run_r": "_asking.live",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
