"""Saying whether a result matches R's, and if not, why."""

from dataclasses import dataclass
from typing import Literal

from ._components import components
from ._findings import Findings
from ._operands import operands
from ._walk import differences

Signs = Literal["exact", "ignore"]


@dataclass(frozen=True, repr=False)
class Comparison:
    ok: bool
    flipped: list[int]
    causes: list[str]
    _report: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self._report


def compare(
    actual: object, expected: object, *, rtol: float = 1e-9, signs: Signs = "exact"
) -> Comparison:
    ours, theirs = operands(actual, expected)
    found = differences(ours, theirs, rtol)
    ok = not found.failures and found.compared > 0 and not (found.flipped and signs == "exact")
    return Comparison(ok, sorted(found.flipped), [], _report(found, ok))


def assert_matches_r(
    actual: object, expected: object, *, rtol: float = 1e-9, signs: Signs = "exact"
) -> None:
    __tracebackhide__ = True
    comparison = compare(actual, expected, rtol=rtol, signs=signs)
    if not comparison.ok:
        raise AssertionError(str(comparison))


def _report(found: Findings, ok: bool) -> str:
    lines = [f"{'Matches' if ok else 'Differs from'} R (rtol {found.rtol:g})"]
    width = max((len(item.field) for item in found.items), default=0)
    for item in found.items:
        lines.append(f"  {item.field:{width}}  {'ok     ' if item.ok else 'DIFFERS'}  {item.text}")
    if not found.compared and not found.failures:
        lines.append("Nothing was compared.")
    if found.flipped:
        lines.append(f"flipped: {components(sorted(found.flipped))}")
    return "\n".join(lines + found.notes)
