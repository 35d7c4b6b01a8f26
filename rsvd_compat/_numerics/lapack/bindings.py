"""Calls into SciPy's BLAS and LAPACK through the function pointers it exports for Cython.

This reaches routines that `scipy.linalg.lapack` does not wrap, works on views without copying,
and releases the GIL. Fortran checks nothing, so every argument is checked here against the
routine's C signature, which also tells the width of its integers.
"""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from ..arrays import Array

WORKSPACE = object()
"""Stands for a routine's `work, lwork` pair, which `lapack` sizes and allocates."""

# A small decomposition spends more time on preparing calls than in them, so some of that is kept.
_REMEMBERED = 4096
_workspaces: dict[tuple[Any, ...], tuple[int, np.dtype[Any]]] = {}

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
    _routine(name)[0](*_pointers(name, arguments))


def call_for_each(copies: Array, name: str, *arguments: Any) -> None:
    """Call a routine on `copies[0]`, which some arguments are parts of, and then on each other."""
    function, pointers = _routine(name)[0], _pointers(name, arguments)
    first, step = _address(copies), copies.strides[0]
    moving = [i for i, at in enumerate(pointers) if type(at) is int and 0 <= at - first < step]
    for _ in range(len(copies)):
        function(*pointers)
        for i in moving:
            pointers[i] += step


def lapack(name: str, *arguments: Any) -> int:
    """Call a routine whose last argument is `info`, and return that if it is not negative."""
    if arguments[-1] is WORKSPACE:
        shapes = (name, *[getattr(argument, "shape", argument) for argument in arguments])
        if not (known := _workspaces.get(shapes)):
            if len(_workspaces) > _REMEMBERED:
                _workspaces.clear()
            size = np.zeros(1, np.complex128 if name[0] == "z" else np.float64)
            lapack(name, *arguments[:-1], size, -1)
            known = _workspaces[shapes] = max(int(size[0].real), 1), size.dtype
        work = np.empty(*known)
        arguments = (*arguments[:-1], work, work.size)
    function, parameters = _routine(name)
    info = parameters[-1][1](0)
    function(*_pointers(name, arguments, 1), ctypes.byref(info))
    if info.value < 0:
        raise ValueError(f"{name} rejected argument {-info.value}")
    return int(info.value)


def _pointers(name: str, arguments: tuple[Any, ...], left_out: int = 0) -> list[Any]:
    parameters = _routine(name)[1]
    pointers: list[Any] = []
    for value in arguments:
        dtype, box = parameters[len(pointers)]
        if not isinstance(value, np.ndarray):
            pointers.append(_constant(box, value))
            continue
        if value.dtype != dtype or not (
            value.flags.f_contiguous or (value.ndim == 2 and is_column_major(value))
        ):
            raise TypeError(f"{name}: argument {len(pointers) + 1} is not column-major {dtype}")
        pointers.append(_address(value))
        if value.ndim == 2:
            rows, columns = value.shape
            leading = value.strides[1] // value.itemsize if columns > 1 else 1
            pointers.append(_constant(parameters[len(pointers)][1], max(leading, rows, 1)))
    if len(pointers) + left_out != len(parameters):
        raise ValueError(f"{name} takes {len(parameters)} arguments")
    return pointers


@lru_cache(_REMEMBERED)
def _constant(box: Callable[[Any], Any], value: Any) -> Any:
    """A pointer to a number or a letter that the routine only reads."""
    boxed = box(value)
    if box in (ctypes.c_int, ctypes.c_int64) and boxed.value != value:
        raise OverflowError(f"{value} is too large for this LAPACK's integers")
    return ctypes.byref(boxed)


def _address(a: Array) -> int:
    if (
        a.size and a.flags.f_contiguous and a.flags.writeable
    ):  # The buffer protocol takes a third of the time of `ctypes`.
        return ctypes.addressof(ctypes.c_char.from_buffer(a.T))  # type: ignore[arg-type]
    return a.ctypes.data


def typed(a: Array, real: str, complex_: str | None = None) -> str:
    """The name of the routine for `a`'s type, such as dsyrk or zherk."""
    return "z" + (complex_ or real) if a.dtype.kind == "c" else "d" + real
