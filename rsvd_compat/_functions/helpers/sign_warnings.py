"""The warnings about signs that `svd` and `prcomp` share."""

import numpy as np

from ..._model.errors import RDifferenceWarning, RSignWarning, warn
from ..._numerics.reference.householder import UNBLOCKED_COLUMNS
from ..._numerics.svd.decomposition import Decomposition
from ..._numerics.svd.routes import Route

_LISTED = 8


def warn_about_signs(decomposition: Decomposition, returned: int) -> None:
    """Warn if any of the first `returned` components may not have R's sign."""
    if decomposition.route is Route.REPLAY and not decomposition.factors.converged:
        warn(
            "LAPACK's divide and conquer did not converge, where R stops with an error; "
            "QR iteration was used, so the signs may not be R's",
            RDifferenceWarning,
        )
    if decomposition.at_risk is None:
        return
    named = np.flatnonzero(decomposition.at_risk[:returned]).tolist()
    if named:
        warn(
            RSignWarning(
                f"rounding error may decide the signs of components {_ranges(named)}, counted from "
                "0, and R's own builds disagree there; we cannot follow the reference R, since "
                f"{_obstacle(decomposition)}. exact_signs=False skips this check",
                named,
            )
        )


def _obstacle(decomposition: Decomposition) -> str:
    source = decomposition.source
    if source.dtype.kind == "c":
        return "the data is complex"
    if min(source.shape) > UNBLOCKED_COLUMNS:
        return f"the data has more than {UNBLOCKED_COLUMNS} on its shorter side"
    return "that needs the data in memory, and room for a copy of it"


def _ranges(positions: list[int]) -> str:
    """Such as "2, 5-9, 12"."""
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts if len(texts) <= _LISTED else [*texts[: _LISTED - 1], "...", texts[-1]])
