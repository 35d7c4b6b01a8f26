"""Asking a live R, through rpy2."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.resources import files
from threading import Lock
from typing import Any

import numpy as np

from .._model.errors import INSTALL
from .._rds.serialization import serialize, unserialize
from .._rds.to_r import to_r
from ._call import Answer, Question

_ONE_AT_A_TIME = Lock()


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
        If R or rpy2 is missing. The message says what to install.

    Examples
    --------
    >>> run_r("svd(x)$d", x=[[3, 0], [0, 4]])  # doctest: +SKIP
    array([4., 3.])
    """
    return ask_r(Question.of(code, inputs)).result()


def ask_r(question: Question) -> Answer:
    request = {"code": question.code, "inputs": question.inputs, "printed": question.printed}
    with _ONE_AT_A_TIME:
        value, notes = _driver()(serialize(to_r(request)))
    error, warnings, version, lapack = (note.data for note in unserialize(notes).data)
    return Answer(value, error[0] if error else None, warnings, version[0], lapack[0])


@cache
def _driver() -> Callable[[bytes], list[bytes]]:
    # Recorded messages must not depend on the language of whoever recorded them.
    os.environ["LANGUAGE"] = "en"
    try:
        rinterface = import_module("rpy2.rinterface")
        rinterface.initr()
    # With no R, or with one too old for it, rpy2 raises anything but ImportError.
    except Exception as error:
        raise RuntimeError(
            f"cannot start R ({type(error).__name__}: {error}). Install R, with R on PATH or "
            f"R_HOME set, and the 'r' extra of rsvd_compat: {INSTALL['r']} "
            '(for an R older than 4.5, add "rpy2-rinterface<3.6.6")'
        ) from error
    function = rinterface.evalr(files(__package__).joinpath("driver.R").read_text("utf-8"))

    def call(payload: bytes) -> list[bytes]:
        reply = function(rinterface.ByteSexpVector.from_memoryview(memoryview(payload)))
        return [np.asarray(part).tobytes() for part in reply]

    return call
