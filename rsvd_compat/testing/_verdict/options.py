"""What the caller asked of a comparison."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, Self

DEFAULT_RTOL = 1e-9
# As in R's `merge`, this key stands for the row labels.
ROW_NAMES = "row.names"

Signs = Literal["exact", "ignore"] | Iterable[str | int]
Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Options:
    rtol: float
    atol: float
    decimals: int | None
    ignore_signs: bool
    free_signs: tuple[str | int, ...]
    key: tuple[str, ...]
    only: tuple[str, ...]

    @classmethod
    def checked(
        cls, rtol: float, atol: float, decimals: int | None, signs: Signs, key: Names, only: Names
    ) -> Self:
        if not (isinstance(rtol, Real) and 0 <= rtol < 1):
            raise ValueError(f"rtol must be at least 0 and less than 1, not {rtol!r}")
        if not (isinstance(atol, Real) and 0 <= atol < float("inf")):
            raise ValueError(f"atol must be finite and at least 0, not {atol!r}")
        if decimals is not None and not (_is_integer(decimals) and abs(decimals) <= 15):
            raise ValueError(f"decimals must be an integer from -15 to 15, not {decimals!r}")
        is_word = isinstance(signs, str)
        free = () if is_word else tuple(signs) if isinstance(signs, Iterable) else (signs,)
        if (is_word and signs not in ("exact", "ignore")) or not all(
            isinstance(column, str) or (_is_integer(column) and column >= 0) for column in free
        ):
            raise ValueError(
                "signs must be 'exact', 'ignore', or a list of the columns whose sign is free, "
                f"by name or by position from 0, not {signs!r}"
            )
        ignore = is_word and signs == "ignore"
        return cls(rtol, atol, decimals, ignore, free, _names("key", key), _names("only", only))

    def frees_sign(self, position: int, *names: str | None) -> bool:
        return self.ignore_signs or any(column in self.free_signs for column in (position, *names))

    def __str__(self) -> str:
        atol = f", atol {self.atol:g}" if self.atol else ""
        decimals = "" if self.decimals is None else f", decimals {self.decimals}"
        return f"rtol {self.rtol:g}{atol}{decimals}"


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _names(argument: str, given: Names) -> tuple[str, ...]:
    if given is None:
        return ()
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{argument} must be a name or a list of names, not {given!r}")
    return tuple(dict.fromkeys(names))
