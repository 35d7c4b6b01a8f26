"""R's `prcomp`, with its `print`, `summary` and `predict`."""

import sys
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import Default, describe, either_spelling, flag, number
from .._model.coerce import Matrix, as_matrix, name_column
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.labels import numbered
from .._model.named import NamedArray, named
from .._model.numbers import r_round
from .._model.outputs import with_row_names
from .._model.printing import format_value
from .._numerics.arrays import shares_of_squares
from .._numerics.sources.memory import check_fits_in_memory
from .helpers.fits import IMPORTANCE, NA_OMIT, PcaFit, fit_formula, takes_formula
from .helpers.projection import project
from .scale import ColumnArgument, warn_if_r_misjudges
from .svd import decompose_like_r

_FALSE: Any = Default(False)
_NONE: Any = Default(None)
_DROP_ROWS = 'to drop incomplete rows, use .dropna() or prcomp("~ .", data=frame)'


class Prcomp(PcaFit):
    """A principal component analysis. `center` and `scale` are False if unused.

    Only a truncated fit has `totalvar`, the variance of all components together.
    """

    _r_class: ClassVar[tuple[str, ...]] = ("prcomp",)
    sdev: NDArray[np.float64]
    rotation: NamedArray
    center: NamedArray | Any
    scale: NamedArray | Any
    x: NamedArray
    totalvar: float | None
    call: str | None
    na_action: Any
    _scores_field = "x"
    _r_predicts_otherwise: str | None = None

    def __str__(self) -> str:
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{format_value(self.sdev)}\n\n"
            "Rotation (n x k) = ({} x {}):\n".format(*self.rotation.shape)
            + format_value(self.rotation)
        )

    def predict(self, newdata: object = None) -> NamedArray:
        """The scores of `newdata`, or the fit's own. See `rsvd_compat.predict`."""
        if newdata is None:
            if self.x is None:
                raise RError("no scores are available: refit with 'retx=TRUE'")
            return self.x.copy()
        scores = project(newdata, self.rotation, self.center, self.scale, self._formula)
        if self._r_predicts_otherwise:
            warn(
                f"R's predict gives other scores here, since {self._r_predicts_otherwise}; "
                "these agree with the fit's own",
                RDifferenceWarning,
            )
        return scores

    def summary(self) -> "PrcompSummary":
        """The fit with each component's share of the variance. See `rsvd_compat.summary`."""
        sdev = np.asarray(self.sdev)
        shares = shares_of_squares(sdev) if self.totalvar is None else sdev**2 / self.totalvar
        with np.errstate(all="ignore"):
            if sdev.max() > 0 and not 1e-314 < np.square(sdev).sum() < np.inf:
                warn(
                    "the variances overflow or underflow in R; these shares are right",
                    RDifferenceWarning,
                )
        importance = np.stack([sdev, r_round(shares, 5), r_round(shares.cumsum(), 5)])
        kept = getattr(self.rotation, "colnames", None) or numbered("PC", self.rotation.shape[1])
        components = [*kept, *[""] * (len(sdev) - len(kept))]
        return PrcompSummary._extending(self, importance=named(importance, IMPORTANCE, components))


class PrcompSummary(Prcomp):
    """A fit and the `importance` of its components."""

    _r_class: ClassVar[tuple[str, ...]] = ("summary.prcomp",)
    importance: NamedArray

    def __str__(self) -> str:
        kept, total = self.rotation.shape[1], len(self.sdev)
        which = f"first k={kept} (out of {total}) " if kept < total else ""
        return f"Importance of {which}components:\n{format_value(self.importance[:, :kept], 4)}"


