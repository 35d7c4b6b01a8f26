"""R's `princomp`, with its `print`, `summary` and `predict`."""

import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import numpy as np

from .._model.arguments import flag, number
from .._model.coerce import Matrix, name_column
from .._model.diagnose import r_errors
from .._model.errors import RDifferenceWarning, RError, warn
from .._model.labels import numbered
from .._model.missing import NA
from .._model.named import NamedArray, named
from .._model.numbers import format_numbers
from .._model.outputs import with_row_names
from .._model.printing import format_value
from .._numerics.arrays import EPS, Reals, shares_of_squares
from .._numerics.eigen.solvers import hermitian_eigen
from .._numerics.reference.covariance import is_replayed
from .._numerics.scaling import R_SQUARABLE, within
from .._numerics.sources.standardizer import Standardizer
from .._numerics.sources.threads import blas_threads_for
from .._numerics.stats.covariance import Covariance
from .helpers.fits import IMPORTANCE, NA_OMIT, PcaFit, deparse_call, fit_formula, takes_formula
from .helpers.princomp_input import (
    DROP_ROWS,
    CovarianceList,
    estimate_covariance,
    observations,
    read_covmat,
)
from .helpers.projection import project
from .loadings import Loadings, as_loadings, format_loadings

_THREADED_ORDER = 16  # Below this LAPACK wakes no threads, so there are none to hold.
_CALL_WIDTH = 60  # The default `width.cutoff` of R's `deparse`.
_NEGATIVE_BY_ROUNDING = 18 * EPS  # R lets an eigenvalue be this share of the first below zero.
_UP_TO_BREAK = re.compile(r"(?:`[^`]*`|.)+?(?:, | (?:[-+*<>]|[<>=!]=|&&?|\|\|?) |$)", re.DOTALL)


class Princomp(PcaFit):
    """A principal component analysis of a covariance matrix. What is not known is NA."""

    _r_class: ClassVar[tuple[str, ...]] = ("princomp",)
    sdev: NamedArray
    loadings: Loadings
    center: NamedArray
    scale: NamedArray
    n_obs: float
    scores: NamedArray
    call: str
    na_action: Any
    _scores_field = "scores"

    def _format(self, digits: int | None) -> str:
        sdev = format_value(self.sdev, digits)
        return (
            f"Call:\n{_wrapped(self.call)}\n\nStandard deviations:\n{sdev}\n\n"
            f" {len(self.scale)}  variables and  {format_numbers(self.n_obs)[0]} observations."
        )

    def _tables(self) -> dict[str, object]:
        return {"Call": self.call, "Standard deviations": self.sdev}

    def predict(self, newdata: object = None) -> NamedArray:
        """The scores of `newdata`, or the fit's own if it has any. See `rsvd_compat.predict`."""
        if newdata is None:
            return self.scores if self.scores is None else self.scores.copy()
        return project(newdata, self.loadings, self.center, self.scale, self._formula)

    def summary(self, loadings: bool = False, cutoff: float = 0.1) -> "PrincompSummary":
        """The fit, printing each component's share of the variance.

        With `loadings` it prints those too, leaving blank the ones smaller than `cutoff`.
        """
        options = {"cutoff": number(cutoff, "cutoff"), "print_loadings": flag(loadings, "loadings")}
        return PrincompSummary._extending(self, **options)


class PrincompSummary(Princomp):
    """A fit that prints the importance of its components."""

    _r_class: ClassVar[tuple[str, ...]] = ("summary.princomp",)
    cutoff: float
    print_loadings: bool

    def _format(self, digits: int | None) -> str:
        parts = ["Importance of components:", format_value(self._importance())]
        if self.print_loadings:  # As in R, `digits` applies to these alone.
            places = 3 if digits is None else digits
            parts.append(format_loadings(as_loadings(self.loadings), places, self.cutoff))
        return "\n".join(parts)

    def _tables(self) -> dict[str, object]:
        loadings = {"Loadings": self.loadings} if self.print_loadings else {}
        return {"Importance of components": self._importance(), **loadings}

    def _importance(self) -> NamedArray:
        sdev = np.asarray(self.sdev)
        shares = shares_of_squares(sdev)
        return named([sdev, shares, shares.cumsum()], IMPORTANCE, getattr(self.sdev, "names", None))


@takes_formula
def princomp(
    x: object = None,
    cor: bool = False,
    scores: bool = True,
    covmat: object = None,
    subset: object = None,
    fix_sign: bool = True,
    *,
    data: object = None,
    na_action: str | None = NA_OMIT,
) -> Princomp:
    """Principal components, by the eigendecomposition of the covariance matrix.

    Parameters
    ----------
    x : matrix, data frame or formula
        Observations in rows, at least as many as columns. A formula is text with no response.
    cor : bool
        Whether to use correlations.
    scores : bool
        Whether to compute the scores.
    covmat : matrix or dict, optional
        A covariance matrix to use in place of that of `x`; or a dict with "cov", "n.obs" and
        perhaps "center", as R's `cov.wt` gives. Only with "center" does `x` get scores.
    subset : mask, 0-based positions or row names, optional
        The rows to use.
    fix_sign : bool
        Whether to make the first loading of each component non-negative.
    data, na_action
        For a formula: its data frame, and what to do with incomplete rows ("na.omit",
        "na.exclude", "na.fail" or "na.pass"). After a formula, `data` may come second.

    Returns
    -------
    Princomp
        `sdev`, with divisor `n` where `prcomp` has `n - 1`; `loadings`; the `center` and `scale`
        that were applied; `n_obs`; and `scores`. In `call`, data goes by its parameter's name.

    Examples
    --------
    >>> from rsvd_compat import datasets
    >>> princomp(datasets.load("USArrests"), cor=True).loadings[["Murder", "Rape"], :2]
              Comp.1     Comp.2
    Murder 0.5358995  0.4181809
    Rape   0.5434321 -0.1673186
    """
    cor, scores, fix_sign = flag(cor, "cor"), flag(scores, "scores"), flag(fix_sign, "fix_sign")
    texts = {
        "cor": cor and "TRUE",
        "scores": not scores and "FALSE",
        "covmat": covmat is not None and "covmat",
    }
    sign_text = not fix_sign and "FALSE"

    def fit_matrix(values: object, rows: object = None) -> Princomp:
        matrix = None if values is None else observations(values, rows)
        return _fit(matrix, covmat, cor, scores, fix_sign)

    if isinstance(x, str):
        return fit_formula(fit_matrix, x, data, subset, na_action, **texts, fix_sign=sign_text)
    if data is not None or na_action is not NA_OMIT:
        raise TypeError(f"'data' and 'na_action' need a formula: {DROP_ROWS}")
    fit = fit_matrix(x, subset)
    later = {"subset": subset is not None and "subset", "fix_sign": sign_text}
    fit.call = deparse_call("princomp", {"x": x is not None and "x", **texts, **later})
    return fit


