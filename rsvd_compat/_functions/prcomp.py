"""R's `prcomp`, with its `print`, `summary` and `predict`."""

import sys
from typing import Any, ClassVar, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from .._model.arguments import Default, describe, either_spelling, flag, number
from .._model.coerce import Matrix, as_matrix, name_column
from .._model.components import Components
from .._model.diagnose import NOT_FINITE, r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.labels import numbered
from .._model.named import NamedArray, named
from .._model.numbers import r_round
from .._model.outputs import with_row_names
from .._model.printing import format_value
from .._numerics.scaling import R_SQUARABLE
from .._numerics.svd.decompose import decompose
from .helpers.fits import IMPORTANCE, NA_OMIT, PcaFit, fit_formula, takes_formula
from .helpers.projection import project
from .helpers.sign_warnings import warn_about_signs
from .scale import ColumnArgument, warn_if_r_misjudges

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

    def _format(self, digits: int | None) -> str:
        sdev, rotation = format_value(self.sdev, digits), format_value(self.rotation, digits)
        n, k = self.rotation.shape
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{sdev}\n\n"
            f"Rotation (n x k) = ({n} x {k}):\n{rotation}"
        )

    def _tables(self) -> dict[str, object]:
        sdev = named(self.sdev, Components.of(self, "print").names)
        return {"Standard deviations": sdev, "Rotation": self.rotation}

    def predict(self, newdata: object = None) -> NamedArray:
        """The scores of `newdata`, or the fit's own. See `rsvd_compat.predict`."""
        if newdata is None:
            if self.x is None:
                raise RError("no scores are available: refit with 'retx=TRUE'")
            return self.x.copy()
        if self.scale is True:
            raise RError(
                "the fit's 'scale' is TRUE, as prcomp_irlba leaves it, so the divisors are lost "
                "and R's predict divides by the spread of 'newdata' itself; set fit.scale to the "
                "standard deviations of the fitted data (root mean squares, if not centred)"
            )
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
        shares = Components.of(self, "summary").shares
        with np.errstate(all="ignore"):
            if sdev.max() > 0 and not R_SQUARABLE[0] ** 2 < np.square(sdev).sum() < np.inf:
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

    def _format(self, digits: int | None) -> str:
        kept, total = self.rotation.shape[1], len(self.sdev)
        which = f"first k={kept} (out of {total}) " if kept < total else ""
        table = format_value(self.importance[:, :kept], 4 if digits is None else digits)
        return f"Importance of {which}components:\n{table}"

    def _tables(self) -> dict[str, object]:
        return {"Importance of components": self.importance[:, : self.rotation.shape[1]]}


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
    truncated: bool = False,
    exact_signs: bool = True,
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
    truncated : bool
        Whether to find only the first `rank` components, which on a large matrix takes far less
        time and memory. `sdev` then stops there too, and `totalvar` has the total variance.
    exact_signs : bool
        Whether to follow R's own arithmetic where rounding decides a sign, and to give an
        `RSignWarning` where that cannot be done. False gives the same values sooner.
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
    options = _Options(
        flag(retx, "retx"),
        None if tol is None else number(tol, "tol"),
        _rank_limit(rank),
        flag(truncated, "truncated"),
        flag(exact_signs, "exact_signs"),
    )
    if options.truncated and rank is None:
        raise RError("truncated=True needs 'rank': how many components to find")

    def fit_matrix(values: object) -> Prcomp:
        matrix = as_matrix(values)
        centering, scaling = _finite(center, "center", matrix), _finite(scale, "scale", matrix)
        with r_errors(matrix, way_out=_DROP_ROWS):
            return _fit(matrix, centering, scaling, options)

    if isinstance(x, str):
        return fit_formula(fit_matrix, x, data, subset, na_action)
    if data is not None or subset is not None or na_action is not NA_OMIT:
        raise TypeError(f"'data', 'subset' and 'na_action' need a formula: {_DROP_ROWS}")
    fit = fit_matrix(x)
    fit._r_predicts_otherwise = _stale_in_r(x, fit)
    return fit


class _Options(NamedTuple):
    retx: bool
    tol: float | None
    rank: int
    truncated: bool
    exact_signs: bool


def _fit(x: Matrix, center: ColumnArgument, scale: ColumnArgument, options: _Options) -> Prcomp:
    retx, tol, rank, truncated, exact_signs = options
    k = min(rank, *x.shape)
    s = decompose(
        *(x.source, center.value, scale.value),
        nv=k,
        scores=retx and tol is None,  # With `tol`, the room that they need is not yet known.
        truncated=truncated,
        exact_signs=exact_signs,
    )
    root_df = max(x.shape[0] - 1, 1) ** 0.5
    sdev = s.d / root_df
    k = min(k, len(sdev) if tol is None else int((sdev > tol * sdev[0]).sum()))
    if not k:
        raise RError(f"'tol' leaves no component: none has sdev above {tol:g} times the first")
    rotation, components = np.asarray(s.right(k)), numbered("PC", k)
    warn_about_signs(s, k)
    if scale.value is True:
        warn_if_r_misjudges(x, None, s.scale)
    return Prcomp(
        sdev=sdev,
        rotation=named(rotation, x.colnames, components),
        center=center.label(s.center),
        scale=scale.label(s.scale),
        x=with_row_names(s.scores(rotation), x, components) if retx else None,
        totalvar=float(np.square(s.norm / root_df)) if truncated else None,
    )


def _finite(argument: object, name: str, matrix: Matrix) -> ColumnArgument:
    parsed = ColumnArgument(argument, name, matrix)
    if not isinstance(parsed.value, bool):
        # As in R, an infinite scale is allowed, and makes its column zero.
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
