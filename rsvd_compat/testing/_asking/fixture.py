"""The object behind the `r` fixture."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from ..._rds.to_python import to_python_or_placeholder
from .call import Answer, Question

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

    def source(self, path: str | os.PathLike[str], /, **inputs: object) -> Any:
        """Run a UTF-8 script, and give the value of its last expression.

        Later calls in the test see what the script defined. If a fixture ran it, so do the tests
        that use that fixture. Their recordings go stale when the script changes.
        """
        __tracebackhide__ = True
        question = Question.of(Path(path).read_text("utf-8-sig"), inputs)
        return self._ask(replace(question, script=Path(path).name)).result(to_python_or_placeholder)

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
