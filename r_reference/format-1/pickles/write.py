"""Wrote `results.pickle` and `results.json` with release 0.1.0. Never run it again.

It ran on the libraries of `.ci/oldest.txt`, since NumPy and pandas open only older pickles.
"""

import json
import pickle
from pathlib import Path

import numpy as np

from rsvd_compat import La_svd, cov, datasets, eigen, prcomp, predict, princomp, scale, summary, svd

ARRESTS = datasets.load("USArrests")
NEW_ROWS = ARRESTS.tail(3)


def results():
    data = ARRESTS.head(12)
    gaps = data.copy()
    gaps.iloc[[1, 4], 0] = np.nan
    learnt = (
        "~ scale(Murder) + poly(Assault, 2) + log(Rape):UrbanPop + I(-(Rape - 1)^2 / mean(Rape))"
    )
    x = data.to_numpy()[:5]
    return {
        "prcomp": prcomp(data, scale=True),
        "prcomp of an array": prcomp(x, center=False, rank=2, retx=False),
        "prcomp of scaled data": prcomp(scale(data)),
        "prcomp summary": summary(prcomp(data, rank=2)),
        "prcomp with na.exclude": prcomp("~ log(Murder) + Rape", gaps, na_action="na.exclude"),
        "prcomp with row numbers": prcomp("~ . - Rape", gaps.reset_index(drop=True)),
        "prcomp with learnt terms": prcomp(learnt, data, scale=True),
        "princomp": princomp(data, cor=True),
        "princomp of covariances": princomp(covmat=cov(data)),
        "princomp summary": summary(princomp(data), loadings=True, cutoff=0.3),
        "princomp with na.exclude": princomp("~ .", gaps, na_action="na.exclude"),
        "princomp with learnt terms": princomp(learnt, data, cor=True),
        "svd": svd(x),
        "La_svd": La_svd(x, nu=0),
        "eigen": eigen(x.T @ x),
        "eigenvalues": eigen(x.T @ x, only_values=True),
        "scaled matrix": scale(data),
        "named vector": prcomp(data).center,
        "loadings": princomp(data).loadings,
    }


def describe(value):
    """All that a user can see of a value, in a form that JSON holds exactly."""
    if hasattr(value, "keys"):
        fields = {name: describe(field) for name, field in dict(value).items()}
        return {"class": type(value).__name__, "printed": str(value), "fields": fields}
    if not isinstance(value, np.ndarray):
        return repr(value if isinstance(value, bool | str | None) else float(value))
    parts = {"class": type(value).__name__, "shape": list(value.shape), "dtype": str(value.dtype)}
    parts["bytes"] = value.tobytes().hex()
    for axis in ("names", "rownames", "colnames"):
        parts[axis] = list(getattr(value, axis, None) or [])
    for extra in ("scaled_center", "scaled_scale", "kind"):
        parts[extra] = describe(getattr(value, extra, None))
    if hasattr(value, "to_pandas"):
        parts["index"] = value.to_pandas().index.tolist()
    return parts


if __name__ == "__main__":
    made = results()
    fits = {name: fit for name, fit in made.items() if "comp" in name}
    seen = {
        "described": {name: describe(value) for name, value in made.items()},
        "predicted": {name: predict(fit, NEW_ROWS).tolist() for name, fit in fits.items()},
    }
    Path(__file__).with_name("results.pickle").write_bytes(pickle.dumps(made, protocol=4))
    Path(__file__).with_name("results.json").write_text(json.dumps(seen, indent=1) + "\n")