def _fit(
    matrix: Matrix | None, covmat: object, cor: bool, scores: bool, fix_sign: bool
) -> Princomp:
    if covmat is not None:
        cov_list = read_covmat(covmat, matrix)
    elif matrix is not None:
        # Left unfixed, a sign may hang on the last bit of a covariance.
        cov_list = estimate_covariance(matrix, reference_rounding=not fix_sign)
    else:
        raise RError("argument \"x\" is missing, with no default: give 'x' or 'covmat'")
    threads: AbstractContextManager[None] = nullcontext()
    if scores and matrix and matrix.shape[1] >= _THREADED_ORDER:
        threads = blas_threads_for(matrix.shape)
    with np.errstate(all="ignore"), threads:
        sdev, vectors, scale = _components(cov_list, cor, cov_list.is_given or not fix_sign)
        if fix_sign and matrix and covmat is None and _needs_replay(matrix, sdev, vectors[0]):
            cov_list = estimate_covariance(matrix, reference_rounding=True)
            sdev, vectors, scale = _components(cov_list, cor, reference_rounding=True)
        _warn_if_r_overflows(cov_list.covariance, cor)
    if fix_sign:
        vectors *= np.where(vectors[0] < 0, -1.0, 1.0)
    components = numbered("Comp.", len(sdev))
    fit = Princomp(
        sdev=named(sdev, components),
        loadings=as_loadings(named(vectors, (matrix or cov_list).colnames, components)),
        center=named(np.full(len(sdev), NA)) if cov_list.center is None else cov_list.center,
        scale=named(scale, cov_list.colnames),
        n_obs=cov_list.covariance.count,
    )
    if scores and matrix and cov_list.center is not None:
        with r_errors(matrix):
            view = Standardizer.of_columns(np.asarray(cov_list.center), scale)
            fit.scores = with_row_names(
                view.times(matrix.source, vectors).array, matrix, components
            )
    return fit


def _components(
    cov_list: CovarianceList, cor: bool, reference_rounding: bool
) -> tuple[Reals, Reals, Reals]:
    """The standard deviations, the loadings, and what the columns are divided by."""
    covariance = cov_list.covariance
    variances = covariance.values.diagonal()
    if cor and not (variances > 0).all():
        column = int(variances.argmin())
        raise RError(
            "cannot use 'cor = TRUE' with a constant variable: "
            f"{name_column(cov_list.colnames, column)} has variance {variances[column]:g}"
        )
    if cor:
        roots = np.sqrt(variances)
        a, unit = covariance.values / np.outer(roots, roots), 1.0
    else:
        a, unit = covariance.into_common_unit()
    values, vectors = hermitian_eigen(a, reference_rounding=reference_rounding)
    if cov_list.is_given and values[-1] < -_NEGATIVE_BY_ROUNDING * values[0]:
        raise RError(
            f"covariance matrix is not non-negative definite: it has the eigenvalue {values[-1]:g}"
        )
    scale = covariance.x_sd[:, 0] if cor else np.ones(len(values))
    return np.sqrt(np.maximum(values, 0.0)) * unit, vectors, scale


def _needs_replay(matrix: Matrix, sdev: Reals, first_loadings: Reals) -> bool:
    """Whether rounding may decide the sign of a first loading, and R's can be repeated.

    Sums of n products, and then the eigensolver, change the covariance matrix by n + p roundoffs
    of its trace at most. An eigenvector moves by that over the gap to the next value (Davis-Kahan).
    """
    shares = shares_of_squares(sdev)
    gaps, sizes = shares[:-1] - shares[1:], np.abs(first_loadings)
    margins = gaps * np.minimum(sizes[:-1], sizes[1:])
    return bool(margins.min(initial=1.0) < 2 * sum(matrix.shape) * EPS) and is_replayed(
        matrix.shape
    )


def _warn_if_r_overflows(covariance: Covariance, cor: bool) -> None:
    if covariance.is_rescaled:
        sds = covariance.x_sd
        if sds.any() and not within(R_SQUARABLE, sds if cor else sds.max()).all():
            warn(
                "the variances overflow or underflow in R; these are the right values",
                RDifferenceWarning,
            )


def _wrapped(call: str) -> str:
    """As R does, break a line that has grown too long after its next comma or operator."""
    lines = [""]
    for part in _UP_TO_BREAK.findall(call):
        if len(lines[-1]) > _CALL_WIDTH:
            lines.append("    ")
        lines[-1] += part
    return "\n".join(lines)
