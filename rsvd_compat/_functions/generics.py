"""R's generic functions, which hand over to the result's own method."""

from typing import Any, Protocol, TypeVar

from .._model.arguments import describe
from .._model.errors import RError

Result_co = TypeVar("Result_co", covariant=True)


class _Predicts(Protocol[Result_co]):
    def predict(self, newdata: Any = ...) -> Result_co: ...


class _Summarises(Protocol[Result_co]):
    def summary(self) -> Result_co: ...


def predict(object: _Predicts[Result_co], newdata: Any = None) -> Result_co:
    """The scores of `newdata` on a fit's components, or the fit's own scores without it.

    Columns are matched by name if the fit has names, and by position if not. Other columns are
    ignored, and a row with a missing value gets missing scores.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> arrests = datasets.load("USArrests")
    >>> predict(prcomp(arrests, scale=True, rank=2), arrests.head(1))
                   PC1       PC2
    Alabama -0.9756604 -1.122001
    """
    return _method(object, "predict")(newdata)  # type: ignore[no-any-return]


def summary(object: _Summarises[Result_co], **options: Any) -> Result_co:
    """The importance of each component of a `prcomp` or `princomp` fit.

    Examples
    --------
    >>> from rsvd_compat import datasets, prcomp
    >>> summary(prcomp(datasets.load("USArrests"), scale=True)).importance[1]
        PC1     PC2     PC3     PC4
    0.62006 0.24744 0.08914 0.04336
    """
    return _method(object, "summary")(**options)  # type: ignore[no-any-return]


def _method(fit: object, name: str) -> Any:
    if not hasattr(fit, "_r_class") or not hasattr(type(fit), name):
        raise RError(
            f"no applicable method for '{name}' applied to {describe(fit)}: "
            "it takes a fit from prcomp or princomp"
        )
    return getattr(fit, name)
