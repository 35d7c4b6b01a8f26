"""The text of a comparison."""

from ._verdict.findings import Findings
from ._verdict.words import components, listed

# Fields that agree are left out of a report that would be longer than this.
_MOST_LINES = 30


def rounding_causes(found: Findings) -> list[str]:
    causes = []
    if found.decimals:
        advice = f"pass decimals={min(found.decimals.values())}"
        causes.append(f"R's side is rounded{_within(list(found.decimals))}: {advice}")
    if found.digits:
        digits = min(found.digits.values())
        what = f"R's side has {digits} significant digits{_within(list(found.digits))}"
        causes.append(f"{what}: pass rtol={5 * 10.0**-digits:.0e}")
    return causes


def sign_causes(flipped: set[int], fragile: set[int], are_all_columns: bool) -> list[str]:
    causes = []
    for positions, why in (
        (sorted(flipped - fragile), ": see align_signs, or pass"),
        (sorted(flipped & fragile), ", on which R's own builds may disagree, since rounding "
         "decides the sign: pass"),
    ):  # fmt: skip
        if positions:
            signs = "ignore" if are_all_columns else sorted(flipped)
            causes.append(f"flipped {components(positions)}{why} signs={signs!r}")
    return causes


def unchecked(found: Findings) -> list[str]:
    return [f"{why}: {listed(parts)}" for why, parts in found.unchecked.items() if parts]


def report(ok: bool, found: Findings, causes: list[str], remaining: Findings | None) -> str:
    """`remaining` is what differs with the causes undone, or None if one cannot be."""
    verdict = f"{'Matches' if ok else 'Differs from'} R ({found.options})"
    lines = ["; ".join([verdict, *unchecked(found)]), *_field_lines(found)]
    if not (found.compared or found.failures):
        lines.append("Nothing was compared.")
    lines += [f"Cause: {cause}" for cause in causes]
    if causes and remaining:
        left = listed(remaining.unexplained)
        lines.append(f"That does not explain: {left}" if left else "Nothing else differs.")
    elif causes:
        lines.append("That may hide other differences: mend it and compare again.")
    if remaining and remaining.atol:
        lines.append(
            f"Note: atol={max(remaining.atol.values()):g} would allow the differences"
            f"{_within(list(remaining.atol))}. Pass it only if values so small do not matter."
        )
    return "\n".join(lines + [f"Note: {note}" for note in found.notes])


def _within(names: list[str]) -> str:
    return "" if names == ["value"] else f" in {listed(names)}"


def _field_lines(found: Findings) -> list[str]:
    shown = found.items if len(found.items) <= _MOST_LINES else found.failures[:_MOST_LINES]
    width = max((len(item.field) for item in shown), default=0)
    lines = [
        f"  {item.field:{width}}  {'ok' if item.ok else 'DIFFERS':7}  {item.text}" for item in shown
    ]
    if hidden := len(found.items) - len(shown):
        lines.append(f"  and {hidden} more, of which {len(found.failures) - len(shown)} differ")
    return lines
