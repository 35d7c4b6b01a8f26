"""Asking a live R, through rpy2 or Rscript."""

import atexit
import os
import shutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np

from ..._rds.serialization import serialize, unserialize
from ..._rds.to_r import to_r
from .call import Answer, Question
from .rscript import Rscript, r_source

_ONE_AT_A_TIME = Lock()
_chosen: list[Rscript] = []


def run_r(code: str, /, **inputs: object) -> Any:
    """Run R code and return its value as a Python object.

    Parameters
    ----------
    code : str
        R source. It runs in a fresh environment, and its last expression is the value.
    **inputs
        Variables for the code: arrays, data frames, scalars, lists, dicts or results of this
        package. They travel as data, never as R source.

    Raises
    ------
    RError
        If R stops with an error. R's warnings arrive as `RWarning`.
    RuntimeError
        If R cannot be started, or dies. R is reached through rpy2 if that is installed, and
        otherwise through the `Rscript` on the path.

    Examples
    --------
    >>> run_r("svd(x)$d", x=[[3, 0], [0, 4]])  # doctest: +SKIP
    array([4., 3.])
    """
    return ask_r(Question.of(code, inputs)).result()


def ask_r(question: Question) -> Answer:
    request = {
        "code": question.code,
        "inputs": question.inputs,
        "printed": question.printed,
        "after": [script.slot for script in question.after],
        "keep": question.slot,
    }
    with _ONE_AT_A_TIME:
        driver = _chosen[-1] if _chosen else _default_driver()
        value, notes = driver(serialize(to_r(request)))
    error, warnings, version, lapack = (note.data for note in unserialize(notes).data)
    return Answer(value, error[0] if error else None, warnings, version[0], lapack[0])


def use_rscript(command: str) -> Callable[[], None]:
    """Send all questions to the R that `command` starts, until the result is called."""
    _chosen.append(Rscript(command))
    return lambda: _chosen.pop().close()


@cache
def _default_driver() -> Callable[[bytes], list[bytes]]:
    if find_spec("rpy2"):
        return _embedded_driver()
    if not (command := shutil.which("Rscript")):
        raise RuntimeError(
            "cannot start R: Rscript is not on PATH. Install R, or give pytest the command that "
            "starts it: --rscript=/path/to/Rscript"
        )
    driver = Rscript(command)
    atexit.register(driver.close)
    return driver


def _embedded_driver() -> Callable[[bytes], list[bytes]]:
    # Recorded messages must not depend on the language of whoever recorded them.
    os.environ["LANGUAGE"] = "en"
    try:
        rinterface = import_module("rpy2.rinterface")
        rinterface.initr()
    # With no R, or with one too old for it, rpy2 raises anything but ImportError.
    except Exception as error:
        raise RuntimeError(
            f"cannot start R through rpy2 ({type(error).__name__}: {error}). Install R, with R on "
            "PATH or R_HOME set, or do without rpy2: pytest --rscript=Rscript"
        ) from error
    function = rinterface.evalr(r_source("driver.R"))

    def call(payload: bytes) -> list[bytes]:
        reply = function(rinterface.ByteSexpVector.from_memoryview(memoryview(payload)))
        return [np.asarray(part).tobytes() for part in reply]

    return call
