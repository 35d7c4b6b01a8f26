"""A question for R, and R's answer: the same whether R is live or recorded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..._model.errors import RError, warn
from ..._rds.serialization import unserialize
from ..._rds.to_python import to_python
from ..._rds.to_r import to_r
from ..._rds.value import RValue


@dataclass(frozen=True)
class Question:
    code: str
    inputs: dict[str, RValue]
    printed: bool
    # For a script: its file's name, and the name under which R keeps what it defines.
    script: str | None = None
    slot: str | None = None
    # The scripts whose definitions the code sees.
    after: tuple["Question", ...] = ()

    @classmethod
    def of(cls, code: str, inputs: Mapping[str, object], printed: bool = False) -> Self:
        if not isinstance(code, str):
            raise TypeError(f"R code must be a str, not {type(code).__name__}")
        converted = {}
        for name, value in inputs.items():
            try:
                converted[name] = to_r(value)
            except TypeError as error:
                raise TypeError(f"input {name!r}: {error}") from None
        return cls(code, converted, printed)


@dataclass(frozen=True)
class Answer:
    value: bytes
    error: str | None
    warnings: list[str]
    r_version: str
    lapack_version: str

    def result(self, convert: Callable[[RValue], Any] = to_python) -> Any:
        """Behave as the R code did: raise its error, or give its warnings and its value."""
        if self.error is not None:
            error = RError(self.error)
            for message in self.warnings:
                error.add_note(f"R also warned: {message}")
            raise error
        for message in self.warnings:
            warn(message)
        return convert(unserialize(self.value))
