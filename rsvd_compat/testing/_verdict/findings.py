"""What one comparison has found."""

from collections import defaultdict
from dataclasses import dataclass, field

from .forms import Operand, describe
from .options import Options


@dataclass(frozen=True)
class Finding:
    field: str
    ok: bool
    text: str
    # Whether one of the causes accounts for this difference.
    explained: bool = False


@dataclass
class Findings:
    options: Options
    items: list[Finding] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What was left out, under the words that say why.
    unchecked: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # Every column whose sign is not R's; and of those, the components whose sign is not free.
    flipped: set[int] = field(default_factory=set)
    wrongly_flipped: set[int] = field(default_factory=set)
    # For each field that one of these would let pass, its value.
    atol: dict[str, float] = field(default_factory=dict)
    decimals: dict[str, int] = field(default_factory=dict)
    digits: dict[str, int] = field(default_factory=dict)
    compared: int = 0
    wrong: int = 0
    used_key: bool = False

    @property
    def failures(self) -> list[Finding]:
        return [item for item in self.items if not item.ok]

    @property
    def unexplained(self) -> list[str]:
        return list(dict.fromkeys(item.field for item in self.failures if not item.explained))

    def fail(self, name: str, text: str, cause: str | None = None) -> None:
        self.items.append(Finding(name, False, text, explained=cause is not None))
        if cause and cause not in self.causes:
            self.causes.append(cause)

    def mismatch(self, name: str, actual: Operand, expected: Operand) -> None:
        self.fail(name, f"is {describe(actual)}, and R's is {describe(expected)}")

    def leave(self, *parts: str, why: str = "not compared") -> None:
        """Keep for the verdict's first line what the verdict does not cover."""
        for part in parts:
            if part not in self.unchecked[why]:
                self.unchecked[why].append(part)

    def trial(self) -> "Findings":
        """Empty findings, to try a check whose outcome may be thrown away."""
        return Findings(self.options)

    def absorb(self, other: "Findings") -> None:
        self.items += other.items
        self.causes += [cause for cause in other.causes if cause not in self.causes]
        for why, parts in other.unchecked.items():
            self.leave(*parts, why=why)
        self.flipped |= other.flipped
        self.wrongly_flipped |= other.wrongly_flipped
        self.atol |= other.atol
        self.decimals |= other.decimals
        self.digits |= other.digits
        self.compared += other.compared
        self.wrong += other.wrong
