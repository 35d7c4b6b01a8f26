"""The object behind the `r` fixture."""

from collections.abc import Callable
from typing import Any, Literal

from ._call import Answer, Question

Mode = Literal["stored", "live", "record"]


class RFixture:
    """R, live or recorded: what a test gets as its `r` argument.

    Attributes
    ----------
    mode : {"stored", "live", "record"}
        The value of pytest's `--r` option.
    """

    def __init__(self, mode: Mode, ask: Callable[[Question], Answer]) -> None:
        self.mode = mode
        self._ask = ask

    def __repr__(self) -> str:
        return f"<R, {self.mode}>"

    def __call__(self, code: str, /, **inputs: object) -> Any:
        """The value of the R code, as from `run_r`."""
        __tracebackhide__ = True
        return self._ask(Question.of(code, inputs)).result()

    def printed(self, code: str, /, **inputs: object) -> str:
        """What the code prints at R's prompt, 80 columns wide, without the final newline."""
        __tracebackhide__ = True
        text: str = self._ask(Question.of(code, inputs, printed=True)).result()
        return text

    def error(self, code: str, /, **inputs: object) -> str:
        """The message of the error that the code stops with. The test fails if there is none."""
        __tracebackhide__ = True
        message = self._ask(Question.of(code, inputs)).error
        if message is None:
            raise AssertionError(f"R gave no error for: {code}")
        return message
