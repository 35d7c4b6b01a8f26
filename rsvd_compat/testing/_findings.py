"""Checking one table against another, and keeping what was found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._operands import Operand, Record, Table


@dataclass(frozen=True)
class Finding:
    field: str
    ok: bool
    text: str


@dataclass
class Findings:
    """All that one comparison has found."""

    rtol: float
    items: list[Finding] = field(default_factory=list)
    flipped: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    compared: int = 0

    @property
    def failures(self) -> list[Finding]:
        return [item for item in self.items if not item.ok]

    def fail(self, name: str, text: str) -> None:
        self.items.append(Finding(name, False, text))

    def mismatch(self, name: str, actual: Operand, expected: Operand) -> None:
        self.fail(name, f"is {_describe(actual)}, and R's is {_describe(expected)}")

    def check_layout(self, name: str, actual: Table, expected: Table) -> bool:
        """Check shape, kind and names, and say whether the values can be compared."""
        if actual.values.shape != expected.values.shape or not _same_kind(actual, expected):
            self.mismatch(name, actual, expected)
            return False
        axes = ["names"] if actual.values.ndim == 1 else ["row names", "column names"]
        axes += ["names"] * (actual.values.ndim - 2)
        for what, ours, theirs in zip(axes, actual.dimnames, expected.dimnames, strict=True):
            if ours and theirs:
                if ours != theirs:
                    at = next(
                        i for i, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b
                    )
                    self.fail(name, f"{what} differ at {at}: {ours[at]!r}, R has {theirs[at]!r}")
            elif actual.is_ours and (ours or theirs):
                self.fail(name, f"has {what}, and R's has none" if ours else f"lacks R's {what}")
        return True

    def check_values(
        self, name: str, actual: NDArray[Any], expected: Table, floor: ArrayLike, rtol: float = 0
    ) -> None:
        """Check that each value is within `floor + rtol * |R's|`, and NaN where R's is."""
        wanted = expected.values
        if not wanted.size:
            return
        self.compared += wanted.size
        if not expected.is_numeric:
            wrong = actual != wanted
            self._report(name, actual, expected, wrong, wrong, "first difference")
            return
        error = np.abs(actual - wanted)
        # A floor that is worked out from a NaN or Inf of R's must not let everything through.
        floor = np.where(np.isfinite(floor), floor, 0)
        allowed = floor + rtol * np.abs(wanted) if rtol else floor
        if not np.isfinite(error.max()):
            special = ~(np.isfinite(actual) & np.isfinite(wanted))
            wrong = special & (actual != wanted) & ~(np.isnan(actual) & np.isnan(wanted))
            if wrong.any():
                self._report(name, actual, expected, wrong, wrong, "NaN or Inf differs")
                return
            error[special] = 0
        wrong = error > allowed
        if wrong.any():
            error[~wrong] = 0
        self._report(name, actual, expected, wrong, error, f"largest error {error.max():.2g}")

    def _report(
        self,
        name: str,
        actual: NDArray[Any],
        expected: Table,
        wrong: NDArray[np.bool_],
        size: NDArray[Any],
        what: str,
    ) -> None:
        if not size.any():
            self.items.append(Finding(name, True, "identical"))
            return
        # Transposed, since argmax would copy an array that is stored by column.
        by_column = size.flags.f_contiguous
        flat = int(np.argmax(size.T if by_column else size))
        at = np.unravel_index(flat, size.shape, order="F" if by_column else "C")
        place = ", ".join(
            repr(labels[i]) if labels else str(i)
            for labels, i in zip(expected.dimnames, at, strict=True)
        )
        text = f"{what} at [{place}]"
        if count := np.count_nonzero(wrong):
            ours, theirs = (np.asarray(side[at]).item() for side in (actual, expected.values))
            text += f": {ours!r}, R has {theirs!r} ({count:,} of {wrong.size:,} differ)"
        self.items.append(Finding(name, not count, text))


def _same_kind(actual: Table, expected: Table) -> bool:
    if not actual.values.size:
        return True
    if actual.is_ours:
        return actual.values.dtype.kind == expected.values.dtype.kind
    return actual.is_numeric == expected.is_numeric


def _describe(value: Operand) -> str:
    if value is None:
        return "None"
    if isinstance(value, Record):
        return f"a list of {', '.join(value.fields) or 'nothing'}"
    if value.is_flag:
        return str(bool(value.values[0]))
    kind = {"O": "text", "c": "complex"}.get(value.values.dtype.kind, "numeric")
    shape = " x ".join(map(str, value.values.shape))
    return f"{kind} of length {shape}" if value.values.ndim == 1 else f"{kind}, {shape}"


def listed(positions: Sequence[int]) -> str:
    return ", ".join(map(str, positions[:12])) + ", ..." * (len(positions) > 12)


def components(positions: Sequence[int]) -> str:
    """0-based positions in words."""
    return f"component{'s' * (len(positions) > 1)} {listed(positions)} (counting from 0)"


def largest(values: NDArray[Any], axis: int | None = None) -> Any:
    """The largest finite magnitude, or zero."""
    sizes = np.abs(values)
    top = sizes.max(axis=axis, initial=0.0)
    if np.isfinite(top).all():
        return top
    return sizes.max(axis=axis, initial=0.0, where=np.isfinite(sizes))
