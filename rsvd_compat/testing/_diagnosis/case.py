"""A failed comparison while its causes are looked for and undone."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._verdict.angles import largest, rescaled
from .._verdict.forms import Record, Table

# The one field of a plain vector or matrix.
WHOLE = "value"
# Past this many columns, matching every column with every other takes too long.
_MOST_COLUMNS = 2000


@dataclass
class Case:
    """`failing` names the fields that differ. `closeness` is the tolerance of the evidence."""

    actual: Record
    expected: Record
    failing: set[str]
    closeness: float
    causes: list[str] = field(default_factory=list)

    def suspects(self) -> list[tuple[str, Table, Table]]:
        """The numeric fields that differ."""
        tables = ((n, self.actual.table(n), self.expected.table(n)) for n in self.expected.fields)
        return [
            (name, ours, theirs)
            for name, ours, theirs in tables
            if name in self.failing and ours and theirs and ours.values.size and theirs.values.any()
        ]

    def alike(self) -> list[tuple[str, Table, Table]]:
        """The suspects that have R's shape."""
        return [item for item in self.suspects() if item[1].values.shape == item[2].values.shape]

    def undo(self, cause: str, repaired: dict[str, Table], detail: str = "") -> None:
        if repaired:
            where = "" if WHOLE in repaired else f" in {', '.join(repaired)}"
            self.causes.append(cause + where + (detail and f": {detail}"))
            self.actual = self.actual.updated(**repaired)

    def close(self, ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
        """Agreement that is no accident, in the columns of R's that are not rounding noise."""
        allowed = self.closeness * np.maximum(largest(theirs, axis=0), 1e-4 * largest(theirs))
        return not np.any(np.abs(ours - theirs) > allowed) and np.array_equal(
            np.isnan(ours), np.isnan(theirs)
        )

    def parallels(self, ours: NDArray[Any], theirs: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of our columns is a multiple of which of R's."""
        if len(ours) != len(theirs) or max(ours.shape[1], theirs.shape[1]) > _MOST_COLUMNS:
            return np.zeros((0, 0), dtype=bool)
        ours, theirs = rescaled(ours), rescaled(theirs)
        lengths = np.outer(np.linalg.norm(ours, axis=0), np.linalg.norm(theirs, axis=0))
        slack = max(1e-12, 10 * self.closeness**2)
        found: NDArray[np.bool_] = np.abs(ours.conj().T @ theirs) > (1 - slack) * lengths
        return found

    def rows(self) -> int | None:
        """The number of observations, if either side shows it."""
        for record in self.expected, self.actual:
            if (count := record.table("n_obs")) and np.isfinite(count.values).all():
                return int(count.values[0].real)
            for name in ("x", "scores", "u"):
                if table := record.table(name):
                    return int(np.isfinite(table.values[..., :1]).sum())
        return None
