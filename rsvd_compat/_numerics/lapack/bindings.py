"""Calls into SciPy's BLAS and LAPACK through the function pointers it exports for Cython.

This reaches routines that `scipy.linalg.lapack` does not wrap, works on views without copying,
and releases the GIL. Fortran checks nothing, so every argument is checked here against the
routine's C signature, which also tells the width of its integers.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from ..arrays import Array

WORKSPACE = object()
"""Stands for a routine's `work, lwork` pair, which `lapack` sizes and allocates."""

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

# How the name of a C type ends -> its NumPy type and a maker of one-element buffers.
_Parameter = tuple[np.dtype[Any], Callable[[Any], Any]]
_TYPES: dict[str, _Parameter] = {
    "char": (np.dtype("S1"), lambda text: ctypes.c_char(text.encode())),
    "int": (np.dtype(np.intc), ctypes.c_int),
    "int64_t": (np.dtype(np.int64), ctypes.c_int64),
    "_d": (np.dtype(np.float64), ctypes.c_double),
    "double_complex": (np.dtype(np.complex128), lambda z: (ctypes.c_double * 2)(z.real, z.imag)),
}


def _parameter(declaration: str) -> _Parameter:
    name = declaration.rstrip("*) ")
    for ending, parameter in _TYPES.items():
        if name == ending or (ending != "int" and name.endswith(ending)):
            return parameter
    raise TypeError(f"SciPy declares a BLAS or LAPACK argument of unknown type {name!r}")


@cache
def _routine(name: str) -> tuple[Callable[..., None], list[_Parameter]]:
    capsule = {**cython_blas.__pyx_capi__, **cython_lapack.__pyx_capi__}[name]
    signature = _capsule_name(capsule)
    parameters = [_parameter(part) for part in signature.decode().partition("(")[2].split(", ")]
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(parameters))
    return prototype(_capsule_pointer(capsule, signature)), parameters


def integers(size: int) -> Array:
    """A zeroed vector of the integer type that this LAPACK uses."""
    return np.zeros(size, _routine("dlamrg")[1][0][0])


def is_column_major(a: Array) -> bool:
    """Whether Fortran can read the matrix `a` where it lies."""
    (rows, columns), (down, across) = a.shape, a.strides
    return not a.size or (
        a.flags.aligned
        and (rows <= 1 or down == a.itemsize)
        and (columns <= 1 or (across >= rows * a.itemsize and across % a.itemsize == 0))
    )


def call(name: str, *arguments: Any) -> None:
    """Call a routine. A matrix stands for itself and the leading dimension that follows it."""
    function, parameters = _routine(name)
    values: list[Any] = []
    for argument in arguments:
        values.append(argument)
        if isinstance(argument, np.ndarray) and argument.ndim == 2:
            rows, columns = argument.shape
            values.append(max(argument.strides[1] // argument.itemsize * (columns > 1), rows, 1))
    pointers: list[Any] = []
    for value, (dtype, box) in zip(values, parameters, strict=True):
        if not isinstance(value, np.ndarray):
            boxed = box(value)
            if dtype.kind == "i" and boxed.value != value:
                raise OverflowError(f"{name}: {value} is too large for this LAPACK's integers")
            pointers.append(ctypes.byref(boxed))
        elif value.dtype == dtype and (
            is_column_major(value) if value.ndim == 2 else value.flags.c_contiguous
        ):
            pointers.append(value.ctypes.data)
        else:
            raise TypeError(f"{name}: argument {len(pointers) + 1} is not column-major {dtype}")
    function(*pointers)


def lapack(name: str, *arguments: Any) -> int:
    """Call a routine whose last argument is `info`, and return that if it is not negative."""
    if arguments[-1] is WORKSPACE:
        size = np.zeros(1, np.complex128 if name[0] == "z" else np.float64)
        lapack(name, *arguments[:-1], size, -1)
        work = np.empty(max(int(size[0].real), 1), size.dtype)
        arguments = (*arguments[:-1], work, work.size)
    info = integers(1)
    call(name, *arguments, info)
    if info[0] < 0:
        raise ValueError(f"{name} rejected argument {-info[0]}")
    return int(info[0])


def typed(a: Array, real: str, complex_: str | None = None) -> str:
    """The name of the routine for `a`'s type, such as dsyrk or zherk."""
    return "z" + (complex_ or real) if a.dtype.kind == "c" else "d" + real