@takes_formula
def prcomp(
    x: object,
    retx: bool = True,
    center: object = True,
    scale_: object = _FALSE,
    tol: float | None = None,
    rank_: SupportsIndex | None = _NONE,
    *,
    scale: object = _FALSE,
    rank: SupportsIndex | None = _NONE,
    data: object = None,
    subset: object = None,
    na_action: str | None = NA_OMIT,
) -> Prcomp:
    """Principal components, by the singular value decomposition of the centred data.

    Parameters
    ----------
    x : matrix, data frame or formula
        Observations in rows. A formula is text with no response, such as `"~ . - id"`.
    retx : bool
        Whether to compute the scores.
    center, scale_ : bool or vector
        As in `scale`. `scale` is another spelling of `scale_`.
    tol : float, optional
        Keep the components whose standard deviation is above `tol` times the first one's.
    rank_ : int, optional
        Keep at most this many components. `rank` is another spelling.
    data, subset, na_action
        For a formula: its data frame, the rows to use, and what to do with incomplete rows
        ("na.omit", "na.exclude", "na.fail" or "na.pass"). After a formula they may follow by place.

    Returns
    -------
    Prcomp
        `sdev` for all `min(n, p)` components, with divisor `n - 1`; the loadings `rotation` and
        the scores `x` of the kept ones; and the `center` and `scale` that were applied.

    Examples
    --------
    >>> from rsvd_compat import datasets
    >>> pca = prcomp(datasets.load("USArrests"), scale=True)
    >>> pca.rotation["Murder", :2]
           PC1        PC2
    -0.5358995 -0.4181809
    """
    scale, rank = either_spelling("scale", scale_, scale), either_spelling("rank", rank_, rank)

    def fit_matrix(values: object) -> Prcomp:
        return _fit(as_matrix(values), retx, center, scale, tol, rank)

    if isinstance(x, str):
        return fit_formula(fit_matrix, x, data, subset, na_action)
    if data is not None or subset is not None or na_action is not NA_OMIT:
        raise TypeError(f"'data', 'subset' and 'na_action' need a formula: {_DROP_ROWS}")
    fit = fit_matrix(x)
    fit._r_predicts_otherwise = _stale_in_r(x, fit)
    return fit


def _fit(
    matrix: Matrix, retx: object, center: object, scale: object, tol: object, rank: object
) -> Prcomp:
    centering, scaling = _finite(center, "center", matrix), _finite(scale, "scale", matrix)
    retx = flag(retx, "retx")
    limit, cutoff = _rank_limit(rank), None if tol is None else number(tol, "tol")
    with r_errors(matrix, way_out=_DROP_ROWS):
        most = min(limit, *matrix.shape)
        if retx and cutoff is None and not matrix.source.is_lazy:
            check_fits_in_memory((matrix.shape[0], most), matrix.source.dtype, "the scores")
        svd = decompose_like_r(matrix, centering.value, scaling.value, nu=0, nv=most)
        sdev = svd.factors.d / max(matrix.shape[0] - 1, 1) ** 0.5
        kept = min(limit, len(sdev) if cutoff is None else int((sdev > sdev[0] * cutoff).sum()))
        if not kept:
            raise RError(
                f"'tol' leaves no component: none has sdev above {cutoff:g} times the first"
            )
        check_fits_in_memory((matrix.shape[1], kept), matrix.source.dtype, "the rotation")
        rotation = np.asarray(svd.factors.right(kept))
        scores = svd.scores(rotation) if retx else None
        if scaling.value is True:
            warn_if_r_misjudges(matrix, None, svd.scale)
    components = numbered("PC", kept)
    return Prcomp(
        sdev=sdev,
        rotation=named(rotation, matrix.colnames, components),
        center=centering.label(svd.center),
        scale=scaling.label(svd.scale),
        x=None if scores is None else with_row_names(scores, matrix, components),
    )


def _finite(argument: object, name: str, matrix: Matrix) -> ColumnArgument:
    parsed = ColumnArgument(argument, name, matrix)
    if not isinstance(parsed.value, bool):
        bad = np.isnan(parsed.value) if name == "scale" else ~np.isfinite(parsed.value)
        if bad.any():
            column = int(bad.argmax())
            place = name_column(matrix.colnames, column)
            raise RError(f"{NOT_FINITE}: '{name}' is {parsed.value[column]} for {place}")
    return parsed


def _rank_limit(rank: object) -> int:
    if rank is None:
        return sys.maxsize
    if np.size(rank) != 1:  # type: ignore[arg-type]
        raise RError(f"length(rank.) == 1 is not TRUE: 'rank' has {np.size(rank)} values")  # type: ignore[arg-type]
    try:
        limit = int(number(rank, "rank"))
    except (RError, OverflowError):
        raise RError(f"is.finite(rank.) is not TRUE: 'rank' is {describe(rank)}") from None
    if limit < 1:
        raise RError(f"as.integer(rank.) > 0 is not TRUE: 'rank' is {describe(rank)}")
    return limit


def _stale_in_r(x: object, fit: Prcomp) -> str | None:
    """Why R's fit would hold another centre or scale than the one it applied, if it would."""
    if fit.rotation.dtype.kind == "c" and (
        np.iscomplexobj(fit.center) or np.iscomplexobj(fit.scale)
    ):
        return "its complex fits forget their centre and scale"
    if isinstance(x, NamedArray) and (
        (fit.center is False and x.scaled_center is not None)
        or (fit.scale is False and x.scaled_scale is not None)
    ):
        return "its fit keeps the centre or scale of the earlier scale() and applies that again"
    return None
